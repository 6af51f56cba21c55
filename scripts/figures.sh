#!/usr/bin/env bash
# Prints the tables of docs/performance.md and docs/ladder.md from the files in results/.
set -euo pipefail
cd "$(dirname "$0")/.."

# span COLUMN FORMAT FILE CONDITION: the least and greatest value among the `ok` rows that meet the condition,
# which is awk, with a variable for each case column. With a FORMAT of "count", the number of those rows.
span() {
    sed 's/\r$//' "results/$3.csv" | awk -F, -v column="$1" -v format="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        {
            backend = $at["backend"]; primitive = $at["primitive"]; algorithm = $at["algorithm"]
            type = $at["type"]; op = $at["op"]; n = $at["n"] + 0; cache = $at["cache"]
            repeatable = $at["repeatable"]; value = $at[column] + 0
        }
        $at["status"] == "ok" && $at[column] != "" && ('"$4"') {
            if (!count++ || value < least) least = value
            if (count == 1 || value > most) most = value
        }
        END {
            if (format == "count") { printf "%d", count; exit }
            low = sprintf(format, least); high = sprintf(format, most)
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

# goal TITLE FILE ceiling|reference LEAST CONDITION
goal() {
    local rows="algorithm == \"tuned\" && cache == \"cold\" && $5" column=pct_of_ceiling format=%.1f%% aim="$4% of the ceiling"
    [[ $3 == ceiling ]] || column=speedup_vs_reference format=%.2fx aim="$4x the reference"
    echo "| $1 | $aim | $(span $column $format "$2" "$rows") |" \
        "$(span $column count "$2" "$rows && value >= $4") of $(span $column count "$2" "$rows") |"
}

scan='primitive ~ /scan/' reduce='primitive == "reduce"' cuda='backend == "cuda"' opencl='backend == "opencl"'
echo "| Cases | Goal: at least | Measured | Cases that meet it |"
echo "|---|---|--:|--:|"
goal "H100, CUDA scans of 2^28, 4 and 8 bytes, sum, min and max" h100-operators ceiling 97 'type !~ /u8|u16/'
goal "The same, u8 and u16" h100-operators ceiling 90 'type ~ /u8|u16/'
goal "H200, CUDA scan of 2^28 u32" h200 reference 1.25 "$cuda && $scan && type == \"u32\" && n == 2^28"
for card in h100 h200; do
    goal "${card^}, CUDA scan, 2^10 to 2^20" $card reference 1.3 "$cuda && $scan && n >= 2^10 && n <= 2^20"
    goal "${card^}, CUDA reduce, up to 2^22" $card reference 1.15 "$cuda && $reduce && n <= 2^22"
    goal "${card^}, CUDA, every size from 2^8 to 2^30" $card reference 0.99 "$cuda"
    goal "${card^}, OpenCL, every size" $card reference 0.99 "$opencl"
done
goal "H100, OpenCL scan of 2^28 u32" h100 ceiling 93 "$opencl && $scan && type == \"u32\" && n == 2^28"
goal "H100, OpenCL reduce of 2^28 u32" h100 ceiling 97 "$opencl && $reduce && type == \"u32\" && n == 2^28"
goal "PoCL, scan and reduce of 2^26 u32" pocl reference 1.5 'type == "u32" && n == 2^26'
goal "PoCL, scan of 2^26 u32" pocl ceiling 75 "$scan && type == \"u32\" && n == 2^26"
for file in h100 h100-operators h200; do
    rows='algorithm == "tuned" && type ~ /^f/ && op == "sum"'
    echo "| Float sums in \`$file.csv\` | repeatable | | $(span n count $file "$rows && repeatable == \"true\"") of" \
        "$(span n count $file "$rows") |"
done

echo
echo "| Device | Primitive | Type | n | Time (µs) | Of the ceiling | Against the reference |"
echo "|---|---|---|---|--:|--:|--:|"
for primitive in scan reduce; do
    for type in u32 f32; do
        for n in 2^16 2^24 2^28; do
            row "H100, CUDA" h100 cuda $primitive $type $n $n
        done
    done
    for types in u8 u16 "i64, u64, f64"; do
        row "H100, CUDA" h100 cuda $primitive "$types" 2^28 2^28
    done
    for sizes in "2^8 2^20" "2^20+1 2^22" "2^22+1 2^30"; do
        read -r first last <<<"$sizes"
        row "H100, CUDA" h100 cuda $primitive "u32, f32" "$first" "$last"
    done
    row "H100, CUDA" h100 cuda $primitive "u8, f64" 2^10 2^26
    row "H100, OpenCL" h100 opencl $primitive u32 2^28 2^28
    row "H200, CUDA" h200 cuda $primitive u32 2^28 2^28
    row "H200, CUDA" h200 cuda $primitive "u8, u32, f32, f64" 2^8 2^30
    row "H200, OpenCL" h200 opencl $primitive u32 2^28 2^28
    row "PoCL" pocl opencl $primitive u32 2^26 2^26
done

echo
echo "| H100, CUDA, 2^28, both scans | Sum, of a copy | against CUB | Min and max, of a copy | against CUB |"
echo "|---|--:|--:|--:|--:|"
for types in u8 u16 "i32, u32" f32 "i64, u64" f64; do
    line="| $types |"
    for ops in sum "min|max"; do
        rows="algorithm == \"tuned\" && type ~ /^(${types//, /|})\$/ && op ~ /$ops/"
        line+=" $(span pct_of_ceiling %.1f%% h100-operators "$rows") |"
        line+=" $(span speedup_vs_reference %.2fx h100-operators "$rows") |"
    done
    echo "$line"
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
        line+=" $(span median_us %.1f h100 "algorithm == \"cub\" && cache == \"dirty\" && n == $n && primitive ~ /^$primitive/") |"
    done
    echo "$line"
done

echo
echo "| Scan | Time (µs) | Of a copy | Launches | DRAM traffic | Bank conflicts (millions) | Occupancy |"
echo "|---|--:|--:|--:|--:|--:|--:|"
for algorithm in global local local-padded hillis-steele shuffle reduce-then-scan lookback tuned cub; do
    awk -F, -v algorithm=$algorithm '
        $5 == algorithm && $12 == "" { figure[$14] = $15; wg = $9; items = $10 }
        END {
            printf "| `%s` | %s | %s | %.0f | %.0f%% | %d | %.2fn | %.1f | %.0f%% |\n", algorithm, wg, items, figure["median_time"],
                figure["of_ceiling"], figure["launches"], 2 * figure["dram_over_least"],
                figure["bank_conflicts"] / 1e6, figure["achieved_occupancy"]
        }' results/profiles/h100-ladder.csv
done
