//! The values of system variables. Those that the server acts on have the types that it uses.

use std::collections::BTreeMap;
use std::time::Duration;

use sinter_sql::ast::IsolationLevel;
use sinter_types::limits::{
    DEFAULT_IDLE_TRANSACTION_TIMEOUT, DEFAULT_MAX_ALLOWED_PACKET, DEFAULT_MAX_CONNECTIONS,
};
use sinter_types::{Charset, Collation, DateTime, SqlMode, TimeZone, Value};

pub const SECONDS_PER_YEAR: u64 = 365 * 24 * 60 * 60;

/// One set of values: a session's, or the server's.
#[derive(Clone, Default)]
pub struct Variables {
    pub settings: Settings,
    /// The hints that have been set.
    pub hints: BTreeMap<&'static str, Value>,
    /// Changes when a SET may have changed how a statement binds.
    pub generation: u64,
}

#[derive(Clone)]
pub struct Settings {
    pub autocommit: bool,
    pub sql_mode: SqlMode,
    pub time_zone: TimeZone,
    /// The time, in UTC, at which `SET timestamp` has stopped the clock.
    pub timestamp: Option<DateTime>,
    pub client_charset: Charset,
    pub connection_collation: Collation,
    /// `None` sends text in the character set of its column.
    pub result_collation: Option<Collation>,
    pub server_collation: Collation,
    pub isolation: IsolationLevel,
    pub read_only: bool,
    /// How long a statement waits for a row.
    pub lock_timeout: Duration,
    /// How long a schema change waits for a table.
    pub metadata_lock_timeout: Duration,
    pub wait_timeout: Duration,
    pub idle_transaction_timeout: Duration,
    /// How long a reply waits for a client that does not read.
    pub write_timeout: Duration,
    pub max_allowed_packet: usize,
    pub auto_increment_increment: u64,
    pub auto_increment_offset: u64,
    pub select_limit: u64,
    /// How long a SELECT may run; 0 is no limit.
    pub time_limit_milliseconds: u64,
    pub safe_updates: bool,
    /// Unless this is set, a SELECT may be expected to read `max_join_size` rows at most.
    pub allows_big_selects: bool,
    pub max_join_size: u64,
    pub div_precision_increment: u8,
    pub group_concat_max_len: usize,
    pub cte_max_recursion_depth: u64,
    pub foreign_key_checks: bool,
    pub records_notes: bool,
    /// Its changes go into the binary log.
    pub logs_changes: bool,
    pub batches_joins: bool,
    /// A filter that no index serves is refused.
    pub requires_index: bool,
    /// What one sort, grouping or hash join may hold before it spills.
    pub work_memory_bytes: usize,
    pub max_connections: usize,
    pub requires_tls: bool,
    pub logs_slow_statements: bool,
    pub slow_time: Seconds,
}

/// A time that SQL sees with its fraction.
#[derive(Clone, Copy)]
pub struct Seconds(pub Duration);

impl Default for Settings {
    fn default() -> Self {
        Self {
            autocommit: true,
            sql_mode: SqlMode::default(),
            time_zone: TimeZone::default(),
            timestamp: None,
            client_charset: Charset::Utf8mb4,
            connection_collation: Collation::default(),
            result_collation: Some(Collation::default()),
            server_collation: Collation::default(),
            isolation: IsolationLevel::RepeatableRead,
            read_only: false,
            lock_timeout: Duration::from_secs(50),
            metadata_lock_timeout: Duration::from_secs(SECONDS_PER_YEAR),
            wait_timeout: Duration::from_secs(8 * 60 * 60),
            idle_transaction_timeout: DEFAULT_IDLE_TRANSACTION_TIMEOUT,
            write_timeout: Duration::from_secs(60),
            max_allowed_packet: DEFAULT_MAX_ALLOWED_PACKET,
            auto_increment_increment: 1,
            auto_increment_offset: 1,
            select_limit: u64::MAX,
            time_limit_milliseconds: 0,
            safe_updates: false,
            allows_big_selects: true,
            max_join_size: u64::MAX,
            div_precision_increment: 4,
            group_concat_max_len: 1024,
            cte_max_recursion_depth: 1000,
            foreign_key_checks: true,
            records_notes: true,
            logs_changes: true,
            batches_joins: false,
            requires_index: false,
            work_memory_bytes: 64 << 20,
            max_connections: DEFAULT_MAX_CONNECTIONS,
            requires_tls: false,
            logs_slow_statements: true,
            slow_time: Seconds(Duration::from_secs(1)),
        }
    }
}

impl Settings {
    /// The client sends and receives `charset`, and its literals have `collation`.
    pub fn speak(&mut self, charset: Charset, collation: Collation) {
        self.client_charset = charset;
        let is_of_charset = collation.charset() == charset;
        self.result_collation =
            Some(if is_of_charset { collation } else { charset.default_collation() });
        self.connection_collation = collation;
    }
}
