//! LOAD DATA LOCAL INFILE: a client's text file as lines and fields.

pub mod errors;
mod lines;

pub use self::lines::{Lines, NextPart, check_format};
