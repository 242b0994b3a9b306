//! Why an import has stopped.

use std::fmt;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// It says where, why, and what would help.
#[derive(Debug)]
pub struct Failure(pub String);

impl Failure {
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// For an error of a library.
pub fn failure(cause: impl fmt::Display) -> Failure {
    Failure(cause.to_string())
}

impl From<sinter_types::Error> for Failure {
    fn from(error: sinter_types::Error) -> Self {
        Self(error.message().to_owned())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        failure(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

/// A message of the SQL layer, without the row of a statement that there never was.
pub fn reason(message: &str) -> String {
    message.strip_suffix(" at row 1").unwrap_or(message).to_owned()
}

/// A user's text, short and harmless to a terminal.
pub fn shown(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let escape =
        |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    let start: String = text.chars().take(MAX_CHARS).map(escape).collect();
    if text.chars().nth(MAX_CHARS).is_some() { start + "..." } else { start }
}
