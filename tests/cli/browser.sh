#!/usr/bin/env bash
# The report in headless Chromium, with text in its rows that would be markup if it were let be.
# ctest-labels: host
# shellcheck source=tests/cli/rows.sh
source "$(dirname "$0")/rows.sh"
browser=$(command -v chromium || command -v google-chrome) || exit 77
command -v gnuplot >/dev/null || exit 77
# Ubuntu's is a snap, which has a /tmp of its own.
[[ $browser != /snap/* ]] || exit 77

device='"</td></script><img src=x onerror=""window.ran=1""><script>window.ran=1</script>"'
{
    header
    row local 4096 9 && row tuned 1000 100 && row local-padded 256 20 && wg=64 row local 4096 30
    reason=$device row shuffle 512 wrong
} >rows.csv
sed -i "s|Groups wait.*neighbours\.|$device|; s|,add_carries,|,$device,|" profile.csv

# drive SCRIPT FILES...: leaves in `seen` what the script finds in the files' report, on a laptop's screen.
drive() {
    expect 0 report "${@:2}" -o -
    { cat out && echo "<script>" && cat "$root/tests/cli/$1" && echo "</script>"; } >driven.html
    "$browser" --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --host-resolver-rules="MAP * ~NOTFOUND" --user-data-dir="$work/profile" --window-size=1280,800 \
        --dump-dom "file://$work/driven.html" >dom 2>browser.log || fail "$browser did not run: $(tail browser.log)"
    sed -n 's/^seen: //p' dom >seen
}
drive browser.js rows.csv profile.csv
diff - seen <<'END' || fail "the page did not behave"
script ran: false
device: </td></script><img src=x onerror="window.ran=1"><script>window.ran=1</script> (cuda)
pictures drawn: 6 of 6
at first: shuffle local tuned local-padded local
by time: local local-padded local tuned shuffle
by time, down: tuned local local-padded local shuffle
by size: local-padded shuffle tuned local local
LOCAL: local-padded local local; 3 of 5 cases
algorithm=local wg=64: local; 1 of 5 cases
n=256: local-padded; 1 of 5 cases
nothing-has-this: ; 0 of 5 cases
END

# The first screen has the answer and one picture, and no skips.
opens_with() {
    for words in "$@"; do has seen "$words"; done
    same "$(grep -c ^picture seen) $(grep -c skipped seen)" "1 0"
}
drive first_screen.js h100.csv h200.csv pocl.csv --type u32 --primitive scan-inclusive
opens_with "faster than NVIDIA H100 80GB HBM3 (cuda) on large arrays" "bandwidth-bound, from 64 MiB 1." "picture of 1000: devices"
survey_rows 1 0 >before.csv && survey_rows 1 1 >after.csv
drive first_screen.js before.csv after.csv
opens_with "What changed" "times as long as before" "picture of 800: ratios"
drive first_screen.js after.csv
opens_with "under 4 MiB" "columns of 1- and 2-byte types" "picture of 800: shares"
