#!/usr/bin/env bash
# Installs what scanbench needs and this machine lacks, from the system's packages. An optional part that cannot be
# installed is named, with what is lost, and does not stop the rest.
# With --lint, also the linters, libFuzzer, a browser for the report's test, and Python's packages for its tests.
# The CUDA toolkit is used if it is there, and never installed.
set -euo pipefail

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    "${CC:-cc}" -E -x c - <<<"#include <$1>" >/dev/null 2>&1
}

has_opencl_loader() {
    "${CC:-cc}" -x c - -lOpenCL -o /dev/null <<<"int main(void) { return 0; }" 2>/dev/null
}

# A machine with a GPU and some runtime for it can do without PoCL.
has_opencl_runtime() {
    local wanted=pocl
    [[ ! -e /dev/nvidiactl && ! -e /dev/kfd ]] || wanted=""
    compgen -G "/etc/OpenCL/vendors/$wanted*.icd" >/dev/null
}

has_oclgrind_headers() {
    [[ -e /usr/include/oclgrind/Plugin.h || -e /usr/local/include/oclgrind/Plugin.h ]]
}

has_libfuzzer() {
    has_command clang-14 && compgen -G "$(clang-14 -print-runtime-dir)/libclang_rt.fuzzer*.a" >/dev/null
}

has_python_module() {
    /usr/bin/python3 -c "import $1" 2>/dev/null
}

needed=() optional=()
declare -A descriptions

# need PACKAGE DESCRIPTION TEST...
need() {
    descriptions[$1]=$2
    "${@:3}" || needed+=("$1")
}

# want PACKAGE LOSS TEST...
want() {
    descriptions[$1]=$2
    "${@:3}" || optional+=("$1")
}

need build-essential "a C compiler" has_header stdio.h
need make "make" has_command make
need cmake "CMake 3.18 or later" has_command cmake
need opencl-headers "the OpenCL headers" has_header CL/cl.h
need ocl-icd-opencl-dev "the OpenCL ICD loader" has_opencl_loader
need libcsv-dev "libcsv and its header" has_header csv.h
need libjansson-dev "Jansson and its header" has_header jansson.h
want pocl-opencl-icd "PoCL, kernels run only where another OpenCL runtime or CUDA has a device" has_opencl_runtime
want g++ "a C++ compiler, there is no CUB, Boost.Compute or simulated profile" has_command "${CXX:-c++}"
want libboost-dev "Boost's headers, OpenCL has no reference library" test -e /usr/include/boost/compute/core.hpp
want gnuplot-nox "gnuplot 5.2 or later, there are no plots" has_command gnuplot
want oclgrind "Oclgrind, 'check' does not look for races in OpenCL kernels" has_command oclgrind
want liboclgrind-dev "Oclgrind's headers, 'profile' does not simulate memory accesses" has_oclgrind_headers
want libcmocka-dev "cmocka, there are no tests" has_header cmocka.h
want pkg-config "pkg-config, one test of the installed library is left out" has_command pkg-config
! has_command dpkg || want file "file, cpack cannot make a .deb" has_command file
if [[ ${1:-} == --lint ]]; then
    need clang-format-14 "clang-format 14" has_command clang-format-14
    need clang-tidy-14 "clang-tidy 14" has_command clang-tidy-14
    need shellcheck "ShellCheck" has_command shellcheck
    need eslint "ESLint" has_command eslint
    need python3-venv "Python's venv, for ruff and mypy" has_python_module ensurepip
    for module in numpy pyopencl pytest hypothesis; do
        need python3-$module "Python's $module" has_python_module $module
    done
    need clang-14 "Clang 14, for libFuzzer" has_command clang-14
    # Ubuntu 22.04 has libFuzzer in Clang's own packages, and Ubuntu has Chromium only as a snap.
    if ! grep -qx 'VERSION_CODENAME=jammy' /etc/os-release; then
        need libclang-rt-14-dev "libFuzzer" has_libfuzzer
    fi
    if ! grep -qx 'ID=ubuntu' /etc/os-release; then
        need chromium "Chromium" has_command chromium
    fi
fi

as_root=()
((EUID == 0)) || as_root=(sudo)
obstacle=""
((EUID == 0)) || has_command sudo || obstacle="You are not root, and there is no sudo."
has_command apt-get || obstacle="There is no apt-get here."

# Whether apt has its lists, and the package is not in them. Asking needs neither root nor the network.
is_not_offered() {
    has_command apt-get && [[ -n $(apt-get indextargets) && $(LC_ALL=C apt-cache policy "$1") != *"Candidate: "[0-9]* ]]
}

updated=false
install() {
    if [[ -z $obstacle ]] && ! $updated; then
        updated=true
        "${as_root[@]}" true || obstacle="sudo refused."
        # One unreachable source fails the update, though the others may have all that is needed.
        [[ -n $obstacle ]] || "${as_root[@]}" apt-get update -qq >&2 || true
    fi
    [[ -z $obstacle ]] || return
    echo "Installing: $*" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

status=0
if ((${#needed[@]})) && ! install "${needed[@]}"; then
    status=3
    echo "${obstacle:-apt-get could not install what the build needs.} Install these, then run this again:" >&2
    for package in "${needed[@]}"; do
        echo "  - ${descriptions[$package]} (Debian and Ubuntu: $package)" >&2
    done
fi

# One at a time, since apt-get installs all that it is given or nothing.
for package in "${optional[@]}"; do
    if is_not_offered "$package"; then
        remedy="This system's packages have no $package; docs/install.md says where to get it."
    elif ((status)) || ! install "$package"; then
        remedy="${obstacle:+$obstacle }To get it, install $package (its name on Debian and Ubuntu)."
    else
        continue
    fi
    echo "Optional: without ${descriptions[$package]}. $remedy" >&2
done
((status == 0)) || exit $status
