//! Every limit that a user can meet. Each is MySQL's unless its comment says otherwise.

/// Digits of a DECIMAL column.
pub const MAX_DECIMAL_PRECISION: u8 = 65;
/// Digits after the point of a DECIMAL, FLOAT or DOUBLE column.
pub const MAX_DECIMAL_SCALE: u8 = 30;
/// Digits of a fraction of a second.
pub const MAX_TIME_PRECISION: u8 = 6;
/// Conditions that SHOW WARNINGS lists for one statement. The rest are only counted.
pub const MAX_LISTED_WARNINGS: usize = 1024;
/// Bytes of a packet or a computed string, until `max_allowed_packet` is set.
pub const DEFAULT_MAX_ALLOWED_PACKET: usize = 64 << 20;
/// Arrays and objects that may enclose one another in a JSON document.
pub const MAX_JSON_DEPTH: usize = 100;
