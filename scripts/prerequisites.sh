# shellcheck shell=bash
# Sourced by the other scripts. Each need_* function installs what is missing and says so.
# Whatever is not a system package goes into the user's cache, once for all checkouts.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sinter
target=${CARGO_TARGET_DIR:-$root/target}

readonly ROCKSDB_VERSION=11.8.1 # the version that the rocksdb crate bundles
readonly MYSQL_VERSION=8.4.2
readonly KVROCKS_VERSION=2.14.0
readonly OPENSEARCH_VERSION=3.5.0
readonly SEAWEEDFS_VERSION=4.18
readonly CHECKSUM_FLAGS="-msse4.2 -mpclmul" # for RocksDB on x86-64

say() { echo "sinter: $*" >&2; }
fail() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# install_package APT_NAME DNF_NAME BREW_NAME
install_package() {
  if have apt-get; then
    say "installing $1 with apt-get"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1"
  elif have dnf; then
    say "installing $2 with dnf"
    as_root dnf install -qy "$2"
  elif have brew; then
    say "installing $3 with brew"
    brew install "$3"
  else
    fail "please install $1 (its name on Debian) and run this again"
  fi >&2
}

# conda_package NAME VERSION: installs it into $cache/NAME-VERSION, if that can be done.
conda_package() {
  local prefix=$cache/$1-$2 conda
  compgen -G "$prefix/conda-meta/$1-$2-*.json" >/dev/null && return
  conda=$(command -v micromamba || command -v conda) || return
  say "installing $1 $2 from conda-forge into $prefix"
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$1=$2" >&2
}

have_libclang() {
  local pattern xcode=/Applications/Xcode.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain
  [[ ${LIBCLANG_PATH:-} ]] && return
  for pattern in /usr/lib{,64,/llvm*/lib}/'libclang.so*' \
    {/Library/Developer/CommandLineTools,"$xcode"}/usr/lib/libclang.dylib; do
    compgen -G "$pattern" >/dev/null && return
  done
  return 1
}

# Cargo would compile RocksDB again for each profile. Keep one optimised archive for all of them.
compile_rocksdb() {
  local directory=$1 flags=${CXXFLAGS:-}
  say "compiling RocksDB $ROCKSDB_VERSION, once: about 17 minutes on two cores"
  say "(with micromamba or conda on the PATH, a prebuilt one is used instead)"
  [[ $(uname -m) == x86_64 ]] && flags+=" $CHECKSUM_FLAGS"
  rm -f "$root/.cargo/config.toml"
  (
    cd "$root"
    CXXFLAGS=$flags cargo build --release -p sinter-store --target-dir "$directory/build"
  )
  mkdir -p "$directory/lib"
  mv "$directory"/build/release/build/librocksdb-sys-*/out/librocksdb.a "$directory/lib/"
  rm -rf "$directory/build"
}

# Standard input becomes the checkout's Cargo configuration. Being in a file, it also serves plain
# `cargo` commands and editors, so that none of them invalidates another's build.
configure_cargo() {
  mkdir -p "$root/.cargo"
  { echo "# Written by scripts/prerequisites.sh." && cat; } >"$root/.cargo/config.toml"
}

link_prebuilt_rocksdb() {
  local flags=("-Clink-arg=-Wl,-rpath,$1") list
  # The library needs conda's C++ runtime, which it finds by itself when it is loaded.
  [[ $(uname) == Linux ]] && flags+=("-Clink-arg=-Wl,--allow-shlib-undefined")
  list=$(printf '"%s", ' "${flags[@]}")
  configure_cargo <<END
[env]
ROCKSDB_LIB_DIR = "$1"

[build]
rustdocflags = [${list%, }]

[target.'cfg(unix)']
rustflags = [${list%, }]
END
  # Cargo ignores configured flags when these variables are set.
  if [[ ${RUSTFLAGS+set} ]]; then export RUSTFLAGS="$RUSTFLAGS ${flags[*]}"; fi
  if [[ ${RUSTDOCFLAGS+set} ]]; then export RUSTDOCFLAGS="$RUSTDOCFLAGS ${flags[*]}"; fi
}

link_compiled_rocksdb() {
  configure_cargo <<END
[env]
ROCKSDB_LIB_DIR = "$1"
ROCKSDB_STATIC = "1"
END
}

need_compilers() {
  have cargo || fail "Rust is missing: see https://rustup.rs"
  have c++ || install_package g++ gcc-c++ llvm
  have make || install_package make make make
  have pkg-config || install_package pkg-config pkgconf-pkg-config pkgconf
  # For librdkafka, which is built from source.
  pkg-config --exists openssl || install_package libssl-dev openssl-devel openssl
  have_libclang || install_package libclang-dev clang-devel llvm
}

need_build_tools() {
  local compiled=$cache/rocksdb-$ROCKSDB_VERSION-compiled
  need_compilers
  if [[ ! -f $compiled/lib/librocksdb.a ]] && conda_package rocksdb $ROCKSDB_VERSION; then
    link_prebuilt_rocksdb "$cache/rocksdb-$ROCKSDB_VERSION/lib"
  else
    [[ -f $compiled/lib/librocksdb.a ]] || compile_rocksdb "$compiled"
    link_compiled_rocksdb "$compiled/lib"
  fi
}

# need_python_packages NAME REQUIREMENTS_FILE...: puts a virtual environment with them on the PATH.
need_python_packages() {
  local environment=$cache/python-$1
  shift
  if ! cat "$@" | cmp -s - "$environment/requirements.txt"; then
    python3 -c 'import ensurepip' 2>/dev/null || install_package python3-venv python3 python
    say "installing ${*#"$root"/} into $environment"
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check "${@/#/--requirement=}"
    cat "$@" >"$environment/requirements.txt"
  fi
  PATH=$environment/bin:$PATH
}

# Puts the packages of tests/clients/package.json where `require` finds them, and on the PATH.
need_node_packages() {
  local manifest=$root/tests/clients directory=$cache/node-clients
  have npm || install_package npm npm node
  if ! cmp -s "$manifest/package-lock.json" "$directory/installed.json"; then
    say "installing tests/clients/package.json into $directory"
    mkdir -p "$directory"
    cp "$manifest"/package{,-lock}.json "$directory"
    npm ci --prefix "$directory" --loglevel=error --no-audit --no-fund --ignore-scripts >&2
    cp "$manifest/package-lock.json" "$directory/installed.json"
  fi
  export NODE_PATH=$directory/node_modules
  PATH=$NODE_PATH/.bin:$PATH
}

need_jdk() { have javac || install_package default-jdk-headless java-latest-openjdk-devel openjdk; }

# Puts MariaDB's JDBC driver on the CLASSPATH. JDBC_DRIVER names another copy than the system's.
need_jdbc_driver() {
  export CLASSPATH=${JDBC_DRIVER:-/usr/share/java/mariadb-java-client.jar}
  [[ -f $CLASSPATH ]] && return
  [[ $(uname) == Linux ]] || fail "set JDBC_DRIVER to the jar of MariaDB Connector/J"
  install_package libmariadb-java mariadb-java-client none
}

# need_mysql client|server: puts MySQL's own programs on the PATH.
need_mysql() {
  conda_package "mysql-$1" $MYSQL_VERSION ||
    fail "MySQL's $1 comes from conda-forge, which needs micromamba or conda on the PATH"
  PATH=$cache/mysql-$1-$MYSQL_VERSION/bin:$PATH
}

need_mariadb() {
  PATH=$PATH:/usr/sbin:/usr/libexec
  # Debian's core package has the server without a service that would start by itself.
  have mariadbd || install_package mariadb-server-core mariadb-server mariadb
  have my_print_defaults || install_package mariadb-client-core mariadb mariadb
}

need_kvrocks() {
  conda_package kvrocks $KVROCKS_VERSION ||
    fail "Kvrocks comes from conda-forge, which needs micromamba or conda on the PATH"
  PATH=$cache/kvrocks-$KVROCKS_VERSION/bin:$PATH
}

# need_storage_server mysql|mariadb|kvrocks
need_storage_server() {
  case $1 in
    mysql) need_mysql server ;;
    mariadb) need_mariadb ;;
    kvrocks) need_kvrocks ;;
    *) fail "not a kind of storage server: $1 (mysql, mariadb or kvrocks)" ;;
  esac
}

# Sets `opensearch` to where it is, with its Java.
need_opensearch() {
  conda_package opensearch $OPENSEARCH_VERSION ||
    fail "OpenSearch comes from conda-forge, which needs micromamba or conda on the PATH"
  # shellcheck disable=SC2034 # for the caller
  opensearch=$cache/opensearch-$OPENSEARCH_VERSION
}

need_seaweedfs() {
  conda_package seaweedfs $SEAWEEDFS_VERSION ||
    fail "SeaweedFS comes from conda-forge, which needs micromamba or conda on the PATH"
  PATH=$cache/seaweedfs-$SEAWEEDFS_VERSION/bin:$PATH
}

need_nats() {
  PATH=$PATH:/usr/sbin
  have nats-server || install_package nats-server nats-server nats-server
}

# Sets CHROMIUM, unless that names a browser already.
need_chromium() {
  [[ ${CHROMIUM:-} ]] || have chromium || install_package chromium chromium chromium
  CHROMIUM=${CHROMIUM:-$(command -v chromium)}
  export CHROMIUM
}

need_cargo_fuzz() {
  PATH=$PATH:$cache/cargo-fuzz/bin
  have cargo-fuzz || cargo install --quiet --locked --debug --root "$cache/cargo-fuzz" cargo-fuzz
}

need_sysbench() { have sysbench || install_package sysbench sysbench sysbench; }

need_shellcheck() { have shellcheck || install_package shellcheck ShellCheck shellcheck; }

# Builds the optimised server and puts it on the PATH.
need_sinter() {
  need_build_tools
  (cd "$root" && cargo build --release -p sinterdb)
  PATH=$target/release:$PATH
}
