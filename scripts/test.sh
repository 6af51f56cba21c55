#!/usr/bin/env bash
# Installs what is missing, builds, and runs the correctness tests. Arguments go to ctest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# CUB is not built unless there is a card to run it.
"$root/scripts/build.sh" -DSCANBENCH_CUB_IF_CARD=ON
cd "$root/build"
# One more than the cores, since tests also wait.
ctest --parallel $(($(nproc) + 1)) --output-on-failure --no-tests=error "$@"
