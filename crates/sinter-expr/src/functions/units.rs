//! Sizes and durations, written for people.

use sinter_types::{Result, Value};

use super::Takes::Double;
use super::{Call, Function, text};

/// Each unit, with how many of the one before it make it up.
const BYTES: &[(&str, f64)] = &[
    ("KiB", 1024.0),
    ("MiB", 1024.0),
    ("GiB", 1024.0),
    ("TiB", 1024.0),
    ("PiB", 1024.0),
    ("EiB", 1024.0),
];
const PICOSECONDS: &[(&str, f64)] =
    &[("ns", 1e3), ("us", 1e3), ("ms", 1e3), ("s", 1e3), ("min", 60.0), ("h", 60.0), ("d", 24.0)];
/// From here on, a number of the largest unit gets an exponent.
const LEAST_WITH_EXPONENT: f64 = 100_000.0;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("format_bytes", 1..=1, &[Double], text::<11>, |call| {
        scaled(call, "bytes", 4, BYTES)
    })
    .wide()
    .nullable(),
    Function::new("format_pico_time", 1..=1, &[Double], text::<11>, |call| {
        scaled(call, "ps", 3, PICOSECONDS)
    })
    .wide()
    .nullable(),
];

/// An amount below all `units` is a whole number of `smallest`, padded to `width`.
fn scaled(call: &Call, smallest: &str, width: usize, units: &[(&str, f64)]) -> Result<Value> {
    let amount = call.double(0)?;
    let sizes = units.iter().scan(1.0, |size, (name, factor)| {
        *size *= factor;
        Some((name, amount / *size))
    });
    Ok(Value::Text(match sizes.take_while(|(_, count)| count.abs() >= 1.0).last() {
        None => format!("{:width$} {smallest}", amount as i64),
        Some((name, count)) if count.abs() < LEAST_WITH_EXPONENT => format!("{count:.2} {name}"),
        Some((name, count)) => {
            let written = format!("{count:.2e}");
            let (digits, exponent) = written.split_once('e').unwrap_or_default();
            format!("{digits}e+{exponent:0>2} {name}")
        }
    }))
}
