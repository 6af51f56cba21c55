#!/usr/bin/env bash
# Installs what is missing and builds into build/. Arguments go to CMake's configure step.
# SCANBENCH_TARGET may name the one target to build.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh"
# A line for each file would start CMake once more for each.
cmake -S "$root" -B "$root/build" -DCMAKE_RULE_MESSAGES=OFF "$@" >&2
cmake --build "$root/build" --parallel "$(nproc)" --target "${SCANBENCH_TARGET:-all}" >&2
