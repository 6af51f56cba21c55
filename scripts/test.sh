#!/usr/bin/env bash
# Installs what is missing, builds, and runs the correctness tests. Arguments go to ctest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/build.sh"
cd "$root/build"
ctest --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
