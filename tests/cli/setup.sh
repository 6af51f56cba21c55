#!/usr/bin/env bash
# scripts/setup.sh, with a PATH that lacks some tools and has a stand-in for apt, which installs nothing.
# ctest-labels: host
setup=$(realpath "$(dirname "$0")/../../scripts/setup.sh")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

mkdir bin
for tool in bash env true; do
    ln -s "$(type -P $tool)" bin
done
# stand_in NAME [COMMANDS]
stand_in() {
    printf '#!/bin/sh\n%s\n' "${2:-}" >"bin/$1"
    chmod +x "bin/$1"
}
for tool in cc c++ make cmake; do
    stand_in $tool
done
# shellcheck disable=SC2016 # these are the stand-ins' own arguments
{
    stand_in sudo 'exec "$@"'
    stand_in apt-cache '[ "$2" = oclgrind ] || echo "Candidate: 1.0"'
    stand_in apt-get 'case "$*" in indextargets) echo lists ;; *oclgrind | *gnuplot* | *cmake*) exit 100 ;; *) echo "$*" >>log ;; esac'
}

# set_up STATUS
set_up() {
    local status=0
    PATH=$work/bin CC=cc CXX=c++ "$setup" 2>err || status=$?
    same $status "$1"
}

set_up 0
has err "without Oclgrind, 'check' does not look for races in OpenCL kernels. This system's packages have no oclgrind"
has err "there are no plots. To get it, install gnuplot-nox"
has log "--no-install-recommends pkg-config"

rm bin/cmake
set_up 3
has err "  - CMake 3.18 or later"

rm bin/apt-get
set_up 3
has err "There is no apt-get here. Install these"
stand_in cmake
set_up 0
has err "there are no plots. There is no apt-get here."
