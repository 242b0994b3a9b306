//! The bytes on disk. Changing any of them needs a new format version.

pub mod catalog;
pub mod entry;
pub mod json;
pub mod keys;
pub mod log;
pub mod retained;
pub mod row;
pub mod sequel;
pub mod varint;
