//! A document to text, as MySQL prints it. `{:#}` gives JSON_PRETTY's layout, and `{:+}` adds
//! the [`marks`] that keep types.

use std::fmt::{self, Display, Formatter, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Json, marks};
use crate::format_double;

impl Display for Json {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Json {
    fn write(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        if f.sign_plus()
            && let Some(written) = marks::write(self, f)
        {
            return written;
        }
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(integer) | Self::Unsigned(integer) => {
                f.write_str(itoa::Buffer::new().format(*integer))
            }
            Self::Double(double) => write_double(f, *double),
            Self::Decimal(decimal) => write!(f, "{decimal}"),
            Self::String(text) => JsonQuoted(text).fmt(f),
            Self::Array(elements) => {
                write_list(f, ['[', ']'], depth, elements.iter().map(|element| (None, element)))
            }
            Self::Object(object) => {
                let members = object.iter().map(|(name, value)| (Some(name), value));
                write_list(f, ['{', '}'], depth, members)
            }
            Self::Date(date) => write!(f, "\"{date:#}\""),
            Self::DateTime(date_time) => write!(f, "\"{date_time:.6}\""),
            Self::Time(time) => write!(f, "\"{time:.6}\""),
            Self::Opaque { field_type, bytes } => {
                write!(f, "\"base64:type{field_type}:{}\"", base64_lines(bytes))
            }
        }
    }
}

/// Base64 as MySQL writes it, in lines of 76 characters.
pub fn base64_lines(bytes: &[u8]) -> String {
    let lines: Vec<_> = bytes.chunks(76 / 4 * 3).map(|line| BASE64_STANDARD.encode(line)).collect();
    lines.join("\n")
}

fn write_list<'a>(
    f: &mut Formatter<'_>,
    [open, close]: [char; 2],
    depth: usize,
    items: impl Iterator<Item = (Option<&'a str>, &'a Json)>,
) -> fmt::Result {
    let pretty = f.alternate();
    let mut empty = true;
    f.write_char(open)?;
    for (name, value) in items {
        if !empty {
            f.write_str(if pretty { "," } else { ", " })?;
        }
        if pretty {
            start_line(f, depth + 1)?;
        }
        if let Some(name) = name {
            write!(f, "{}: ", JsonQuoted(name))?;
        }
        value.write(f, depth + 1)?;
        empty = false;
    }
    if pretty && !empty {
        start_line(f, depth)?;
    }
    f.write_char(close)
}

fn start_line(f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
    write!(f, "\n{:1$}", "", depth * 2)
}

/// Always with a point or an exponent, so that it reads back as a double.
fn write_double(f: &mut Formatter<'_>, double: f64) -> fmt::Result {
    let text = format_double(double);
    write!(f, "{text}{}", if text.contains(['.', 'e']) { "" } else { ".0" })
}

/// Displays text as a JSON string.
pub struct JsonQuoted<'a>(pub &'a str);

impl Display for JsonQuoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut rest = self.0;
        while let Some(plain) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))
        {
            f.write_str(&rest[..plain])?;
            match rest.as_bytes()[plain] {
                0x08 => f.write_str("\\b"),
                0x0C => f.write_str("\\f"),
                b'\n' => f.write_str("\\n"),
                b'\r' => f.write_str("\\r"),
                b'\t' => f.write_str("\\t"),
                control @ ..b' ' => write!(f, "\\u{control:04x}"),
                mark => write!(f, "\\{}", char::from(mark)),
            }?;
            rest = &rest[plain + 1..];
        }
        f.write_str(rest)?;
        f.write_char('"')
    }
}
