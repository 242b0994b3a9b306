# shellcheck shell=bash
# Sourced by the scripts that test against running servers. Each start_* function starts a new one
# on loopback and exports its port. They stop, and their data is removed, when the script ends.
# SINTER_BINARY names a Sinter to run in place of a debug build.
source "$(dirname "${BASH_SOURCE[0]}")/prerequisites.sh"

scratch=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
export PYTHONDONTWRITEBYTECODE=1

start_sinter() {
  local ready
  if [[ ! ${SINTER_BINARY:-} ]]; then
    need_build_tools
    # What scripts/test builds. `cargo build` would pick other features and compile again.
    (cd "$root" && cargo test --workspace --test server --no-run)
  fi
  mkfifo "$scratch/ready"
  "${SINTER_BINARY:-$target/debug/sinter}" --data "$scratch/sinter" --listen 127.0.0.1:0 \
    >"$scratch/ready" &
  servers+=($!)
  read -r ready <"$scratch/ready" || fail "Sinter did not start"
  [[ $ready =~ 127\.0\.0\.1:([0-9]+) ]] || fail "no address in: $ready"
  export SINTER_PORT=${BASH_REMATCH[1]}
}

start_mysql() {
  local mysqld=(mysqld --no-defaults --user="$(id -un)" --datadir="$scratch/mysql")
  local client=(mysql --no-defaults --socket="$scratch/socket" --user=root) zone
  need_mysql client
  need_mysql server
  [[ -d /usr/share/zoneinfo ]] || install_package tzdata tzdata tzdb
  MYSQL_PORT=$(python3 -c 'import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  export MYSQL_PORT
  "${mysqld[@]}" --log-error="$scratch/log" --initialize-insecure || fail "$(<"$scratch/log")"
  "${mysqld[@]}" --log-error="$scratch/log" --bind-address=127.0.0.1 --port="$MYSQL_PORT" \
    --socket="$scratch/socket" --character-set-server=utf8mb4 --mysqlx=OFF --skip-log-bin \
    --performance-schema=OFF --innodb-flush-log-at-trx-commit=0 &
  servers+=($!)
  until "${client[@]}" --execute='DO 1' 2>/dev/null; do
    kill -0 $! || fail "MySQL did not start: $(<"$scratch/log")"
    sleep 0.2
  done
  for zone in UTC Europe/Paris America/New_York Asia/Kolkata; do
    mysql_tzinfo_to_sql "/usr/share/zoneinfo/$zone" "$zone" | "${client[@]}" mysql
  done
}
