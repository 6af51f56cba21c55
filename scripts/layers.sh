#!/usr/bin/env bash
# Checks the design of bench/: layers.sh [BUILD_FOLDER]
# A folder uses none in a layer above its own, and neither folders nor files use each other in a circle.
# Uses are read from the #include lines, and from the symbols of the object files that the build has made.
set -euo pipefail
build=$(realpath "${1:-$(dirname "$0")/../build}")
cd "$(dirname "$0")/../bench"

# From the bottom up. Folders that share a layer may use each other in one direction.
layers="base problem,device plan library,tuned algorithms,peers,user measure results diagnose,document sweep,profile
        compare,report,plot cli"

# Prints "FILE SYMBOL TYPE" for the global symbols of each source that is in the build.
list_symbols() {
    for file in */*.c */*.cpp */*.cu; do
        grep -qF "/bench/$file\"" "$build/compile_commands.json" || continue
        nm --extern-only --portability "$build"/CMakeFiles/*.dir/bench/"$file".o | awk -v file="$file" '{ print file, $1, $2 }'
    done
}

# Both are lines of "USER USED WHAT". A call to OpenCL is no use of the file that stands in for it.
calls=$(list_symbols | awk '
    $3 == "U" { users[$2] = users[$2] " " $1 }
    $3 ~ /^[TDBR]$/ && $2 !~ /^cl[A-Z]/ { home[$2] = $1 }
    END { for (symbol in home) for (i = split(users[symbol], list); i > 0; i--) print list[i], home[symbol], symbol }' | sort)
includes=$(grep -rE '^#include "[a-z]+/' -- */ | sed -E 's/:#include "([^"]*)".*/ \1 #include/')
[[ -n $calls ]] || { echo "layers.sh: there are no object files in $build" >&2 && exit 2; }

# Prints the uses that go up, and leaves the others in `rest`, as uses between folders.
rest=$(mktemp)
trap 'rm "$rest"' EXIT
upward_uses() {
    awk -v layers="${layers//$'\n'/}" -v rest="$rest" '
        BEGIN { for (i = split(layers, rows); i > 0; i--) for (k = split(rows[i], names, ","); k > 0; k--) layer[names[k]] = i }
        { split($1, from, "/"); split($2, to, "/") }
        !(from[1] in layer) { if (!told[from[1]]++) print from[1] "/ has no layer in scripts/layers.sh"; next }
        to[1] in layer && layer[to[1]] > layer[from[1]] { print $1 " uses " $2 ", which is above it: " $3; next }
        { print from[1] "/", to[1] "/", $1 ":" $3 >rest }'
}

# Prints each circle that tsort finds, with one use for each of its steps.
circles() {
    local uses
    uses=$(cat)
    { cut -d ' ' -f 1,2 <<<"$uses" | sort -u | LC_ALL=C tsort 2>&1 >/dev/null || true; } | awk '
        function show(  pair, ends) {
            for (pair in why) if (split(pair, ends) && ends[1] in circle && ends[2] in circle)
                print "    " ends[1] " uses " ends[2] ": " why[pair]
            delete circle
        }
        NR == FNR { if ($1 != $2) why[$1 " " $2] = $3; next }
        /contains a loop/ { show(); print "a circle:"; next }
        { circle[$2] }
        END { show() }' <(echo "$uses") -
}

found=$(upward_uses <<<"$calls"$'\n'"$includes" && circles <"$rest" && circles <<<"$calls")
[[ -z $found ]] || { echo "$found" >&2 && exit 1; }
