# shellcheck shell=bash
# Sourced in place of support.sh by the tests that invent result files.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cp "$root"/tests/data/* "$root"/results/*.csv .
export COLUMNS=200 # so that no sentence is wrapped

header() {
    echo "schema,device,device_id,backend,primitive,algorithm,type,op,n,wg,items,cache,status,reason,median_us,ci_low_us,ci_high_us,bytes,shard,shards,shard_cases${more_columns:-}"
}

# row ALGORITHM N TIME_OR_STATUS: a u32 scan. Variables such as `device` and `wg` change the other cells, and
# `more` adds those of `more_columns`.
row() {
    local primitive=scan-inclusive op=sum outcome="$3,${reason:-},,,"
    case $1 in copy | empty) primitive=baseline op="" ;; esac
    [[ $3 != [0-9]* ]] || outcome="ok,,$3,$3,$3"
    echo "1,${device:-Card},${id:-GPU-1},${backend:-cuda},$primitive,$1,u32,$op,$2,${wg:-256},${items:-4},${cache:-cold},$outcome,$((8 * $2)),${shard:-,,}${more:-}"
}

# has_row FILE WORDS: whether a line has the words, however they are spaced.
has_row() {
    tr -s ' ' <"$1" >squeezed
    has squeezed "$2"
}

# fits FILE COLUMNS LINES: counts only the first byte of each UTF-8 character.
fits() {
    [[ -s $1 ]] || fail "$1 is empty"
    same "$(LC_ALL=C tr -d '\200-\277' <"$1" | LC_ALL=C awk -v width="$2" -v lines="$3" 'length > width || NR > lines')" ""
}

# A sweep in which one algorithm claims 20 times a copy's speed.
rows_with_a_cheat() {
    header
    row copy 16777216 100 && row tuned 16777216 125 && row lazy 16777216 5
    row copy 1024 10 && row tuned 1024 12 && row lazy 1024 20
}

# survey_rows SEED CLIFFS: 700 drawn problems, on which `tuned` has 70% to 90% of its ceiling. With
# CLIFFS set to 1, each of eight kinds of problem has less.
survey_rows() {
    echo "schema,device,backend,primitive,algorithm,type,out_type,op,n,shape,axis,segments,segment_count,out_offset,cache,status,median_us,ci_low_us,ci_high_us,bytes,pct_of_ceiling"
    awk -v state="$1" -v cliffs="$2" -v device="${device:-Card}" '
        function random() { return (state = state * 48271 % 2147483647) / 2147483647 }
        function pick(words, list) { return list[1 + int(random() * split(words, list, " "))] }
        function dimension(most, size) { size = 1 + random() * (most - 1); return random() < 0.5 ? int(2 ^ size) : 2 ^ int(size + 0.5) }
        function cliff(holds, factor) { share *= cliffs && holds ? factor : 1 }
        BEGIN { for (k = 0; k < 700; k++) {
            layout = pick("flat rows columns ragged rows columns")
            op = pick("sum sum sum sum sum sum max max product argmax logaddexp recurrence")
            type = pick("u8 u8 bf16 bf16 f16 f32 f32 f32 i32 i32 i64 f64")
            width = substr(type, match(type, /[0-9]/)) / 8
            out = op == "argmax" ? "i64" : width < 4 && op == "sum" && random() < 0.5 ? "f32" : ""
            primitive = op == "argmax" ? "reduce" : pick("reduce scan-inclusive")
            bits = 17 + 11 * random() - log(width) / log(2)
            inner = layout == "columns" ? dimension(12) : 1
            long = dimension(bits - log(inner) / log(2) - 1)
            outer = int(2 ^ bits / inner / long) + 1
            n = outer * long * inner
            shape = layout == "rows" ? outer "x" long : layout == "columns" ? outer "x" long "x" inner : ""
            offset = layout == "flat" && random() < 0.25
            bytes = n * width * (primitive == "reduce" ? 1 : 2)
            share = (bytes < 2 ^ 22 ? 70 : 90) * (0.75 + 0.5 * random())
            cliff(layout == "columns" && width <= 2, 0.5)
            cliff(layout == "columns" && outer > 200 && long * inner * width < 50000, 0.55)
            cliff(layout == "rows" && long < 12 && out != "", 0.25)
            cliff(layout == "columns" && inner <= 8, 0.5)
            cliff(layout == "columns" && 2 ^ int(log(inner) / log(2) + 0.5) != inner, 0.7)
            cliff(offset, 0.35)
            cliff(op == "argmax" || op == "logaddexp", 0.5)
            cliff(layout == "ragged" && bytes < 2 ^ 22, 0.55)
            time = (5 + bytes / 3e6) * 100 / share
            printf "1,%s,cuda,%s,tuned,%s,%s,%s,%d,%s,%s,%s,%s,%d,cold,ok,%g,%g,%g,%d,%g\n", device, primitive, type, out, op, n,
                shape, shape ? 1 : "", layout == "ragged" ? "1.." 2 * long : "", layout == "flat" ? "" : outer * inner,
                offset, time, time, time, bytes, share
        } }'
}
