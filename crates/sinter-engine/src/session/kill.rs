//! KILL, as a statement and as a command of the protocol.

use std::time::Duration;

use sinter_sql::ast;
use sinter_types::{DataType, Result, convert};

use super::Session;
use super::request::Request;
use crate::errors;
use crate::peers::Question;
use crate::process::Owner;

impl Session<'_> {
    /// Ends the connection with this id.
    pub fn kill(&mut self, id: u64) -> Result<()> {
        self.kill_on_any_node(id, false)
    }

    pub(super) fn kill_by_expression(
        &mut self,
        id: &ast::Expr,
        query_only: bool,
        request: &Request,
    ) -> Result<()> {
        let (value, data_type) = self.evaluate(id, request.parameters)?;
        let id = convert(&value, &data_type, &DataType::BIGINT_UNSIGNED, &self.state.context)?;
        let id = id.as_int().and_then(|id| u64::try_from(id).ok()).unwrap_or(0);
        self.kill_on_any_node(id, query_only)?;
        self.state.process.interrupt.check()
    }

    fn kill_on_any_node(&self, id: u64, query_only: bool) -> Result<()> {
        let (state, unknown) = (&self.state, || errors::unknown_thread(id));
        let (engine, interrupt) = (state.engine, &state.process.interrupt);
        let session = u32::try_from(id).map_err(|_| unknown())?;
        let owner: Owner =
            Question::Owner(session).find(engine, Duration::MAX, interrupt)?.ok_or_else(unknown)?;
        let catalog = engine.store.catalog();
        state.identity.rights(&catalog).require_to_kill(session, &owner, &catalog)?;
        Question::Kill { session, query_only }
            .find::<u32>(engine, Duration::MAX, interrupt)
            .map(drop)
    }
}
