//! Names and strings as SQL text.

use std::fmt::{self, Display, Formatter, Write};

/// A name in backticks.
pub fn quote_identifier(name: &str) -> impl Display {
    Quoted { text: name, quote: '`' }
}

/// A string literal.
pub fn quote_string(text: &str) -> impl Display {
    Quoted { text, quote: '\'' }
}

struct Quoted<'a> {
    text: &'a str,
    quote: char,
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let has_escapes = self.quote == '\'';
        f.write_char(self.quote)?;
        for character in self.text.chars() {
            match character {
                _ if character == self.quote => write!(f, "{character}{character}"),
                '\\' if has_escapes => f.write_str("\\\\"),
                '\0' if has_escapes => f.write_str("\\0"),
                '\n' if has_escapes => f.write_str("\\n"),
                '\r' if has_escapes => f.write_str("\\r"),
                _ => f.write_char(character),
            }?;
        }
        f.write_char(self.quote)
    }
}
