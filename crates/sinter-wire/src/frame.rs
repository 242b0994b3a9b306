//! How packets are framed, in both directions.
//!
//! A packet travels as *frames*: a three-byte length, a sequence number, and that many bytes. A
//! frame of the greatest length is continued by the next. The numbers run on through both sides'
//! frames and start again at 0 with each command.

pub const HEADER_BYTES: usize = 4;
pub const MAX_FRAME_BYTES: usize = 0xFF_FFFF;
/// A buffer that has grown past this is given back before the connection waits again.
pub const MAX_IDLE_BUFFER_BYTES: usize = 256 << 10;
