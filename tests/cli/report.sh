#!/usr/bin/env bash
# The report's content and its file. browser.sh has its behaviour.
# ctest-labels: host
# shellcheck source=tests/cli/rows.sh
source "$(dirname "$0")/rows.sh"
command -v gnuplot >/dev/null || exit 77

{
    header
    row copy 1024 50 && wg=64 row local 1024 100 && row tuned 1024 200
    row copy 4096 100 && row local 4096 800 && row tuned 4096 125
    reason="element 7 is off" row shuffle 4096 wrong
} >rows.csv
expect 0 report rows.csv profile.csv -o page.html
same "$(grep -o '<section id="[a-z]*' page.html | cut -d '"' -f 2 | xargs)" "answer plots profiles cases context"
same "$(grep -oE '(src|href)="[^#]{5}' page.html | sort -u)" 'src="data:'

# words SECTION: leaves its text, without tags, in `words`.
words() {
    sed -n "/<section id=\"$1\"/,/<\/section>/p" page.html | sed 's/<[^>]*>/ /g' >words
}
words answer
has_row words "1 of 7 cases were wrong"
has words "The fastest is local from 2^10, tuned from 2^12. At n = 2^12, tuned takes 125 us, which is 80% of the copy"
has words "element 7 is off"
has_row words "local *100 800"
has_row words "tuned 200 *125"
has_row words "shuffle - wrong"
has_row words "local from 2^10, tuned from 2^12 2^12 tuned 256 4 125.00 0.3 80.0%"
has_row words "2^10 local 64 4 100.00 0.1 50.0%"
words profiles
has words "Bank conflicts slow the tree, so pad it. (simulated)"
has_row words "time us measured 24.5 11"
has_row words "1 bank_conflicts simulated scan_tiles: 186000 scan: 0"
same "$(grep -c '<img alt="launches' page.html)" 2
words context
has_row words "rows.csv 7 Card cuda GPU-1"

cp page.html kept.html
expect 2 report rows.csv -o page.html
has err "--force"
expect 2 report rows.csv -o rows.csv --force
has err "one of the files to read"
PATH=/nonexistent expect 3 report rows.csv -o page.html --force
cmp page.html kept.html

expect 0 report profile.csv -o -
has out "Groups wait for their neighbours."
grep -v ',ok,' rows.csv >untimed.csv
expect 0 report untimed.csv -o -
has out "1 of 1 cases were wrong"
header >empty.csv
expect 2 report empty.csv -o -
has err "nothing to report"

expect 0 report nvbench-h100.json -o page.html --force
words answer
has words "These times were measured by another tool."
same "$(grep -c "checked and right" words || true)" 0

rows_with_a_cheat >cheat.csv
expect 0 report cheat.csv -o page.html --force
words answer
has words "warning: lazy is far beyond its ceiling"
has_row words "tuned from 2^10 2^24 tuned"
expect 0 report cheat.csv --size 1024 --algorithm lazy -o page.html --force
words answer
has words "lazy takes 20.0 us at n = 2^10 with wg=256 items=4, which is 50% of the copy ceiling."

# Two runs are never in one table or ratio, even where they have no case in common.
{ header && row copy 1025 50 && row tuned 1025 100 && row mine 1025 200; } >before.csv
{ header && row copy 1025 60 && row tuned 1025 120 && row mine 1025 600; } >after.csv
expect 0 report before.csv after.csv -o page.html --force
words answer
has words "mine wg=256 items=4 takes 3.00 times as long as before"
sed -n '/(cuda) in after.csv: /,/The winner at/p' words >later
has later "mine takes 600 us at n = 2^10+1 with wg=256 items=4, which is 10% of the copy ceiling. It takes 5.00 times as long as tuned."
has_row later "copy (ceiling) 60.0"
grep -v mine before.csv >tuned.csv && grep -v 'tuned\|copy' after.csv >mine.csv
expect 0 report tuned.csv mine.csv -o -
has out "mine takes 600 us at n = 2^10+1 with wg=256 items=4.<"

# The shards of a sweep are one run, until a shard comes again.
{ header && shard=1,2,1 row tuned 1024 100; } >old-1.csv && { header && shard=2,2,1 row mine 1024 200; } >old-2.csv
{ header && shard=1,2,1 row tuned 1024 200; } >new-1.csv && { header && shard=2,2,1 row mine 1024 600; } >new-2.csv
expect 0 report old-1.csv new-1.csv old-2.csv new-2.csv -o -
same "$(grep -oE '[0-9.]+ times as long as tuned' out | sort -u | xargs)" "2.00 times as long as tuned 3.00 times as long as tuned"

# The host's time is marked where it counts, and named where it is left out and is the longer.
{
    more_columns=,timer,host_us header
    more=,device,3 row tuned 1024 10 && more=,device-unheld,30 row waits 1024 40 && more=,device,70 row queues 1024 20
} >host.csv
expect 0 report host.csv -o page.html --force
words answer
has_row words "waits 40.0+"
has words "A + marks a time that includes the host&#39;s"
has words "waits takes 40.0 us, the host&#39;s time included, at n = 2^10"
has words "takes 2.00 times as long as tuned. The host spends 70.0 us on each launch, which is longer"
same "$(grep -c "waits takes.*host spends" words || true)" 0
has page.html "with the host&#39;s time included: waits"
words cases
has words "40.00+"

# A survey names each kind of problem that is slow, and none where none is.
survey_rows 1 1 >cliffs.csv
expect 0 report cliffs.csv -o page.html --force
words answer
same "$(sed -n 's/^ \(.*\): [0-9.]*x as slow.*/\1/p' words | sort | paste -s -d '|')" "argmax|arrays with a shifted output|\
columns of 1- and 2-byte types|columns whose width is not round|few columns|logaddexp|many small matrices|\
small ragged arrays|very short rows with a wider output"
has_row words "$(cells cliffs.csv bytes pct_of_ceiling | sort -g -k 2 | awk '$1 >= 2 ^ 26 { shares[n++] = $2 }
    END { printf "%.0f / %.0f / %.0f (%d)", shares[int(n / 2)], shares[int(n / 10)], shares[0], n }')"
same "$(grep -c "% .*bench-run profile --device cuda --algorithm tuned" words)" 10
has words "--shape $(sort -t , -g -k 21 cliffs.csv | sed -n 2p | cut -d , -f 10) --axis 1"
survey_rows 2 0 >even.csv
expect 0 report even.csv -o -
has out "no kind of problem stands out"
expect 0 report even.csv cliffs.csv -o -
has out "What the slow cases of tuned have in common, on Card (cuda) in cliffs.csv"
{ more_columns=,name header && more=, row copy 1000 5 && more=",top <p>" row tuned 1000 10; } >named.csv
expect 0 report named.csv -o page.html --force
words answer
has_row words "top &lt;p&gt; 10.0 50%"

# Every figure of a profile that release 0.1.0 wrote is on the page.
expect 0 report released-0.1.0-profile.csv -o page.html --force
words profiles
has words "none of the figures shows a cause"
has_row words "2 time us measured reduce_tiles: 6.082"
same "$(grep -cE ' (measured|planned|runtime|simulated|derived) +[a-z_: ]*[0-9]' words)" 31

{ header && seq -f "1,Card,GPU-1,cuda,reduce,local,u32,sum,%g,256,4,cold,ok,,5,5,5,64,,," 12000; } >many.csv
expect 0 report many.csv -o page.html --force
has page.html "These are 14 of the 12000 sizes; report --size chooses others."
has page.html "These are the first 10000 of 12000 cases"
(($(wc -c <page.html) < 6000000)) || fail "the page has $(wc -c <page.html) bytes"
