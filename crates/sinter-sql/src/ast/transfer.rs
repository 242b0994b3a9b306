//! The statements that `sinter import` and `sinter backup` send.

/// Each is followed by `?`, for which the client binds its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransferStep {
    ImportDescribe,
    ImportBegin,
    ImportRows,
    ImportCommit,
    BackupBegin,
    BackupLog,
    BackupTable,
}
