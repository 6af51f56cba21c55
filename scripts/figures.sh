#!/usr/bin/env bash
# Prints the tables of docs/performance.md, docs/ladder.md and docs/module.md from the files in results/.
set -euo pipefail
cd "$(dirname "$0")/.."

# span COLUMN FORMAT FILE CONDITION: the least and greatest value among the `ok` rows that meet the condition,
# which is awk, with a variable for each case column. With a FORMAT of "spread", their number, and their median,
# tenth percentile and least value, as three more cells.
span() {
    sed -E 's/\r$//; s/"([^",]*),([^"]*)"/\1;\2/' "results/$3.csv" | awk -F, -v column="$1" -v format="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        {
            backend = $at["backend"]; primitive = $at["primitive"]; algorithm = $at["algorithm"]
            type = $at["type"]; op = $at["op"]; n = $at["n"] + 0; cache = $at["cache"]
            params = $at["params"]; value = $at[column] + 0
            if ("shape" in at) { shape = $at["shape"]; axis = $at["axis"]; segments = $at["segments"] }
            if ("keys" in at) { keys = $at["keys"]; name = $at["name"]; bytes = $at["bytes"] + 0 }
        }
        $at["status"] == "ok" && $at[column] != "" && ('"$4"') {
            for (i = count++; i > 0 && sorted[i - 1] > value; i--) sorted[i] = sorted[i - 1]
            sorted[i] = value
        }
        END {
            if (format == "spread") {
                printf "%d | %.0f%% | %.0f%% | %.0f%%", count, sorted[int(count / 2)], sorted[int(count / 10)], sorted[0]
                exit
            }
            low = sprintf(format, sorted[0]); high = sprintf(format, sorted[count - 1])
            printf "%s", !count ? "-" : low == high ? low : low " to " high
        }'
}

# row TITLE FILE BACKEND PRIMITIVE TYPES FIRST LAST
row() {
    local rows="algorithm == \"tuned\" && cache == \"cold\" && op == \"sum\" && backend == \"$3\" &&
        primitive ~ /^$4/ && type ~ /^(${5//, /|})\$/ && n >= $6 && n <= $7"
    local sizes="$6 to $7" time=""
    [[ $6 != "$7" ]] || sizes=$6
    [[ $6 != "$7" || $5 == *,* ]] || time=$(span median_us %.1f "$2" "$rows")
    echo "| $1 | $4 | $5 | $sizes | $time | $(span pct_of_ceiling %.1f%% "$2" "$rows") |" \
        "$(span speedup_vs_reference %.2fx "$2" "$rows") |"
}

# spread_row TITLE FILE CONDITION
spread_row() {
    echo "| $1 | $(span pct_of_ceiling spread "$2" "algorithm == \"tuned\" && $3") |"
}

echo "| \`tuned\`, H100, of the ceiling | Cases | Median | Tenth percentile | Worst |"
echo "|---|--:|--:|--:|--:|"
spread_row "drawn, 64 MiB or more" h100-survey "bytes >= 2^26"
spread_row "drawn, 4 to 64 MiB" h100-survey "bytes >= 2^22 && bytes < 2^26"
spread_row "drawn, under 4 MiB" h100-survey "bytes < 2^22"
spread_row "shapes from public programs" h100-workloads 1
spread_row "a quarter of the draw, 64 MiB or more, \`--without vendor\` through OpenCL" h100-portable-survey "bytes >= 2^26"

echo
echo "| Device | Primitive | Type | n | Time (µs) | Of the ceiling | Against the reference |"
echo "|---|---|---|---|--:|--:|--:|"
for primitive in scan reduce; do
    for n in 2^16 2^24 2^28; do
        row "H100, CUDA" h100-sizes cuda $primitive u32 $n $n
    done
    row "H100, CUDA" h100 cuda $primitive f32 2^28 2^28
    for types in u8 u16 "i64, u64"; do
        row "H100, CUDA" h100-sizes cuda $primitive "$types" 2^28 2^28
    done
    for sizes in "2^8 2^20+1" "2^21 2^23+1" "2^24 2^28+1"; do
        row "H100, CUDA" h100-sizes cuda $primitive u32 "${sizes% *}" "${sizes#* }"
    done
    for n in 2^16 2^28; do
        row "H100, CUDA, CUB 3.6.0" h100-few cuda $primitive "u32, f32" $n $n
    done
    row "H100, OpenCL" h100 opencl $primitive "u32, f32" 2^28 2^28
    row "H200, CUDA" h200 cuda $primitive "u32, f32" 2^28 2^28
    row "H200, OpenCL" h200 opencl $primitive "u32, f32" 2^28 2^28
    row "PoCL" pocl opencl $primitive u32 2^26 2^26
done

# shares FILE ALGORITHM CONDITION: two cells, for scans and for reductions.
shares() {
    local rows="algorithm == \"$2\" && $3"
    echo "$(span pct_of_ceiling %.0f%% "$1" "$rows && primitive ~ /scan/") |" \
        "$(span pct_of_ceiling %.0f%% "$1" "$rows && primitive == \"reduce\"") |"
}

# shapes_row TITLE CONDITION
shapes_row() {
    local rows="n > 2^25 && $2"
    echo "| $1 | $(shares h100-shapes tuned "$rows") $(shares h100-shapes cub "$rows")"
}

echo
echo "| Of the ceiling | Scan | Reduce | CUB's scan | CUB's reduce |"
echo "|---|--:|--:|--:|--:|"
shapes_row "rows of 2 to 2^24" 'shape ~ /^[0-9]+x[0-9]+$/ && axis == 1'
shapes_row "columns, 1024 or more" 'shape ~ /x(1024|2048|8192)$/ && (axis == 0 || shape ~ /x.*x/)'
shapes_row "64 columns" 'shape ~ /x64$/ && axis == 0'
for rule in 1..16 1..256 1..8192 power-law half-empty; do
    shapes_row "\`--segments $rule\`" "segments == \"$rule\""
done
echo "| \`--keys\`, runs of 2 to 5000 | $(shares h100-held tuned "keys && n == 2^26") $(shares h100-held cub "keys && n == 2^26")"

# states_row TITLE FILE PRIMITIVE TYPE OP [SHAPE]
states_row() {
    local rows="primitive ~ /^$3/ && type == \"$4\" && op == \"$5\" && shape == \"${6:-}\""
    echo "| $1 | $(span median_us %.1f "$2" "algorithm == \"tuned\" && $rows") |" \
        "$(span pct_of_ceiling %.0f%% "$2" "algorithm == \"tuned\" && $rows") |" \
        "$(span pct_of_ceiling %.0f%% "$2" "algorithm == \"cub\" && $rows") |"
}

echo
echo "| H100, CUDA, 2^26 elements | Time (µs) | Of the ceiling | CUB, of the ceiling |"
echo "|---|--:|--:|--:|"
states_row "exclusive scan, u8 to u32" h100-states scan u8 sum
states_row "scan, f16" h100-states scan f16 sum
states_row "scan, bf16" h100-states scan bf16 sum
states_row "reduce, bf16 to f32" h100-states reduce bf16 sum
states_row "reduce, \`argmax\` of f32" h100-states reduce f32 argmax
states_row "reduce, \`argmax\` of bf16" h100-states reduce bf16 argmax
states_row "scan, \`logaddexp\` of f32" h100-states scan f32 logaddexp
for shape in 16384x4096 8x4096x2048; do
    states_row "\`recurrence\` of f32, $shape, reversed" h100-states scan f32 recurrence $shape
done
states_row "scan, f32, the built-in sum" h100-states scan f32 sum
states_row "scan, f32, a sum as a user's operator" h100-states scan f32 own_sum
states_row "reduce, f32, a variance as a user's operator, 16384x4096" h100-states reduce f32 variance 16384x4096

echo
echo "| H100, cold cache (µs) | The module | \`tuned\` | PyTorch |"
echo "|---|--:|--:|--:|"
for name in top-p-one-request top-p-batch moe-token-counts mamba2-chunk-decay integral-image-columns tall-thin-columns \
    csr-row-pointers gpumode-prefixsum linear-rnn-rows; do
    line="| \`$name\` |"
    for algorithm in module tuned torch; do
        line+=" $(span median_us %.1f h100-module "name == \"$name\" && algorithm ~ /^$algorithm/") |"
    done
    echo "$line"
done

echo
echo "| H100, OpenCL, sums of 2^28 | Scan, of a copy | Reduce, of a read |"
echo "|---|--:|--:|"
for types in u8 u16 u32,u64; do
    rows="algorithm == \"tuned\" && n == 2^28 && type ~ /^(${types//,/|})\$/"
    echo "| \`--without vendor\`, ${types//,/, } | $(span pct_of_ceiling %.1f%% h100-portable "$rows && primitive ~ /scan/") |" \
        "$(span pct_of_ceiling %.1f%% h100-portable "$rows && primitive == \"reduce\"") |"
done

echo
echo "| H100, CUDA, u32 scan, of a copy | 2^16 | 2^20 | 2^21 | 2^22 | 2^23 | 2^24 | 2^26 | 2^28 |"
echo "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
for extra in 0 1; do
    line="| 2^k + $extra |"
    for power in 16 20 21 22 23 24 26 28; do
        line+=" $(span pct_of_ceiling %.1f%% h100-sizes "algorithm == \"tuned\" && backend == \"cuda\" &&
            primitive ~ /scan/ && type == \"u32\" && n == 2^$power + $extra") |"
    done
    echo "${line/ + 0/}"
done

echo
echo "| u32 sum, H100, 2^26, best shape (µs) | Scan, CUDA | Scan, OpenCL | Reduce, CUDA | Reduce, OpenCL |"
echo "|---|--:|--:|--:|--:|"
for algorithm in global local local-padded hillis-steele atomic shuffle reduce-then-scan lookback boost-compute cub tuned; do
    line="| \`$algorithm\` |"
    for column in "scan cuda" "scan opencl" "reduce cuda" "reduce opencl"; do
        times=$(span median_us %.0f h100 "algorithm == \"$algorithm\" && type == \"u32\" && n == 2^26 &&
            cache == \"cold\" && primitive ~ /^${column% *}/ && backend == \"${column#* }\"")
        line+=" ${times%% *} |"
    done
    echo "$line"
done

echo
echo "| CUB, u32 sum, H100, dirty cache (µs) | 2^10 | 2^16 | 2^20 | 2^24 | 2^28 |"
echo "|---|--:|--:|--:|--:|--:|"
for primitive in scan reduce; do
    line="| $primitive |"
    for n in 2^10 2^16 2^20 2^24 2^28; do
        line+=" $(span median_us %.1f h100-dirty "algorithm == \"cub\" && cache == \"dirty\" && n == $n && primitive ~ /^$primitive/") |"
    done
    echo "$line"
done

echo
echo "| Scan | Work-group | Items | Time (µs) | Of a copy | Launches | DRAM traffic | Bank conflicts (millions) | Occupancy |"
echo "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
for algorithm in global local local-padded hillis-steele shuffle reduce-then-scan lookback tuned cub; do
    awk -F, -v algorithm=$algorithm '
        $5 == algorithm && $12 == "" { figure[$14] = $15; wg = $9; items = $10 }
        END {
            printf "| `%s` | %s | %s | %.0f | %.0f%% | %d | %.2fn | %.1f | %.0f%% |\n", algorithm, wg, items, figure["median_time"],
                figure["of_ceiling"], figure["launches"], 2 * figure["dram_over_least"],
                figure["bank_conflicts"] / 1e6, figure["achieved_occupancy"]
        }' results/profiles/h100-ladder.csv
done
