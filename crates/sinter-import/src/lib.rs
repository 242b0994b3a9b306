//! Files in: Parquet, ORC, CSV, JSON Lines and Hive's text, as rows for a server.
//!
//! `source` lists the files, and `read` cuts each into chunks of records. A `pass` gives the chunks to
//! all cores, where `formula` adds the fields of `--map`. Each pass has its own use for them:
//!
//! - `survey` learns how numbers and dates are spelled, and `create` makes a table of that.
//! - `encode` turns them into sorted batches of typed rows (`convert`), which `load` sends.
//! - `rejects` writes the refused ones to a file, and `preview` shows the first.

mod cell;
mod convert;
mod create;
mod encode;
mod failure;
mod formula;
mod load;
mod names;
mod options;
mod pass;
mod prepare;
mod preview;
mod profile;
mod read;
mod rejects;
mod source;
mod spelling;
mod survey;
mod target;

pub use failure::Failure;
pub use load::{Summary, import};
pub use options::{DateOrder, DecimalMark, Format, Options, Part};
pub use pass::Observer;
pub use preview::preview;
