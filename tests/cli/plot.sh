#!/usr/bin/env bash
# Pictures, from rows whose text would run commands if gnuplot were given it as it is.
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
command -v gnuplot >/dev/null || exit 77

cat >rows.csv <<'END'
schema,device,backend,primitive,algorithm,type,op,n,status,median_us,bytes
1,`touch ran` @x_y,cuda,baseline,copy,u32,,1000,ok,1,8000
1,`touch ran` @x_y,cuda,scan-inclusive,"a""; system(""touch ran"")",u32,sum,1000,ok,4,8000
1,`touch ran` @x_y,cuda,scan-inclusive,tuned,u32,sum,1000,ok,4,8000
1,`touch ran` @x_y,cuda,scan-inclusive,tuned,u32,sum,1000,ok,2,8000
1,`touch ran` @x_y,cuda,scan-inclusive,tuned,u32,sum,2000,wrong,,16000
END
expect 0 plot rows.csv -o "<touch ran/new"
picture=$(cat out)
same "$picture" "<touch ran/new/bandwidth-touch-ran-x-y-cuda-scan-inclusive-u32-sum.png"
same "$(head -c 4 "$picture" | tail -c 3)" PNG
same "$(find . -name ran)" ""
# The ceiling, the odd algorithm, and the better of tuned's two shapes.
same "$(grep -E '^[0-9]+ ' "${picture%.png}.gp" | xargs)" "1000 8 1000 2 1000 4"

without_gnuplot=$(PATH=/nonexistent "$bench_run" plot rows.csv -o again 2>&1 || echo "exit $?")
[[ $without_gnuplot == *"cannot run gnuplot"*"exit 3" ]] || fail "$without_gnuplot"
head -n 1 rows.csv >empty.csv
expect 2 plot empty.csv -o again
has err "nothing to plot"
