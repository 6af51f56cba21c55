#!/usr/bin/env bash
# merge: shards, older files and nvbench's, with nothing lost.
# ctest-labels: host
# shellcheck source=tests/cli/rows.sh
source "$(dirname "$0")/rows.sh"

for k in 1 2 3; do
    shard=$k,3,3
    { header && row copy 1024 1$k && row local 1024$k 20 && row tuned 1024$k 30; } >$k.csv
done
expect 0 merge 1.csv 2.csv 3.csv 2.csv -o all.csv
same "$(cat err)" ""
same "$(cells all.csv algorithm | xargs)" "copy local tuned local tuned local tuned"

expect 0 merge 1.csv
has err "Card: shards 2, 3 of 3 are missing"
head -n 3 3.csv >short.csv
expect 0 merge 1.csv 2.csv short.csv
has err "short.csv: shard 3 of 3 is short, with 2 of its 3 rows"
expect 0 merge 1.csv 3.csv -o some.csv
has err "shard 2 of 3 is missing"
expect 0 merge some.csv 2.csv
same "$(cat err)" ""
same "$(sort out)" "$(sort all.csv)"

# A baseline that went wrong in one shard is not hidden by another's.
shard=2,3,3
{ header && row copy 1024 wrong && tail -n 2 2.csv; } >bad.csv
expect 0 merge 1.csv bad.csv 3.csv
same "$(cells out algorithm status | sed -n 1p)" "copy wrong"

sed 's/,20,20,20,/,21,21,21,/' 1.csv >again.csv
expect 2 merge 1.csv again.csv -o never.csv
has err "again.csv:3: a second row for the case of 1.csv:3"
[[ ! -e never.csv ]] || fail "a failed merge left a file"

cp 1.csv kept.csv
ln -s 1.csv link.csv
expect 2 merge 1.csv 2.csv -o link.csv --force
has err "one of the files to read"
expect 2 merge 2.csv -o 1.csv
has err "--force"
(ulimit -f 8 && expect 2 merge h100.csv -o 1.csv --force)
has err "cannot write 1.csv"
cmp 1.csv kept.csv
same "$(find . -name '.bench-run-*')" ""
expect 0 merge all.csv -o link.csv --force
cmp 1.csv all.csv

# A file from before the shard columns keeps every cell.
cut -d , -f 1-40 all.csv >old.csv
expect 0 merge old.csv
cmp out all.csv
expect 0 merge h100.csv
same "$(cells out n median_us ci_low_us gb_per_s timer | tr -d '\r')" "$(cells h100.csv n median_us ci_low_us gb_per_s timer)"

expect 0 merge nvbench-h100.csv
same "$(cells out primitive algorithm type n status median_us bytes | sed -n '5p;10p' | xargs)" \
    "scan-inclusive cub u32 268435456 unverified 876.6929 2147483648 reduce cub u32 268435456 unverified 359.1072 1073741824"
sed -n '1,2p;6p;11p' out >from-csv.csv
expect 0 merge - <nvbench-h100.json
cmp out from-csv.csv
expect 2 merge profile.csv
has err "only plot and report"

expect 0 merge all.csv --algorithm local --size 10242..10243
same "$(cells out algorithm n | xargs)" "local 10242 local 10243"

rows_with_a_cheat >cheat.csv
expect 0 merge cheat.csv -o flagged.csv
same "$(grep -n "far beyond its ceiling" flagged.csv | cut -d , -f 1,6,9,17)" "4:1,lazy,16777216,ok"
expect 0 merge flagged.csv
cmp out flagged.csv
for kept in "$root"/results/*.csv; do
    expect 0 merge "$kept"
    same "$(cells out warning | sort -u | wc -c)" 1
done

# What release 0.1.0 wrote opens whole. Its one shard is complete, so merge empties only the shard columns.
expect 0 merge released-0.1.0.csv
same "$(cat err)" ""
same "$(wc -l <out)" 9
same "$(sed -E '1d; s/,*\r$//' out)" "$(sed -E '1d; s/,*1,1,8\r$//' released-0.1.0.csv)"
