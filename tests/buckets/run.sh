#!/usr/bin/env bash
# run.sh PYTHON BUILD [PYTEST-FLAG...]: tests a build against servers that it starts on loopback.
#
# A cloud's client asks a metadata server for credentials when it has none. So the tests run where
# there is no other network, and are skipped (status 77) on a system that cannot arrange that.
set -euo pipefail
isolated=(unshare --map-root-user --net)
"${isolated[@]}" true || exit 77

SZL=$(realpath "$2/bin/szl")
SZL_PACKAGE=$(mktemp -d)
trap 'rm -rf "$SZL_PACKAGE"' EXIT
export SZL SZL_PACKAGE
if compgen -G "$2/lib/_native*" > /dev/null; then
  cmake --install "$2" --component wheel --prefix "$SZL_PACKAGE" > /dev/null
fi
"${isolated[@]}" sh -c 'ip link set lo up && exec "$@"' - \
  "$1" -B -m pytest --quiet -p no:cacheprovider "$(dirname "$0")" "${@:3}"
