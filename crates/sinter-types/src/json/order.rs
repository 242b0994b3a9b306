//! MySQL's order of documents: first by kind, then by content. Keys are frozen, and keep it.

use std::cmp::Ordering;

use super::Json;
use crate::collation::write_bytes_key;

/// Lower than every rank, so that an array sorts before those that extend it.
const END_OF_ARRAY: u8 = 5;

impl Json {
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            _ if self.rank() != other.rank() => self.rank().cmp(&other.rank()),
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            (Self::Double(left), Self::Double(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            _ => self.key().cmp(&other.key()),
        }
    }

    fn rank(&self) -> u8 {
        END_OF_ARRAY
            + match self {
                Self::Null => 1,
                Self::Int(_) | Self::Unsigned(_) | Self::Double(_) | Self::Decimal(_) => 2,
                Self::String(_) => 3,
                Self::Object(_) => 4,
                Self::Array(_) => 5,
                Self::Bool(_) => 6,
                Self::Date(_) => 7,
                Self::Time(_) => 8,
                Self::DateTime(_) => 9,
                Self::Opaque { .. } => 10,
            }
    }

    fn key(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_key(&mut bytes);
        bytes
    }

    /// Appends bytes that order, and are equal, exactly as [`compare`](Self::compare) says.
    pub fn write_key(&self, out: &mut Vec<u8>) {
        out.push(self.rank());
        match self {
            Self::Null => {}
            Self::Bool(truth) => out.push(u8::from(*truth)),
            Self::Int(integer) | Self::Unsigned(integer) => write_number(&integer.to_string(), out),
            Self::Double(double) => write_number(&double.to_string(), out),
            Self::Decimal(decimal) => write_number(&decimal.to_string(), out),
            Self::String(text) => write_bytes_key(text.as_bytes(), out),
            Self::Array(elements) => {
                elements.iter().for_each(|element| element.write_key(out));
                out.push(END_OF_ARRAY);
            }
            Self::Object(object) => {
                out.extend((object.len() as u32).to_be_bytes());
                for (name, value) in object.iter() {
                    write_bytes_key(name.as_bytes(), out);
                    value.write_key(out);
                }
            }
            Self::Date(moment) | Self::DateTime(moment) => {
                out.extend(moment.date_number().to_be_bytes());
                out.extend(moment.time().total_microseconds().to_be_bytes());
            }
            Self::Time(time) => out.extend((time.total_microseconds() ^ i64::MIN).to_be_bytes()),
            Self::Opaque { field_type, bytes } => {
                out.push(*field_type);
                write_bytes_key(bytes, out);
            }
        }
    }
}

/// Writes the sign, the place of the first significant digit, and the digits of `[-]d[.d]`.
/// Against an exact number MySQL takes a double for its shortest decimal form, so all kinds of
/// number meet here without loss.
fn write_number(number: &str, out: &mut Vec<u8>) {
    let magnitude = number.trim_start_matches('-');
    let integer_digits = magnitude.find('.').unwrap_or(magnitude.len());
    let digits = magnitude.replace('.', "");
    let Some(leading_zeros) = digits.find(|digit| digit != '0') else { return out.push(b'0') };

    let negative = number.starts_with('-');
    out.push(if negative { b'-' } else { b'>' });
    let place = (0x4040 + integer_digits - leading_zeros) as u16;
    let bytes =
        place.to_be_bytes().into_iter().chain(digits.trim_matches('0').bytes()).chain(*b".");
    out.extend(bytes.map(|byte| if negative { !byte } else { byte }));
}
