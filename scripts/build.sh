#!/usr/bin/env bash
# Installs what is missing and builds into build/. Arguments go to CMake's configure step.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/setup.sh"
cmake -S "$root" -B "$root/build" "$@" >&2
cmake --build "$root/build" --parallel "$(nproc)" >&2
