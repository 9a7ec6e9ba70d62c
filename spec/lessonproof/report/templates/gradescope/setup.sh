#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

for name in python3.13 python3.12 python3.11 python3 ""; do
  "$name" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
if [ -z "$name" ]; then  # Ubuntu 22.04 comes with Python 3.10.
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3.11 python3.11-venv
  name=python3.11
fi
"$name" -m venv "$here/venv"
"$here/venv/bin/python" -m pip install --quiet "$here/lessonproof" numpy pandas scikit-learn
