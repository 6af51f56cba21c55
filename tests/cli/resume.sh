#!/usr/bin/env bash
# --resume keeps the rows that still hold, replaces those that do not, and says what has changed.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"

device=$(first_device)
extension=$([[ $device == cuda* ]] && echo cu || echo cl)
kernel=mine.$extension
expect 0 new "$kernel" --primitive reduce
cp "$kernel" right
options=(--device "$device" --kernel "$kernel" --algorithm "tuned,read" --type u32 --op sum --wg 64 --items 1 --cache hot
    --sample-time 0.001 --sanitize none)
sweep=("${options[@]}" --size "100,5000" -o run.csv)

others() {
    grep -v ',mine,' "$1"
}

expect 0 "${sweep[@]}"
same "$(cells run.csv algorithm source_digest | grep -cE '^(mine h[0-9a-f]{16}|tuned |read )$')" 6
cp run.csv first.csv
expect 0 "${sweep[@]}" --resume
cmp run.csv first.csv
! grep -q -- --resume: err || fail "nothing has changed"

# An edited kernel runs again, in the places of its old rows.
echo "this does not compile" >>"$kernel"
expect 1 "${sweep[@]}" --resume --format csv
has err "2 cases are run again, since the source of mine has changed"
cmp out run.csv
same "$(cells run.csv algorithm n)" "$(cells first.csv algorithm n)"
same "$(cells run.csv algorithm status | grep mine | xargs)" "mine failed mine failed"
same "$(others run.csv)" "$(others first.csv)"
cp right "$kernel"
expect 1 "${options[@]}" --size 100 -o run.csv --resume
has err "1 case is kept from an earlier source of mine"
expect 0 "${sweep[@]}" --resume
same "$(cells run.csv algorithm n status source_digest)" "$(cells first.csv algorithm n status source_digest)"
same "$(cells run.csv algorithm pct_of_ceiling | grep -c '^mine [0-9]')" 2

# Until its new row is there, a case keeps its old one. The file stays locked as it is replaced.
echo "// edited" >>"$kernel"
old_digest=$(cells first.csv source_digest | sort | tail -n 1)
expect 0 "${options[@]}" --size "100,2^22" -o slow.csv
cp right "$kernel"
"$bench_run" "${options[@]}" --size "100,2^22" --repeats 200 -o slow.csv --resume >slow.log 2>&1 &
running=$!
await_lines $running slow.csv 1 "$old_digest" || fail "it ended too soon"
expect 2 "${options[@]}" --size 100 -o slow.csv --resume
has err "another bench-run is writing slow.csv"
kill -INT $running
wait $running && fail "it was not interrupted"
same "$(cells slow.csv n status | uniq -c | xargs)" "3 100 ok 3 4194304 ok"
same "$(grep -c "$old_digest" slow.csv)" 1

# Another seed or tuning is pointed out.
cp run.csv before.csv
expect 0 "${sweep[@]}" --resume --seed 7
has err "6 cases are kept from seed 1, though --seed is now 7"
printf 'scanbench-tuning 1\ndevice %s - %s\nreduce u32 sum 0..200 design=global rows=7\n' "${device%:*}" \
    "$(cells run.csv device | sort -u)" >my.tuning
expect 0 "${sweep[@]}" --resume --tuning my.tuning
has err "1 case is kept from another tuning"
cmp run.csv before.csv

# An edit of a file's values, and of nothing else in it, runs its cases again.
seq 4 | tee b.txt >gates.txt
printf '0\n1\n4\n' >offsets.txt
files=(check --device "$device" --algorithm item-per-segment --primitive reduce --op recurrence --type f32 --wg 8 --input b.txt
    --gates gates.txt --segments offsets.txt -o files.csv --resume)
expect 0 "${files[@]}"
for file in b.txt gates.txt offsets.txt; do
    sed -i 's/$/\r/' $file && expect 0 "${files[@]}"
    ! grep -q "run again" err || fail "$file has the same values"
    sed -i s/1/2/ $file && expect 0 "${files[@]}"
    has err "1 case is run again, since a file of --input, --gates, --segments or --keys has changed"
done
same "$(cells files.csv status)" ok

# The first release wrote 43 columns, and no digest.
cut -d , -f 1-43 first.csv | sed 's/$/\r/' >released.csv
expect 0 "${options[@]}" --size "100,5000,7" -o released.csv --resume
has err "2 cases are run again, since the source of mine has changed"
same "$(others released.csv | sed -n 1,5p | cut -d , -f 1-43)" "$(others first.csv | cut -d , -f 1-43)"
same "$(cells released.csv algorithm source_digest | grep -c "mine $old_digest")" 3

# A worker that was killed from outside says nothing of its case, but one that crashed does.
plain=(check --device "$device" --algorithm tuned --primitive reduce --type u32 --size "1,2^22")
for signal in KILL TERM; do
    "$bench_run" "${plain[@]}" --repeats 1000 -o $signal.csv >killed.log 2>&1 &
    running=$!
    await_lines $running $signal.csv 1 ",ok," || fail "it ended too soon"
    # A worker that is lost while it builds costs no case, so the next one is killed too.
    while children=$(cat /proc/$running/task/$running/children 2>/dev/null); do
        [[ ! $children ]] || kill -$signal "${children%% *}" 2>/dev/null || true
    done
    wait $running && fail "the lost case went unnoticed"
    same "$(cells $signal.csv status | xargs)" "ok failed"
    sed -E 's/signal [0-9]+/signal 11/' $signal.csv >crashed.csv
    expect 0 "${plain[@]}" -o $signal.csv --resume
    has err "1 case is run again, since the worker was killed from outside"
    same "$(cells $signal.csv n status | xargs)" "1 ok 4194304 ok"
done
expect 1 "${plain[@]}" -o crashed.csv --resume
same "$(cells crashed.csv status | xargs)" "ok failed"
