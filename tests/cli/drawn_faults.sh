#!/usr/bin/env bash
# Faults that only some shapes or segments show are found by check's draw, shrunk, and replayed. A sweep finds them too.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

header() {
    printf '// %s\n' "primitive: $1" "schedule: $2" "types: u32" "ops: sum" "in-place: no" "size-max: 2^19" "${@:3}"
}

{ header scan-inclusive single-launch "shape: yes" "wg: 64" "items: 1" && cat; } >axis.cl <<'END'
__kernel void scan(__global const uint *in, __global uint *out, __global uint *scratch, ulong n, ulong length, ulong inner)
{
    for (ulong outer = get_group_id(0); outer < n / (length * inner); outer += get_num_groups(0))
        for (ulong column = get_local_id(0); column < inner; column += WG_SIZE) {
            uint total = 0;
            for (ulong k = 0; k < length && !(FAULT); k++)
                out[(outer * length + k) * inner + column] = total += in[(outer * length + k) * inner + column];
        }
}
END
cat >sums.cl <<'END'
__kernel void sums(__global const uint *in, __global uint *out, __global const ulong *offsets, ulong m, ulong n)
{
    ulong s = get_global_id(0);
    if (s >= m) return;
    ulong first = offsets[s], length = offsets[s + 1] - first;
    uint total = 0;
    for (ulong i = 0; i < length; i++) total += in[first + i];
    if (!(FAULT)) out[s] = total;
}
END
{ header reduce host "segments: yes" && cat; } >ragged.c <<'END'
#include <scanbench_program.h>
int scanbench_setup(scanbench_call *c) { return scanbench_build(c, "sums.cl"); }
int scanbench_launch(scanbench_call *c)
{
    return c->segments ? scanbench_run(c, "sums", (c->segments + 63) / 64, 64, c->in, c->out, c->offsets, c->segments, c->n) : 0;
}
END

# rejects FILE FAULT PATTERN OPTIONS...: the replay matches the pattern.
rejects() {
    expect 1 check --kernel "$1" -D "FAULT=$2" --sanitize none "${@:4}"
    sed -n 's/^  replay: //p' out >replay
    grep -Eq -- "$3" replay || fail "$2 did not shrink to $3: $(cat out)"
}

replays() {
    bash -c "$(cat replay) --sanitize none" >replayed 2>err && fail "the replay passed"
    has replayed "$(grep -m 1 'first wrong index' out)"
}

if is_thorough; then
    rejects ragged.c "n==0" " 1x0 "
    rejects axis.cl "outer>65535" "shape 65537x1(x1)? "
    rejects axis.cl "k>4096&&inner>1" "shape (1x)?4098x2 "
    rejects ragged.c "s==0&&length==0&&n>0" "size [12] "
    rejects ragged.c "length>65535&&m>1" "x65536"
    rejects ragged.c "s>300&&length==0&&offsets[s-300]==first" "segments .*x0"
    # A float cannot count this far. One work-item of a GPU would take too long to.
    cpu=$(SCANBENCH_CRASH_GPU=0 crash_device opencl)
    if [[ -n $cpu ]]; then
        grep -v size-max axis.cl >long.cl
        rejects long.cl "(ulong)(float)k!=k" "size 16777218 " --device "$cpu"
    fi
    exit
fi

expect 0 check --kernel axis.cl --kernel ragged.c -D FAULT=0 --sanitize none
expect 0 check --kernel axis.cl -D "FAULT=column>=WG_SIZE" --sanitize none --draw 0
rejects axis.cl "column>=WG_SIZE" "shape (1x)?1x65 "
replays
rejects ragged.c "s>2&&offsets[s-2]==n&&n>0" "segments 1x(0..)?1:3x0 "
replays

# The sweep's own case is right.
sweep=(--device opencl:0 --kernel axis.cl --algorithm empty --shape 8x8 --axis 0 --cache hot --sample-time 0.001 --format csv)
expect 1 "${sweep[@]}" -D "FAULT=column>=WG_SIZE"
same "$(cells out algorithm status median_us | grep ^axis | xargs)" "axis wrong"
has out "not timed, since a short check failed"
has err "replay:"
expect 0 "${sweep[@]}" -D "FAULT=column>=WG_SIZE" --sanitize none
if command -v oclgrind >/dev/null; then
    expect 1 --kernel "$root/tests/kernels/bad-unused-read.cl" --algorithm empty --size 1024
    has out "overrun"
fi

# A draw keeps to a kernel's header.
expect 0 --device opencl:0 --kernel ragged.c -D FAULT=0 --algorithm ragged,read --draw 6 --size 100..999 --sanitize none --cache hot \
    --sample-time 0.001 --format csv
same "$(cells out algorithm status | grep -c '^ragged ok')" 6
