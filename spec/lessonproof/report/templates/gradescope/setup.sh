#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)

is_released='import ensurepip, sys; sys.exit(sys.version_info < (3, 11) or sys.version_info[3] != "final")'
for name in python3.13 python3.12 python3.11 python3 ""; do
  "$name" -c "$is_released" 2>/dev/null && break
done
if [ -z "$name" ]; then  # Ubuntu 22.04 comes with Python 3.10, and its 3.11 is a release candidate.
  python3 -m pip --version >/dev/null 2>&1 || { apt-get update && apt-get install -y python3-pip; }
  python3 -m pip install --quiet --target "$here/uv" uv
  export UV_PYTHON_INSTALL_DIR="$here/python"
  "$here/uv/bin/uv" python install --no-bin 3.12
  name=$("$here/uv/bin/uv" python find --system --managed-python 3.12)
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
