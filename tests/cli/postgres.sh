#!/bin/sh
# Loads `--to csv-exact` output into a throw-away PostgreSQL with COPY, and checks that it reads back equal.
# Usage: tests/cli/postgres.sh [BINARY]    Needs PostgreSQL's server programs, which `pg_config` finds.
set -eu
umask 022

remold=${1:-target/debug/remold}
programs=$(pg_config --bindir)
folder=$(mktemp -d)

# The server refuses to run as root.
server() {
    if [ "$(id -u)" = 0 ]; then (cd "$folder" && runuser -u postgres -- "$@"); else "$@"; fi
}
sql() {
    PGCLIENTENCODING=UTF8 "$programs/psql" -X -q -A -t -v ON_ERROR_STOP=1 -h "$folder" -p 5432 -U remold postgres "$@"
}
trap 'server "$programs/pg_ctl" -D "$folder/data" -m immediate stop >/dev/null || true; rm -rf "$folder"' EXIT

if [ "$(id -u)" = 0 ]; then chown postgres "$folder"; fi
server "$programs/initdb" -D "$folder/data" -U remold -A trust -E UTF8 --no-locale --no-sync >/dev/null
server "$programs/pg_ctl" -D "$folder/data" -l "$folder/log" -w -o "-p 5432 -h '' -k $folder" start >/dev/null

# Spelled as PostgreSQL writes JSON, so that equal means the same bytes.
cat >"$folder/records.jsonl" <<'END'
{"id":1,"note":null,"amount":null,"flag":null,"nested":null}
{"id":2,"note":"","amount":1.10,"flag":true,"nested":[]}
{"id":3,"note":"\\.","amount":-0.001,"flag":false,"nested":{"a":[1,"x,\"y\"\n",null]}}
{"id":4,"note":"comma, \"quotes\"","amount":12345678901234567890.123456789,"flag":true,"nested":{}}
{"id":5,"note":"line\nfeed\r\nand\rreturn\n\\.\n","amount":0,"flag":false,"nested":["\\"]}
{"id":6,"note":"=SUM(A1)","amount":-5,"flag":true,"nested":["=1"]}
{"id":7,"note":"  spaces\tand tabs ","amount":7,"flag":true,"nested":[""]}
{"id":8,"note":"Zoë 東京 😀","amount":8,"flag":true,"nested":{"é":"😀"}}
{"id":9,"note":"\\N","amount":9,"flag":true,"nested":[null]}
{"id":10,"note":"NULL","amount":10,"flag":true,"nested":[[]]}
{"id":11,"note":"\"","amount":11,"flag":true,"nested":["\""]}
END

round_trip() {
    expression=$1 columns=$2
    "$remold" run --lang jmespath -e "$expression" "$folder/records.jsonl" -o "$folder/expected.jsonl"
    "$remold" run --lang jmespath -e "$expression" "$folder/records.jsonl" --to csv-exact -o "$folder/rows.csv"
    sql -c "CREATE TEMPORARY TABLE loaded ($columns)" \
        -c "COPY loaded FROM '$folder/rows.csv' (FORMAT csv, HEADER true)" \
        -c 'SELECT row_to_json(loaded) FROM loaded ORDER BY ctid' >"$folder/read.jsonl"
    diff "$folder/expected.jsonl" "$folder/read.jsonl"
    echo "$expression: $(wc -l <"$folder/read.jsonl") rows read back equal"
}

round_trip '@' 'id integer, note text, amount numeric, flag boolean, nested json'
# With one column, a null is an empty line and a bare \. would end the data.
round_trip '{note: note}' 'note text'
