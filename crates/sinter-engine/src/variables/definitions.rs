//! Every system variable.

use sinter_binlog::Binlog;
use sinter_catalog::Policy;
use sinter_types::limits::{MAX_LISTED_WARNINGS, MAX_PREPARED_STATEMENTS};
use sinter_types::{Charset, Collation, GtidSet, Interrupt, Result, Value};

use self::Scope::{Both, Global, Inherited, Session};
use self::Storage::{Asked, Constant, Derived, Durable, Fact, Fixed, Hint, LastInsertId, Setting};
use super::field::{Field, ISOLATION_NAMES};
use super::gtids;
use super::kind::Kind::{self, Choice, Integer, Switch, Text};
use crate::VERSION;
use crate::state::{SECONDS_PER_YEAR, Settings, State};

pub struct Definition {
    pub name: &'static str,
    pub scope: Scope,
    pub kind: Kind,
    pub storage: Storage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// A session starts with the global value, and may change its own.
    Both,
    /// A session starts with the global value, and keeps it.
    Inherited,
    Global,
    Session,
}

/// Where a variable's value is, and what SET does to it.
pub enum Storage {
    /// Sinter acts on it. The default is that of [`Settings`].
    Setting {
        get: fn(&Settings) -> Value,
        set: fn(&mut Settings, &Value) -> Option<()>,
    },
    /// Sinter acts on it, and keeps it in the catalog. So it holds for every session at once, and
    /// after a restart. The default is that of [`Policy`].
    Durable {
        get: fn(&Policy) -> Value,
        set: fn(&mut Policy, &Value) -> Option<()>,
    },
    /// It tunes MySQL without changing any result, so it is kept and has no effect.
    Hint(&'static str),
    /// Another value would change results in a way that Sinter lacks, so SET refuses it.
    Fixed(&'static str),
    /// Like `Fixed`, with a value that is looked up.
    Derived(fn(&State) -> Value),
    /// Read-only.
    Constant(&'static str),
    /// Read-only, and looked up each time.
    Fact(fn(&State) -> Value),
    /// The binary log is asked each time, which takes a while and may fail. Read-only without `set`.
    Asked {
        get: fn(&Binlog, &Interrupt) -> Result<GtidSet>,
        set: Option<fn(&mut Policy, &Value) -> Result<()>>,
    },
    LastInsertId,
}

macro_rules! field {
    ($field:ident) => {
        field!(Setting, $field)
    };
    ($storage:ident, $field:ident) => {
        $storage {
            get: |settings| settings.$field.to_value(),
            set: |settings, value| Field::from_value(value).map(|new| settings.$field = new),
        }
    };
}

/// A character set that is held as a collation.
macro_rules! charset_of {
    ($field:ident) => {
        Setting {
            get: |settings| settings.$field.charset().to_value(),
            set: |settings, value| {
                Charset::from_value(value).map(|new| settings.$field = new.default_collation())
            },
        }
    };
}

macro_rules! definitions {
    ($($name:ident: $scope:ident, $kind:expr, $storage:expr;)*) => {
        /// In order of name.
        pub static DEFINITIONS: &[Definition] = &[$(
            Definition { name: stringify!($name), scope: $scope, kind: $kind, storage: $storage },
        )*];
    };
}

const RESULT_CHARSET: Storage = Setting {
    get: |settings| settings.result_collation.map(Collation::charset).to_value(),
    set: |settings, value| {
        settings.result_collation = Option::from_value(value)?.map(Charset::default_collation);
        Some(())
    },
};

const COUNT: Kind = Integer(0, u64::MAX);
const SMALL_COUNT: Kind = Integer(0, u32::MAX as u64);
const TIMEOUT: Kind = Integer(1, SECONDS_PER_YEAR);

/// Setting a limit also turns `sql_big_selects` off.
const MAX_JOIN_SIZE: Storage = Setting {
    get: |settings| settings.max_join_size.to_value(),
    set: |settings, value| {
        settings.max_join_size = Field::from_value(value)?;
        settings.allows_big_selects = settings.max_join_size == u64::MAX;
        Some(())
    },
};

definitions! {
    auto_increment_increment: Both, Integer(1, 65_535), field!(auto_increment_increment);
    auto_increment_offset: Both, Integer(1, 65_535), field!(auto_increment_offset);
    autocommit: Both, Switch, field!(autocommit);
    big_tables: Both, Switch, Hint("OFF");
    bind_address: Global, Text, Fact(|state| state.engine.address.ip().to_string().into());
    binlog_checksum: Global, Choice(&["NONE", "CRC32"]), Fixed("CRC32");
    binlog_expire_logs_seconds: Global, SMALL_COUNT, field!(Durable, binlog_retention);
    binlog_format: Both, Choice(&["MIXED", "STATEMENT", "ROW"]), Fixed("ROW");
    binlog_row_image: Both, Choice(&["MINIMAL", "NOBLOB", "FULL"]), Fixed("FULL");
    binlog_row_metadata: Global, Choice(&["MINIMAL", "FULL"]), Fixed("FULL");
    binlog_row_value_options: Both, Text, Fixed("");
    binlog_rows_query_log_events: Both, Switch, Fixed("OFF");
    binlog_transaction_compression: Both, Switch, Fixed("OFF");
    block_encryption_mode: Both, Text, Fixed("aes-128-ecb");
    bulk_insert_buffer_size: Both, COUNT, Hint("8388608");
    character_set_client: Both, Kind::Charset, field!(client_charset);
    character_set_connection: Both, Kind::Charset, charset_of!(connection_collation);
    character_set_database: Both, Kind::Charset,
        Derived(|state| database_collation(state).charset().to_value());
    character_set_filesystem: Both, Kind::Charset, Fixed("binary");
    character_set_results: Both, Kind::CharsetOrNull, RESULT_CHARSET;
    character_set_server: Both, Kind::Charset, charset_of!(server_collation);
    character_set_system: Global, Text, Constant("utf8mb3");
    collation_connection: Both, Kind::Collation, field!(connection_collation);
    collation_database: Both, Kind::Collation,
        Derived(|state| database_collation(state).to_value());
    collation_server: Both, Kind::Collation, field!(server_collation);
    completion_type: Both, Choice(&["NO_CHAIN", "CHAIN", "RELEASE"]), Fixed("NO_CHAIN");
    cte_max_recursion_depth: Both, SMALL_COUNT, field!(cte_max_recursion_depth);
    default_collation_for_utf8mb4: Both, Kind::Collation, Fixed("utf8mb4_0900_ai_ci");
    default_storage_engine: Both, Text, Fixed("InnoDB");
    default_table_encryption: Both, Switch, Fixed("OFF");
    default_tmp_storage_engine: Both, Text, Fixed("InnoDB");
    default_week_format: Both, Integer(0, 7), Fixed("0");
    div_precision_increment: Both, Integer(0, 30), field!(div_precision_increment);
    enforce_gtid_consistency: Global, Choice(&["OFF", "ON", "WARN"]), Fixed("ON");
    eq_range_index_dive_limit: Both, SMALL_COUNT, Hint("200");
    error_count: Session, COUNT, Fact(|state| state.previous.error_count.into());
    event_scheduler: Global, Choice(&["OFF", "ON", "DISABLED"]), Fixed("OFF");
    explicit_defaults_for_timestamp: Both, Switch, Fixed("ON");
    foreign_key_checks: Both, Switch, field!(foreign_key_checks);
    general_log: Global, Switch, Fixed("OFF");
    group_concat_max_len: Both, Integer(4, u64::MAX), field!(group_concat_max_len);
    gtid_executed: Global, Text,
        Asked { get: Binlog::executed_gtids, set: None };
    gtid_mode: Global, Choice(&["OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"]), Fixed("ON");
    gtid_next: Session, Text, Fixed("AUTOMATIC");
    gtid_purged: Global, Text,
        Asked { get: |binlog, _| binlog.purged_gtids(), set: Some(gtids::import) };
    have_query_cache: Global, Text, Constant("NO");
    hostname: Global, Text, Fact(|state| state.engine.hostname.as_str().into());
    identity: Session, COUNT, LastInsertId;
    information_schema_stats_expiry: Both, Integer(0, SECONDS_PER_YEAR), Hint("86400");
    init_connect: Global, Text, Fixed("");
    innodb_autoinc_lock_mode: Global, COUNT, Constant("2");
    innodb_deadlock_detect: Global, Switch, Fixed("ON");
    innodb_default_row_format: Global, Text, Fixed("dynamic");
    innodb_file_per_table: Global, Switch, Hint("ON");
    innodb_flush_log_at_trx_commit: Global, Integer(0, 2), Fixed("1");
    innodb_ft_enable_stopword: Both, Switch, Fixed("ON");
    innodb_ft_max_token_size: Global, COUNT, Constant("84");
    innodb_ft_min_token_size: Global, COUNT, Constant("3");
    innodb_lock_wait_timeout: Both, Integer(1, 1 << 30), field!(lock_timeout);
    innodb_read_only: Global, Switch, Constant("OFF");
    innodb_rollback_on_timeout: Global, Switch, Constant("OFF");
    innodb_stats_auto_recalc: Global, Switch, Hint("ON");
    innodb_stats_on_metadata: Global, Switch, Hint("OFF");
    innodb_strict_mode: Both, Switch, Hint("ON");
    insert_id: Session, COUNT, Fixed("0");
    interactive_timeout: Both, TIMEOUT, Hint("28800");
    join_buffer_size: Both, Integer(128, u64::MAX), Hint("262144");
    last_insert_id: Session, COUNT, LastInsertId;
    lc_messages: Both, Text, Fixed("en_US");
    lc_time_names: Both, Text, Fixed("en_US");
    license: Global, Text, Constant(env!("CARGO_PKG_LICENSE"));
    local_infile: Global, Switch, Fixed("ON");
    lock_wait_timeout: Both, TIMEOUT, field!(metadata_lock_timeout);
    log_bin: Global, Switch, Constant("ON");
    log_replica_updates: Global, Switch, Constant("ON");
    log_slave_updates: Global, Switch, Constant("ON");
    long_query_time: Both, Kind::Seconds, field!(slow_time);
    low_priority_updates: Both, Switch, Hint("OFF");
    lower_case_file_system: Global, Switch, Constant("OFF");
    lower_case_table_names: Global, COUNT, Constant("0");
    max_allowed_packet: Inherited, Integer(1024, 1 << 30), field!(max_allowed_packet);
    max_binlog_size: Global, Integer(4096, 1 << 30), field!(Durable, binlog_file_bytes);
    max_connections: Global, Integer(1, 100_000), field!(max_connections);
    max_error_count: Both, Integer(0, 65_535), Derived(|_| MAX_LISTED_WARNINGS.into());
    max_execution_time: Both, COUNT, field!(time_limit_milliseconds);
    max_heap_table_size: Both, Integer(16_384, u64::MAX), Hint("16777216");
    max_join_size: Both, Integer(1, u64::MAX), MAX_JOIN_SIZE;
    max_prepared_stmt_count: Global, COUNT, Derived(|_| MAX_PREPARED_STATEMENTS.into());
    max_seeks_for_key: Both, Integer(1, u64::MAX), Hint("18446744073709551615");
    max_sort_length: Both, Integer(4, 8 << 20), Hint("1024");
    max_user_connections: Inherited, SMALL_COUNT, Fixed("0");
    net_buffer_length: Inherited, Integer(1024, 1 << 20), Hint("16384");
    net_read_timeout: Both, TIMEOUT, Hint("30");
    net_write_timeout: Both, TIMEOUT, field!(write_timeout);
    ngram_token_size: Global, COUNT, Constant("2");
    optimizer_prune_level: Both, Integer(0, 1), Hint("1");
    optimizer_search_depth: Both, Integer(0, 62), Hint("62");
    optimizer_switch: Both, Text, Hint("default");
    performance_schema: Global, Switch, Constant("OFF");
    port: Global, COUNT, Fact(|state| u64::from(state.engine.address.port()).into());
    profiling: Both, Switch, Fixed("OFF");
    protocol_version: Global, COUNT, Constant("10");
    pseudo_thread_id: Session, COUNT, Derived(|state| u64::from(state.process.id).into());
    range_optimizer_max_mem_size: Both, COUNT, Hint("8388608");
    read_buffer_size: Both, Integer(8192, i32::MAX as u64), Hint("131072");
    read_only: Global, Switch, Fixed("OFF");
    read_rnd_buffer_size: Both, Integer(1, i32::MAX as u64), Hint("262144");
    require_secure_transport: Global, Switch, field!(requires_tls);
    secure_file_priv: Global, Text, Fact(|_| Value::Null);
    server_id: Global, COUNT, Fact(|state| u64::from(state.engine.binlog.source().server_id()).into());
    server_uuid: Global, Text, Fact(|state| state.engine.binlog.source().uuid.to_string().into());
    session_track_gtids: Both, Choice(&["OFF", "OWN_GTID", "ALL_GTIDS"]), Fixed("OFF");
    session_track_schema: Both, Switch, Hint("OFF");
    session_track_state_change: Both, Switch, Hint("OFF");
    session_track_system_variables: Both, Text, Hint("");
    sinter_batched_joins: Both, Switch, field!(batches_joins);
    sinter_binlog_space_limit: Global, Integer(4096, u64::MAX), field!(Durable, binlog_space_bytes);
    sinter_cleaner_cpu_percent: Global, Integer(0, 100), field!(Durable, cleaner_cpu_percent);
    sinter_idle_transaction_timeout: Both, TIMEOUT, field!(idle_transaction_timeout);
    sinter_index_followers: Global, Switch, field!(Durable, follows_indexes);
    sinter_job_cpu_percent: Global, Integer(1, 100), field!(Durable, job_cpu_percent);
    sinter_last_schema_change: Session, COUNT,
        Fact(|state| state.last_schema_change.map(|id| id.0).into());
    sinter_require_index: Both, Switch, field!(requires_index);
    sinter_schema_approval: Global, Switch, field!(Durable, schema_approval);
    sinter_undo_retention: Global, Integer(0, SECONDS_PER_YEAR), field!(Durable, undo_retention);
    sinter_work_memory: Both, Integer(16 << 10, u64::MAX), field!(work_memory_bytes);
    skip_name_resolve: Global, Switch, Constant("ON");
    skip_networking: Global, Switch, Constant("OFF");
    slow_query_log: Global, Switch, field!(logs_slow_statements);
    socket: Global, Text, Constant("");
    sort_buffer_size: Both, Integer(32_768, u64::MAX), Hint("262144");
    sql_auto_is_null: Both, Switch, Fixed("OFF");
    sql_big_selects: Both, Switch, field!(allows_big_selects);
    sql_buffer_result: Both, Switch, Hint("OFF");
    sql_generate_invisible_primary_key: Both, Switch, Fixed("OFF");
    sql_log_bin: Session, Switch, field!(logs_changes);
    sql_mode: Both, Kind::SqlMode, field!(sql_mode);
    sql_notes: Both, Switch, field!(records_notes);
    sql_quote_show_create: Both, Switch, Fixed("ON");
    sql_require_primary_key: Both, Switch, Fixed("OFF");
    sql_safe_updates: Both, Switch, field!(safe_updates);
    sql_select_limit: Both, COUNT, field!(select_limit);
    sql_warnings: Both, Switch, Fixed("OFF");
    super_read_only: Global, Switch, Fixed("OFF");
    sync_binlog: Global, SMALL_COUNT, Fixed("1");
    system_time_zone: Global, Text, Fact(|_| jiff::Zoned::now().strftime("%Z").to_string().into());
    terminology_use_previous: Both, Choice(&["NONE", "BEFORE_8_0_26", "BEFORE_8_2_0"]),
        Fixed("NONE");
    thread_handling: Global, Text, Constant("one-thread-per-connection");
    time_zone: Both, Kind::TimeZone, field!(time_zone);
    timestamp: Session, Kind::Timestamp, field!(timestamp);
    tmp_table_size: Both, Integer(1024, u64::MAX), Hint("16777216");
    transaction_isolation: Both, Choice(&ISOLATION_NAMES), field!(isolation);
    transaction_read_only: Both, Switch, field!(read_only);
    // Turning this off only allows a server to skip checks.
    unique_checks: Both, Switch, Hint("ON");
    version: Global, Text, Constant(VERSION);
    version_comment: Global, Text, Constant("Sinter");
    version_compile_machine: Global, Text, Constant(std::env::consts::ARCH);
    version_compile_os: Global, Text, Constant(std::env::consts::OS);
    wait_timeout: Both, TIMEOUT, field!(wait_timeout);
    warning_count: Session, COUNT, Fact(|state| state.previous.warning_count.into());
}

/// That of the current database, or else the server's.
pub fn database_collation(state: &State) -> Collation {
    let catalog = state.engine.store.catalog();
    let current = state.database.as_deref().and_then(|name| catalog.database(name));
    current.map_or(state.settings().server_collation, |database| database.collation)
}

#[cfg(test)]
mod tests {
    use sinter_types::Context;

    use super::*;

    #[test]
    fn names_are_in_order() {
        assert!(DEFINITIONS.is_sorted_by(|first, second| first.name < second.name));
    }

    #[test]
    fn each_variable_accepts_its_default() {
        for Definition { name, kind, storage, .. } in DEFINITIONS {
            let default = match storage {
                Setting { get, .. } if *kind != Kind::Timestamp => get(&Settings::default()),
                Durable { get, .. } => get(&Policy::default()),
                Hint(shown) | Fixed(shown) | Constant(shown) => kind.read(shown),
                _ => continue,
            };
            assert_eq!(kind.accept(name, &default, &Context::default()), Ok(default), "{name}");
        }
    }
}
