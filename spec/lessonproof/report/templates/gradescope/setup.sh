#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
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
"$here/venv/bin/python" -m pip install --quiet "$here/lessonproof" numpy pandas scikit-learn {{ needs }}

# Students' code runs as another user, who may run this Python but not read the checks or the reference.
chmod o+x "$here" "$here/.."
chmod go-rwx "$here/lessonproof"
[ ! -d "$here/course" ] || chmod go-rwx "$here/course"
{% for package in private %}
chmod go-rwx "$here"/venv/lib/python3*/site-packages/{{ package }}
{% endfor %}
