#!/usr/bin/env bash
# Installs what is missing and builds into build/. Arguments go to CMake's configure step.
# SCANBENCH_TARGET may name the one target to build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh"
cmake -S "$root" -B "$root/build" "$@" >&2
cmake --build "$root/build" --parallel "$(nproc)" --target "${SCANBENCH_TARGET:-all}" >&2
