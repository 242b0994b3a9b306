//! The protocol's bit sets, with the members that Sinter uses.

use bitflags::bitflags;
use sinter_types::Status;

bitflags! {
    /// The server offers all of these. A connection has those that its client names too.
    #[derive(Clone, Copy, Debug)]
    pub struct Capabilities: u32 {
        const LONG_PASSWORD = 1;
        const FOUND_ROWS = 1 << 1;
        const LONG_FLAG = 1 << 2;
        const CONNECT_WITH_DB = 1 << 3;
        const LOCAL_FILES = 1 << 7;
        const IGNORE_SPACE = 1 << 8;
        const PROTOCOL_41 = 1 << 9;
        const TLS = 1 << 11;
        const TRANSACTIONS = 1 << 13;
        const SECURE_CONNECTION = 1 << 15;
        const MULTI_STATEMENTS = 1 << 16;
        const MULTI_RESULTS = 1 << 17;
        const PS_MULTI_RESULTS = 1 << 18;
        const PLUGIN_AUTH = 1 << 19;
        const CONNECT_ATTRIBUTES = 1 << 20;
        const LONG_AUTH_RESPONSE = 1 << 21;
        const DEPRECATE_EOF = 1 << 24;
    }

    #[derive(Clone, Copy, Debug)]
    pub struct StatusFlags: u16 {
        const IN_TRANSACTION = 1;
        const AUTOCOMMIT = 1 << 1;
        const MORE_RESULTS = 1 << 3;
        const NO_BACKSLASH_ESCAPES = 1 << 9;
        const IN_READ_ONLY_TRANSACTION = 1 << 13;
    }

    #[derive(Clone, Copy, Debug)]
    pub struct ColumnFlags: u16 {
        const NOT_NULL = 1;
        const PRIMARY_KEY = 1 << 1;
        const UNIQUE_KEY = 1 << 2;
        const MULTIPLE_KEY = 1 << 3;
        const BLOB = 1 << 4;
        const UNSIGNED = 1 << 5;
        const ZEROFILL = 1 << 6;
        const BINARY = 1 << 7;
        const ENUM = 1 << 8;
        const AUTO_INCREMENT = 1 << 9;
        const TIMESTAMP = 1 << 10;
        const SET = 1 << 11;
        const NO_DEFAULT = 1 << 12;
        const ON_UPDATE_NOW = 1 << 13;
        const PART_OF_KEY = 1 << 14;
    }
}

impl From<Status> for StatusFlags {
    fn from(status: Status) -> Self {
        let mut flags = Self::empty();
        flags.set(Self::IN_TRANSACTION, status.in_transaction);
        flags.set(Self::AUTOCOMMIT, status.autocommit);
        flags.set(Self::MORE_RESULTS, status.more_results);
        flags.set(Self::NO_BACKSLASH_ESCAPES, status.no_backslash_escapes);
        flags.set(
            Self::IN_READ_ONLY_TRANSACTION,
            status.in_transaction && status.read_only_transaction,
        );
        flags
    }
}
