//! The bytes on disk. Changing any of them needs a new format version.

pub(crate) mod entry;
pub(crate) mod keys;
pub(crate) mod log;
pub(crate) mod retained;
pub(crate) mod row;
pub(crate) mod varint;
