//! The error that clients see: MySQL's code, SQLSTATE and wording.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A condition to report to a client, as an error or as a warning.
///
/// Boxed, so that a `Result` costs the successful path one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Condition>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Condition {
    code: u16,
    sql_state: &'static str,
    message: String,
    row: Option<String>,
}

impl Error {
    /// MySQL's limit, which keeps a huge value out of the message that quotes it.
    const MAX_MESSAGE_BYTES: usize = 511;

    /// Prefer a constructor declared with [`mysql_errors!`](crate::mysql_errors).
    #[cold]
    pub fn new(code: u16, sql_state: &'static str, mut message: String) -> Self {
        message.truncate(message.floor_char_boundary(Self::MAX_MESSAGE_BYTES));
        Self(Box::new(Condition { code, sql_state, message, row: None }))
    }

    /// Names the stored row that caused it, apart from the message.
    #[cold]
    pub fn about_row(mut self, row: String) -> Self {
        self.0.row = Some(row);
        self
    }

    pub fn row(&self) -> Option<&str> {
        self.0.row.as_deref()
    }

    pub fn message_with_row(&self) -> String {
        let message = self.message();
        self.row().map_or_else(|| message.to_owned(), |row| format!("{message} (in {row})"))
    }

    pub fn code(&self) -> u16 {
        self.0.code
    }

    pub fn sql_state(&self) -> &'static str {
        self.0.sql_state
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ERROR {} ({}): {}", self.code(), self.sql_state(), self.message())
    }
}

impl std::error::Error for Error {}

/// Declares error constructors, one a line: `name(arguments) = code "SQLSTATE" "wording";`.
///
/// `name(arguments) as CONSTANT = ...` also names the code, for callers that branch on it.
#[macro_export]
macro_rules! mysql_errors {
    ($(
        $(#[$attribute:meta])*
        $name:ident($($argument:ident),*) $(as $constant:ident)?
            = $code:literal $sql_state:literal $wording:literal;
    )*) => {$(
        $(pub const $constant: u16 = $code;)?

        $(#[$attribute])*
        #[cold]
        pub fn $name($($argument: impl ::std::fmt::Display),*) -> $crate::Error {
            $crate::Error::new($code, $sql_state, format!($wording))
        }
    )*};
}
