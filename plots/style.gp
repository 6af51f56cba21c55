# What every picture shares. `bench-run plot` joins a picture's data, this file and the picture's own script,
# and saves them as one script beside the picture. The data sets:
#   name                 the picture's file, less its ending
#   format               png, svg or terminal
#   heading, subheading  text
#   remarks              further lines of the title, of which there are `remark_count`
#   pixels_across, height
#   text_columns         the width of a picture for the terminal

set encoding utf8
in_text = format eq "terminal"
if (format eq "png") { set terminal pngcairo size pixels_across,height font "sans,11" background "white" }
if (format eq "svg") { set terminal svg size pixels_across,height font "sans-serif,13" background "white" }
if (in_text) { set terminal dumb nofeed noenhanced size text_columns,(height / 18) }
if (!in_text && !exists("to_standard_output")) { set output name.".".format }

whole_title = heading."\n".subheading.remarks
set title whole_title noenhanced
set key outside right top Left reverse noenhanced spacing (in_text ? 1 : 1.3)
set border 3 linecolor "#606060"
set tics nomirror out textcolor "black"
if (in_text) { set tics scale 0 } else { set grid linecolor "#d8d8d8" linetype 1 }

# One colour and marker for each algorithm, from Okabe and Ito's and Tol's palettes for colour-blind readers.
# Any other takes one of the last four by its `tint`, a number that comes from its name.
known = "tuned cub global local local-padded atomic shuffle hillis-steele reduce-then-scan lookback boost-compute"
colours = "#D55E00 #009E73 #999999 #56B4E9 #0072B2 #E69F00 #CC79A7 #DDCC77 #332288 #882255 #117733 " \
    . "#654321 #999933 #AA4499 #44AA99"
markers = "7 5 2 8 9 11 13 10 12 15 4 6 14 3 1"
letters = "T C g l p a s h r k B w x y z"
known_place(a) = int(sum [k = 1:words(known)] (a eq word(known, k) ? k : 0))
place(a, tint) = known_place(a) > 0 ? known_place(a) : words(known) + 1 + tint % 4
colour(a, tint) = word(colours, place(a, tint))
is_limit(a) = a eq "copy" || a eq "read" || a eq "empty"
legend(a) = a eq "empty" ? "launch floor" : is_limit(a) ? "ceiling (".a.")" : a
