#!/bin/sh
# Builds and tests the project, fetching what that needs. Try: ./build.sh help
set -eu
cd "$(dirname "$0")"

for python in python3 python; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
        exec "$python" -m tools "$@"
    fi
done
echo "build.sh: Python 3.9 or later must be on PATH" >&2
exit 1
