//! What a server must be set to.

use super::connection::{Connection, Outcome, REQUEST_BYTES};
use super::pool;
use crate::backend::ServerUrl;
use crate::errors::unsafe_setting;

enum Need {
    OneOf(&'static [&'static str]),
    NoneOf(&'static [&'static str]),
    AtLeast(usize),
}

/// A setting that the server does not have needs nothing.
const NEEDS: &[(&str, Need)] = &[
    // MariaDB's 3 syncs more often than 1.
    ("innodb_flush_log_at_trx_commit", Need::OneOf(&["1", "3"])),
    ("innodb_flush_method", Need::NoneOf(&["nosync", "littlesync"])),
    ("innodb_doublewrite", Need::NoneOf(&["OFF", "DETECT_ONLY"])),
    // Without it, InnoDB shows a commit to readers before it has synced it. A node could then
    // settle intents by an outcome that a power cut takes back.
    ("log_bin", Need::OneOf(&["ON"])),
    ("sync_binlog", Need::OneOf(&["1"])),
    ("binlog_format", Need::NoneOf(&["STATEMENT"])),
    ("read_only", Need::OneOf(&["OFF"])),
    ("innodb_page_size", Need::AtLeast(16 << 10)),
    ("max_allowed_packet", Need::AtLeast(4 * REQUEST_BYTES)),
    ("max_connections", Need::AtLeast(2 * pool::CAPACITY)),
];

pub fn check(connection: &mut Connection, url: &ServerUrl) -> Outcome<()> {
    let names: Vec<_> = NEEDS.iter().map(|(name, _)| format!("'{name}'")).collect();
    let show = format!("SHOW GLOBAL VARIABLES WHERE Variable_name IN ({})", names.join(","));
    let values = connection.select::<(String, String)>(&show)?;
    for (name, need) in NEEDS {
        if let Some((_, value)) = values.iter().find(|(found, _)| found == name)
            && !need.is_met_by(value)
        {
            return Err(unsafe_setting(url, name, value, need.describe()).into());
        }
    }
    Ok(())
}

impl Need {
    fn is_met_by(&self, value: &str) -> bool {
        match self {
            Self::OneOf(values) => values.contains(&value),
            Self::NoneOf(values) => !values.contains(&value),
            Self::AtLeast(least) => value.parse().is_ok_and(|value: usize| value >= *least),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::OneOf(values) => values.join(" or "),
            Self::NoneOf(values) => format!("other than {}", values.join(" or ")),
            Self::AtLeast(least) => format!("at least {least}"),
        }
    }
}
