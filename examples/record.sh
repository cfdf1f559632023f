#!/bin/bash
# Records the measured examples into a folder, against a throwaway PostgreSQL on loopback.
# Usage: record.sh OUT [PORT]. Not as root; needs PostgreSQL's programs, sysbench, vmstat and iostat on PATH.
set -eu
out=$1
export PGHOST=127.0.0.1 PGPORT=${2:-54871} PGUSER=bench PGDATABASE=postgres
data=$(mktemp -d)
initdb --auth trust --username bench "$data" >/dev/null
pg_ctl --pgdata "$data" --log "$data/log" --wait start \
    --options "-c listen_addresses=$PGHOST -c port=$PGPORT -c unix_socket_directories=''" >/dev/null
trap 'pg_ctl --pgdata "$data" stop >/dev/null; rm -r "$data"' EXIT

oltp() {
    sysbench --db-driver=pgsql --pgsql-host="$PGHOST" --pgsql-port="$PGPORT" --pgsql-user=bench \
        --pgsql-db=postgres --table-size=100000 "$@"
}
oltp oltp_read_only prepare >/dev/null
pgbench --initialize --quiet --scale 2 2>/dev/null

# The configs alternate inside each round, so that a slow minute does not fall on one of them.
declare -A ps_mode=([prepared]=auto [plain]=disable)
for run in 1 2 3; do
    for test in point_select read_only update_index; do
        for statements in plain prepared; do
            name=$test.$statements.$run.txt
            mkdir -p "$out"/efficiency/{sysbench,vmstat,iostat}
            vmstat 1 4 >"$out/efficiency/vmstat/$name" &
            iostat -d 1 4 | sed '1s/.*/Linux (host)/' >"$out/efficiency/iostat/$name" &
            oltp "oltp_$test" --db-ps-mode="${ps_mode[$statements]}" --threads=4 --time=3 run \
                >"$out/efficiency/sysbench/$name"
            wait
        done
    done
done

mkdir -p "$out/concurrency"
for run in 1 2 3 4 5; do
    for clients in 1 2 4 16; do
        for protocol in simple prepared; do
            pgbench --no-vacuum --select-only --protocol $protocol --client $clients --time 1
        done
    done
done >"$out/concurrency/pgbench.txt"
