# shellcheck shell=bash
# Sourced in place of support.sh by the tests that invent result files.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
cp "$root"/tests/data/* "$root"/results/*.csv .
export COLUMNS=200 # so that no sentence is wrapped

header() {
    echo "schema,device,device_id,backend,primitive,algorithm,type,op,n,wg,items,cache,status,reason,median_us,ci_low_us,ci_high_us,bytes,shard,shards,shard_cases"
}

# row ALGORITHM N TIME_OR_STATUS: a u32 scan. Variables such as `device` and `wg` change the other cells.
row() {
    local primitive=scan-inclusive op=sum outcome="$3,${reason:-},,,"
    case $1 in copy | empty) primitive=baseline op="" ;; esac
    [[ $3 != [0-9]* ]] || outcome="ok,,$3,$3,$3"
    echo "1,${device:-Card},${id:-GPU-1},${backend:-cuda},$primitive,$1,u32,$op,$2,${wg:-256},${items:-4},${cache:-cold},$outcome,$((8 * $2)),${shard:-,,}"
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
