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
has words "1 of 7 cases were wrong"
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
