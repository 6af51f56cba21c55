#!/usr/bin/env bash
# Runs the formatter and the linters on all code. Some of them read what the build has left in build/.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --lint

shopt -s nullglob
find bench examples include kernels tests -type f -regex '.*\.\(c\|h\|cl\|cu\|cuh\|cpp\)' -print0 |
    xargs -0 clang-format-14 --dry-run --Werror
scripts/layers.sh
shellcheck --external-sources .ci/run scripts/*.sh tests/cli/*.sh build/bench-run.bash
! command -v actionlint >/dev/null || actionlint examples/github-actions.yml
# Debian's ESLint needs Debian's modules, which a Node.js from elsewhere does not look for.
NODE_PATH=/usr/share/nodejs eslint --format unix bench/report/page/*.js tests/cli/*.js

# Debian 12 has no ruff.
linters=(ruff==0.17.8 mypy==2.5.0)
venv=${XDG_CACHE_HOME:-$HOME/.cache}/scanbench/${linters[0]}-${linters[1]}
venv=${venv//==/-}
[[ -x $venv/bin/mypy ]] || { /usr/bin/python3 -m venv "$venv" && "$venv/bin/pip" install --quiet "${linters[@]}"; }
"$venv/bin/ruff" check --no-cache --quiet bench examples kernels python*/ scripts tests
"$venv/bin/ruff" format --no-cache --quiet --diff bench examples kernels python*/ scripts tests
"$venv/bin/mypy" --cache-dir build/mypy --no-error-summary bench/python kernels/user python*/scanbench/ scripts

# Nine tenths of clang-tidy's time go to the few functions that have more paths than its analyser would ever finish.
analyser_steps=50000
[[ ${SCANBENCH_THOROUGH:-} != 1 ]] || analyser_steps=225000 # its default
tidy=(clang-tidy-14 --quiet --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes="$analyser_steps"})

# What this build leaves out, such as the CUDA back end with no toolkit, has no compile command.
find bench tests -name '*.c' -o -name '*.cpp' | while read -r file; do
    if [[ $file == *_absent.c ]] || grep -qF "/$file\"" build/compile_commands.json; then
        echo "$file"
    fi
done | xargs -P "$(nproc)" -n 4 "${tidy[@]}" -p build 2> >(grep -v 'warnings\? generated' >&2)
"${tidy[@]}" examples/scan_opencl.c -- -Iinclude
