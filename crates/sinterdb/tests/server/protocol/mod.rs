//! The MySQL protocol. Well-formed input gets MySQL 8.4's answer, unless a comment says otherwise.

mod commands;
mod hostile;
mod large;
mod login;
mod metadata;
mod prepared;

pub use self::prepared::Statement;

const PING: &[u8] = b"\x0e";

const IN_TRANSACTION: u16 = 1;
const AUTOCOMMIT: u16 = 1 << 1;
const MORE_RESULTS: u16 = 1 << 3;
