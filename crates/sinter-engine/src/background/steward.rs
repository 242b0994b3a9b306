//! Taking over what sessions have left in the catalog: after a stop, a crash or an expulsion, or
//! because the store failed them. Every node looks, and the first edit to get in counts.

use std::thread::{self, Scope};
use std::time::Duration;

use sinter_types::{Result, clock};

use crate::peers::Whereabouts;
use crate::{Engine, ddl};

const TICK: Duration = Duration::from_millis(500);

pub struct Steward<'s, 'e> {
    engine: &'s Engine,
    scope: &'s Scope<'s, 'e>,
    /// A version of the catalog in which nothing belongs to a session.
    settled_version: Option<u64>,
}

impl<'s, 'e> Steward<'s, 'e> {
    /// Returns once the jobs that nobody runs have claimed their tables.
    pub fn start(engine: &'s Engine, scope: &'s Scope<'s, 'e>) -> Result<()> {
        let resumed = ddl::resume_jobs(engine, scope);
        let steward = Self { engine, scope, settled_version: None };
        let thread = thread::Builder::new().name("steward".to_owned());
        clock::spawn(thread, scope, move || steward.run())?;
        resumed
    }

    fn run(mut self) {
        self.engine.attendants.enlist();
        let mut is_failing = false;
        while !self.engine.attendants.is_stopping() {
            let outcome = self.take_turn();
            if let (Err(error), false) = (&outcome, is_failing) {
                tracing::warn!("cannot take over unfinished work: {error}");
            }
            is_failing = outcome.is_err();
            clock::park(TICK);
        }
    }

    fn take_turn(&mut self) -> Result<()> {
        let catalog = self.engine.store.catalog();
        if self.settled_version == Some(catalog.version()) {
            return Ok(());
        }
        let is_settled = catalog.private_tables().next().is_none()
            && catalog.begun_changes().next().is_none()
            && catalog.jobs().next().is_none()
            && catalog.returning_tables().next().is_none();
        if is_settled {
            self.settled_version = Some(catalog.version());
            return Ok(());
        }
        clear_leftovers(self.engine)?;
        ddl::resume_jobs(self.engine, self.scope)
    }
}

/// Ends, or makes ready to be resumed, all that belongs to sessions that are gone.
pub fn clear_leftovers(engine: &Engine) -> Result<()> {
    engine.store.amend_catalog(&mut |edit| {
        let whereabouts = Whereabouts::new(engine);
        ddl::drop_abandoned(edit, &whereabouts)?;
        ddl::release_jobs(edit, &whereabouts)?;
        ddl::history::end_abandoned(edit, &whereabouts)?;
        ddl::send_back_abandoned(edit);
        Ok(())
    })
}
