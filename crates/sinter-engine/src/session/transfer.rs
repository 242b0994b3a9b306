//! The steps of an import or a backup, as statements.

use serde::Serialize;
use sinter_sql::ast::TransferStep;
use sinter_store::format::json;
use sinter_store::transfer::{ImportPlan, Receipt};
use sinter_types::errors::wrong_arguments;
use sinter_types::{Charset, DataType, Outcome, Result, Value};

use super::request::Request;
use super::{Reply, Session};
use crate::ddl::Change;
use crate::report::Report;
use crate::transfer::{self, Backup, Import, Transfer, errors};
use crate::underway::Underway;

/// An answer is cut into rows of this size.
const PIECE_BYTES: usize = 256 << 10;

impl<'e> Session<'e> {
    pub(super) fn transfer(
        &mut self,
        step: TransferStep,
        request: &Request,
        reply: &mut Reply,
    ) -> Result<Outcome> {
        let argument = request.parameters.values.first().and_then(Value::as_bytes);
        let argument = argument.ok_or_else(|| wrong_arguments("IMPORT or BACKUP"))?;
        let mut report = Report::new([("answer", DataType::varbinary(u32::MAX))], Vec::new());
        let (heading, mut piece) = (self.heading(), Vec::new());
        self.take_step(step, argument, request, &mut |bytes| {
            for bytes in bytes.chunks(PIECE_BYTES) {
                piece.extend_from_slice(bytes);
                if piece.len() >= PIECE_BYTES {
                    let row = [Value::Bytes(std::mem::take(&mut piece))];
                    reply.row(&report.columns, &heading, &row)?;
                }
            }
            Ok(())
        })?;
        report.rows.push(vec![Value::Bytes(piece)]);
        reply.report(&report, &heading)
    }

    fn take_step(
        &mut self,
        step: TransferStep,
        argument: &[u8],
        request: &Request,
        send: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let what = "argument of IMPORT or BACKUP";
        match (step, self.transfer.take()) {
            (TransferStep::ImportDescribe, None) => {
                answer(&transfer::describe(&json::read(what, argument)?, &self.state)?, send)
            }
            (TransferStep::ImportBegin, None) => {
                let plan = json::read(what, argument)?;
                self.commit_before_change()?;
                self.permit_import(&plan)?;
                self.transfer = Some(Transfer::Import(Import::begin(plan, &self.state)?.into()));
                answer(&Receipt::default(), send)
            }
            (TransferStep::ImportRows, Some(Transfer::Import(mut import))) => {
                self.resume_import(&import)?;
                let receipt = import.add(argument, &self.state)?;
                self.transfer = (!import.is_ended_by(&receipt)).then_some(Transfer::Import(import));
                answer(&receipt, send)
            }
            (TransferStep::ImportCommit, Some(Transfer::Import(mut import))) => {
                answer(&self.commit_import(&mut import, request)?, send)
            }
            (TransferStep::BackupBegin, None) => {
                self.transaction.commit()?;
                let (backup, snapshot) = Backup::begin(&self.state)?;
                self.transfer = Some(Transfer::Backup(backup));
                answer(&snapshot, send)
            }
            (TransferStep::BackupTable, Some(Transfer::Backup(backup))) => {
                backup.send_table(json::read(what, argument)?, &self.state, send)?;
                self.transfer = Some(Transfer::Backup(backup));
                Ok(())
            }
            (TransferStep::BackupLog, Some(Transfer::Backup(backup))) => {
                backup.send_log(json::read(what, argument)?, &self.state, send)?;
                self.transfer = Some(Transfer::Backup(backup));
                Ok(())
            }
            _ => Err(errors::not_begun()),
        }
    }

    fn permit_import(&self, plan: &ImportPlan) -> Result<()> {
        transfer::needs(plan, &self.state)?;
        if plan.replaces && self.needs_approval() { Err(errors::needs_approval()) } else { Ok(()) }
    }

    /// No value is made to fit, whatever the session's mode.
    fn resume_import(&mut self, import: &Import) -> Result<()> {
        (self.state.context.strict, self.state.context.now) = (true, import.began);
        self.permit_import(&import.target.plan)
    }

    fn commit_import(&mut self, import: &mut Import, request: &Request) -> Result<Receipt> {
        self.resume_import(import)?;
        let mut receipt = import.commit(&self.state)?;
        let Some(table) = import.replaced.as_ref().filter(|_| !import.is_ended_by(&receipt)) else {
            return Ok(receipt);
        };
        self.state.refresh_context();
        let sql = format!("sinter import --replace --into {}.{}", table.database, table.name);
        let needs = transfer::needs(&import.target.plan, &self.state)?;
        // As with a query, its rows are beyond what a follower could make of its text.
        let (underway, sql) = (Underway::new(needs, true, Charset::Utf8mb4), sql.as_bytes());
        self.recording(underway, &Request::new(request.statement, sql), |session| {
            import.swap(&Change { state: &session.state, sql }).map(|()| Outcome::default())
        })?;
        receipt.schema_change = self.state.last_schema_change.map(|id| id.0);
        Ok(receipt)
    }
}

fn answer(value: &impl Serialize, send: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    send(json::write(value)?.as_bytes())
}
