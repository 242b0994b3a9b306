//! What a command prints: its lines, its log, and why it failed.

use std::error::Error;
use std::io::{self, Write};

use sinterdb::{LogFormat, ServerUrl};

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command failed, in one line.
#[derive(Clone)]
pub struct Failure(pub String);

impl<E: Error + 'static> From<E> for Failure {
    /// An SQL error's number means nothing on a command line.
    fn from(error: E) -> Self {
        let sql = (&error as &dyn Error).downcast_ref::<sinterdb::Error>();
        Self(sql.map_or_else(|| error.to_string(), |error| error.message().to_owned()))
    }
}

pub fn start_log(format: LogFormat) {
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

pub fn say(line: &str) -> Outcome {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// A message may quote a URL that was given in the wrong place. A server's address stays whole.
pub fn without_passwords(message: &str) -> String {
    let is_address =
        |word: &str| word.parse::<ServerUrl>().is_ok_and(|url| url.to_string() == word);
    let clean = |line: &str| {
        line.split(' ').find(|word| word.contains("://") && !is_address(word))?;
        let (before, rest) = line.split_once("://")?;
        let (_, after) = rest.rsplit_once('@')?;
        Some(format!("{before}://...@{after}"))
    };
    message.split_inclusive('\n').map(|line| clean(line).unwrap_or_else(|| line.into())).collect()
}
