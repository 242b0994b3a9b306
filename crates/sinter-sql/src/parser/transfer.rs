//! The steps of an import and of a backup.

use sinter_types::Result;

use super::Parser;
use crate::ast::{Statement, TransferStep};

impl Parser<'_> {
    /// What follows IMPORT.
    pub(super) fn import(&mut self) -> Result<Statement> {
        self.refuse(&["TABLE"], "IMPORT TABLE")?;
        self.transfer(&[
            ("DESCRIBE", TransferStep::ImportDescribe),
            ("BEGIN", TransferStep::ImportBegin),
            ("ROWS", TransferStep::ImportRows),
            ("COMMIT", TransferStep::ImportCommit),
        ])
    }

    /// What follows BACKUP.
    pub(super) fn backup(&mut self) -> Result<Statement> {
        self.transfer(&[
            ("BEGIN", TransferStep::BackupBegin),
            ("LOG", TransferStep::BackupLog),
            ("TABLE", TransferStep::BackupTable),
        ])
    }

    fn transfer(&mut self, steps: &[(&str, TransferStep)]) -> Result<Statement> {
        let step = self.choice(steps)?;
        if !self.at("?") {
            return Err(self.unexpected());
        }
        self.expr().map(|_| Statement::Transfer(step))
    }
}
