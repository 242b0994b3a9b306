//! Errors that a scan raises.

sinter_types::mysql_errors! {
    /// The horizon has passed the base of a statement or a snapshot.
    read_too_old() as READ_TOO_OLD = 9120 "72000"
        "Snapshot too old: the row versions that it needs have been cleaned up; try restarting transaction";
}
