# shellcheck shell=bash
# Sourced by the scripts that test against running servers. Each start_* function starts a new one
# on loopback and exports its port. They stop, and their data is removed, when the script ends.
# SINTER_BINARY names a Sinter to run in place of a debug build.
source "$(dirname "${BASH_SOURCE[0]}")/prerequisites.sh"

scratch=$(mktemp -d)
servers=()
stores=()
store_flags=()
export PYTHONDONTWRITEBYTECODE=1

# The latest first, so that nodes end before their storage servers.
stop_servers() {
  local index
  trap '' INT TERM
  for ((index = ${#servers[@]} - 1; index >= 0; index--)); do
    kill "${servers[index]}" 2>/dev/null || true
    wait "${servers[index]}" || true
  done
  rm -rf "$scratch"
}
trap stop_servers EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

listens() { (: <"/dev/tcp/127.0.0.1/$1"); }

# await_server NAME LOG COMMAND...: waits until the command succeeds, unless the latest server ends.
await_server() {
  until "${@:3}" 2>/dev/null; do
    kill -0 $! || fail "$1 did not start: $(<"$2")"
    sleep 0.2
  done
}

need_sinter_binary() {
  [[ ${SINTER_BINARY:-} ]] && return
  need_build_tools
  # What scripts/test builds. `cargo build` would pick other features and compile again.
  (cd "$root" && cargo test --workspace --test server --no-run)
  SINTER_BINARY=$target/debug/sinter
}

# After init_cluster it is a node of that cluster.
start_sinter() {
  local ready directory
  need_sinter_binary
  directory=$(mktemp -d "$scratch/sinter.XXXX")
  mkfifo "$directory/ready"
  SINTER_HTTP_PORT=$(free_port)
  export SINTER_HTTP_PORT
  "$SINTER_BINARY" --data "$directory/data" --listen 127.0.0.1:0 "${store_flags[@]}" \
    --http "127.0.0.1:$SINTER_HTTP_PORT" >"$directory/ready" &
  servers+=($!)
  read -r ready <"$directory/ready" || fail "Sinter did not start"
  [[ $ready =~ 127\.0\.0\.1:([0-9]+) ]] || fail "no address in: $ready"
  export SINTER_PORT=${BASH_REMATCH[1]}
}

# start_storage mysql|mariadb|kvrocks COUNT: adds their URLs, which have no name yet, to `stores`.
start_storage() {
  local start=mysql://root@ port count
  [[ $1 == kvrocks ]] && start=kvrocks://
  need_storage_server "$1"
  for ((count = 0; count < $2; count++)); do
    port=$(free_port)
    "$root/scripts/storage-server" "$1" "$scratch/$port" "$port" &
    servers+=($!)
    stores+=("${start}127.0.0.1:$port")
    await_server "$1" "$scratch/$port/log" listens "$port"
  done
}

# init_cluster NAME [FLAG...]: makes a cluster on `stores`.
init_cluster() {
  local store
  need_sinter_binary
  for store in "${stores[@]}"; do store_flags+=(--store "$store/$1"); done
  "$SINTER_BINARY" cluster init "${store_flags[@]}" "${@:2}"
}

start_mysql() {
  local mysqld=(mysqld --no-defaults --user="$(id -un)" --datadir="$scratch/mysql")
  local client=(mysql --no-defaults --socket="$scratch/socket" --user=root) zone
  need_mysql client
  need_mysql server
  [[ -d /usr/share/zoneinfo ]] || install_package tzdata tzdata tzdb
  MYSQL_PORT=$(free_port)
  export MYSQL_PORT
  "${mysqld[@]}" --log-error="$scratch/log" --initialize-insecure || fail "$(<"$scratch/log")"
  "${mysqld[@]}" --log-error="$scratch/log" --bind-address=127.0.0.1 --port="$MYSQL_PORT" \
    --socket="$scratch/socket" --character-set-server=utf8mb4 --mysqlx=OFF --skip-log-bin \
    --performance-schema=OFF --innodb-flush-log-at-trx-commit=0 &
  servers+=($!)
  await_server MySQL "$scratch/log" "${client[@]}" --execute='DO 1'
  for zone in UTC Europe/Paris America/New_York Asia/Kolkata; do
    mysql_tzinfo_to_sql "/usr/share/zoneinfo/$zone" "$zone" | "${client[@]}" mysql
  done
}

# It refuses to run as root, and another user may not get into root's cache. So it runs from a copy.
start_opensearch() {
  local home=$scratch/opensearch log=$scratch/opensearch.log port as_user=()
  need_opensearch
  port=$(free_port)
  cp -rL "$opensearch/libexec/opensearch" "$home"
  cp -rL "$opensearch/lib/jvm" "$home/jvm"
  mkdir -p "$home"/{plugins,tmp}
  if ((EUID == 0)); then
    chmod a+x "$scratch"
    chown -R nobody "$home"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  fi
  (
    cd "$home"
    OPENSEARCH_JAVA_HOME=$home/jvm OPENSEARCH_TMPDIR=$home/tmp OPENSEARCH_JAVA_OPTS='-Xms1g -Xmx1g' \
      exec "${as_user[@]}" bin/opensearch -Enetwork.host=127.0.0.1 -Ehttp.port="$port" \
      -Etransport.port="$(free_port)" -Ediscovery.type=single-node \
      -Ecluster.routing.allocation.disk.threshold_enabled=false
  ) >"$log" 2>&1 &
  servers+=($!)
  await_server OpenSearch "$log" grep -q 'recovered \[0\] indices' "$log"
  await_server OpenSearch "$log" listens "$port"
  export SINTER_TEST_SEARCH=http://127.0.0.1:$port
}

# It takes unsigned requests, and those of the key `reader` with the secret `secret`.
start_s3() {
  local port flags=() service
  need_seaweedfs
  port=$(free_port)
  for service in master volume filer; do
    flags+=("-$service.port=$(free_port)" "-$service.port.grpc=$(free_port)")
  done
  mkdir "$scratch/s3"
  cat >"$scratch/s3.json" <<END
{"identities": [
  {"name": "anonymous", "actions": ["Admin"]},
  {"name": "reader", "actions": ["Read", "List"],
   "credentials": [{"accessKey": "reader", "secretKey": "secret"}]}
]}
END
  weed server -dir="$scratch/s3" -ip=127.0.0.1 -ip.bind=127.0.0.1 "${flags[@]}" \
    -master.volumeSizeLimitMB=16 -master.telemetry=false -volume.preStopSeconds=0 \
    -s3 -s3.ip.bind=127.0.0.1 -s3.port="$port" -s3.port.grpc="$(free_port)" \
    -s3.config="$scratch/s3.json" -s3.port.iceberg=0 >"$scratch/s3.log" 2>&1 &
  servers+=($!)
  await_server SeaweedFS "$scratch/s3.log" listens "$port"
  export SINTER_TEST_S3=127.0.0.1:$port
}
