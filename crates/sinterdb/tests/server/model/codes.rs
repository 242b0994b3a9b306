//! The errors that the model predicts. Where MySQL has several for one cause, any of them will do.

pub const DUPLICATE_COLUMN: &[u16] = &[1060];
pub const DUPLICATE_ENTRY: &[u16] = &[1062];
pub const DUPLICATE_INDEX: &[u16] = &[1061];
pub const CHECK_VIOLATED: &[u16] = &[3819];
pub const FOREIGN_KEY_BROKEN: &[u16] = &[1553, 1828, 1832, 3780];
pub const NO_DEFAULT: &[u16] = &[1364];
pub const NO_PARENT: &[u16] = &[1452];
pub const NOT_A_NUMBER: &[u16] = &[1366];
pub const NULL_IN_PRIMARY_KEY: &[u16] = &[1171];
pub const NULL_NOT_ALLOWED: &[u16] = &[1048, 1138, 1265];
pub const OUT_OF_RANGE: &[u16] = &[1264];
pub const TABLE_EXISTS: &[u16] = &[1050];
pub const TOO_LONG: &[u16] = &[1265, 1406];
pub const UNKNOWN_NAME: &[u16] = &[1054, 1146];

/// A later change stands in the way of an undo.
pub const CONFLICT: &[u16] = &[9021, 9022, 9025];
pub const NOT_RETAINED: &[u16] = &[9020];
pub const ROW_IN_THE_WAY: &[u16] = &[9024];
pub const WOULD_DISCARD: &[u16] = &[9023];

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// With one of these errors, and nothing changed.
    Refused(Vec<u16>),
    /// The outcome depends on something that is not promised, such as the order of rows. The
    /// statement is not sent.
    Unspecified,
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn refuse<T>(codes: &[u16]) -> Outcome<T> {
    Err(Failure::Refused(codes.to_vec()))
}

pub fn refuse_if_any(codes: &[u16]) -> Outcome {
    if codes.is_empty() { Ok(()) } else { refuse(codes) }
}
