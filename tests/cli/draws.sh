#!/usr/bin/env bash
# Drawn and listed problems are the ones that were asked for, and go through shards, --resume, compare and tune.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
device=(--device "$(first_device)")
task=(primitive op type out_type n shape axis segments reverse offset out_offset)

# plans OPTIONS...: lists the problems without running any, since no device has such a work-group.
plans() {
    expect 3 check "${device[@]}" --algorithm global,item-per-segment --wg 1000000 --format csv "$@"
    sed -i '/,global,/d' out
    cells out "${task[@]}"
}
distinct() {
    cells out "$@" | LC_ALL=C sort -u | xargs
}

plans --preset survey --draw 200 --size 2^10..2^16 >first
same "$(sort -u first | wc -l)" 200
same "$(cells out n | awk '$1 < 1024 || $1 > 65536')" ""
same "$(distinct primitive)" "reduce scan-exclusive scan-inclusive"
same "$(distinct type | wc -w)" 12
(($(distinct op | wc -w) >= 8 && $(distinct out_type | wc -w) >= 3)) || fail "few operators or outputs were drawn"
same "$(distinct reverse) $(distinct out_offset) $(distinct axis)" "true 1 0 1"
has first power-law
same "$(plans --preset survey --draw 50 --size 2^10..2^16)" "$(head -n 50 first)"
[[ $(plans --preset survey --draw 50 --size 2^10..2^16 --seed 2) != "$(head -n 50 first)" ]] || fail "the seed is ignored"
# Every machine and release draws the same survey.
plans --preset survey --draw 4 >/dev/null
same "$(cells out op type n shape segments | xargs)" \
    "max i16 11176231 argmax u16 156800 700x224 sum f32 22001304 2802x4x1963 sum bf16 2374304 1..4096"
plans --draw 30 --type u8,f32 --op max --primitive reduce --segments 7 --size 999 >/dev/null
same "$(distinct type op primitive segments n)" "f32 max reduce 7 999 u8 max reduce 7 999"

# In a check, each dimension stands at 0, at 1, past a work-group, and past 4096 and 65535.
plans --draw 48 >/dev/null
edges() {
    awk '{ print ($1 < 2 ? $1 : $1 > 65535 ? "c" : $1 > 4096 ? "b" : $1 > 256 ? "a" : "") }' | sort -u | xargs
}
dimension() {
    cells out shape axis | awk -v which="$1" 'NF { n = split($1, d, "x"); outer = $2 ? d[1] : 1
        print (which == "outer" ? outer : which == "length" ? d[$2 + 1] : n > $2 + 1 ? d[n] : 1) }'
}
for which in outer length inner; do
    same "$which $(dimension $which | edges)" "$which 0 1 a b c"
done
same "$(cells out index_type segment_count inner | awk '/^i/ { print $2 / ($3 ? $3 : 1) }' | edges)" "0 1 a b c"
same "$(cells out n segment_count | awk 'NF == 1' | edges)" "0 1 a b c"
for empty in '^[0-9]+x0:' ':[0-9]+x0$' '^[0-9]+x0(:[0-9]+x0)*$'; do
    cells out segments | grep -Eq "$empty" || fail "no segments such as $empty"
done

# Shards and a resumed run have the same rows as one run, and each row has its ceiling.
few=("${device[@]}" --algorithm item-per-segment --wg 8 --type u32 --op sum --primitive "reduce,scan-inclusive"
    --size 500..5000 --offset 0 --cache hot --sample-time 0.001)
rows() {
    cells "$1" algorithm "${task[@]}" status | sort
}
expect 0 "${few[@]}" --draw 6 -o whole.csv
same "$(cells whole.csv algorithm pct_of_ceiling | grep -c '^item-per-segment [0-9]')" 6
for shard in 1 2; do
    expect 0 "${few[@]}" --draw 6 --shard $shard/2 -o "part$shard.csv"
done
expect 0 merge part1.csv part2.csv -o merged.csv
same "$(rows merged.csv)" "$(rows whole.csv)"
head -n 5 whole.csv >resumed.csv
expect 0 "${few[@]}" --draw 6 --resume -o resumed.csv
same "$(rows resumed.csv)" "$(rows whole.csv)"
same "$(head -n 5 resumed.csv)" "$(head -n 5 whole.csv)"
expect 0 "${few[@]}" --cases whole.csv -o listed.csv
same "$(rows listed.csv)" "$(rows whole.csv)"
expect 0 compare whole.csv listed.csv --fail-missing --fail-slower 1000000 --allow-unclear

# A list, as a spreadsheet saves it. An empty cell takes its option's values, and an option leaves rows out.
printf '\xef\xbb\xbfName;Type;Shape;Axis;n;Segments;Reverse;Notes\r\n' >list.csv
printf '%s\r\n' '"=cols; tall";F32;64x3;0,0;;;TRUE;x' 'ragged;u8;;;2^10;1..9;;' 'any;;100;;;;FALSE;' >>list.csv
plans --cases list.csv --primitive reduce >/dev/null
same "$(cells out type n shape axis segments reverse | xargs)" "f32 192 64x3 0 true u8 1024 1..9 u32 100 f32 100"
has out "'=cols; tall"
plans --cases list.csv --primitive reduce --type u8 --size 100..200 >/dev/null
same "$(cells out name type)" "any u8"
while read -r header row message; do
    printf '%s\n' "$header" "$row" >bad.csv
    expect 2 --cases bad.csv
    has err "$message"
done <<'END'
type,op u8,sum bad.csv:1: expected a header with a column n or shape
type,n f33,5 bad.csv:2: type is 'f33', not one of u8
shape,axis 2x3,2 not an axis of 2x3
shape,n 2x3,7 n is 7, but its shape has 6 elements
type,n u8,1.05E+06 may have been rounded
n,reverse 5,perhaps not true or false
n,op 5,mine give --op FILE
END
expect 2 --cases list.csv --draw 3
has err "cannot go with"

plans --preset workloads >/dev/null
same "$(cells out name)" "$(cells "$root/cases/workloads.csv" name)"

printf 'primitive,type,n\nreduce,u32,4000\n' >one.csv
expect 0 tune "${device[@]}" --cases one.csv -o one.tuning --sample-time 0.001
has err "1 choice is in"
