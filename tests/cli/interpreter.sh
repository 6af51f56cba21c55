# shellcheck shell=bash
# Sourced by the tests of Python code.

# choose_python PACKAGE: sets SCANBENCH_PYTHON to an interpreter that has it, or fails.
choose_python() {
    for SCANBENCH_PYTHON in "${SCANBENCH_PYTHON:-python3}" /usr/bin/python3; do
        export SCANBENCH_PYTHON
        "$SCANBENCH_PYTHON" -c "import importlib.util as util; exit(not util.find_spec('$1'))" 2>/dev/null && return
    done
    return 1
}
