//! What the protocol and the engine tell each other while a client logs in.

use serde::{Deserialize, Serialize};

/// Who a client says it is, and how it wants its session set up.
#[derive(Clone, Debug, Default)]
pub struct Login {
    pub user: String,
    pub database: Option<String>,
    pub collation_id: u16,
    /// UPDATE counts the rows that it matched, not those that it changed.
    pub found_rows: bool,
    /// A space may follow a function's name.
    pub ignore_space: bool,
    pub tls: Option<TlsDetails>,
}

/// In OpenSSL's spelling, which MySQL's clients know.
#[derive(Clone, Copy, Debug)]
pub struct TlsDetails {
    pub version: &'static str,
    pub cipher: &'static str,
}

/// A way to store a password and to prove it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plugin {
    #[default]
    CachingSha2,
    Native,
}

impl Plugin {
    pub fn name(self) -> &'static str {
        match self {
            Self::CachingSha2 => "caching_sha2_password",
            Self::Native => "mysql_native_password",
        }
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        let is_named = |plugin: &Self| name.eq_ignore_ascii_case(plugin.name().as_bytes());
        [Self::CachingSha2, Self::Native].into_iter().find(is_named)
    }
}

/// What a client shows of its password. It has no `Debug`, so that it cannot be logged.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    NoPassword,
    /// A hash of the password and of the server's challenge.
    Scramble {
        plugin: Plugin,
        challenge: &'a [u8],
        response: &'a [u8],
    },
    Password(&'a [u8]),
}

/// The answer to a proof that is not refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Granted,
    /// Only the password itself can settle it.
    NeedsPassword,
}
