//! The plan that a prepared statement keeps from one run to the next.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sinter_types::DataType;

use crate::program::Program;
use crate::state::State;

/// A run that reads more rows than this costs far more than planning it does.
const CHEAP_RUN_ROWS: u64 = 1000;

/// The versions of the catalog and of the session's settings.
type Versions = (u64, u64);

#[derive(Default)]
pub struct PlanCache {
    kept: RefCell<Option<Kept>>,
    /// A plan chosen by estimates has had a costly run. From then on each run gets the plan that
    /// suits its own parameters.
    is_given_up: Cell<bool>,
}

struct Kept {
    program: Rc<Program>,
    versions: Versions,
    parameter_types: Vec<DataType>,
}

impl PlanCache {
    pub fn get(&self, versions: Versions, parameter_types: &[DataType]) -> Option<Rc<Program>> {
        let kept = self.kept.borrow();
        let fits =
            |kept: &&Kept| kept.versions == versions && kept.parameter_types == parameter_types;
        kept.as_ref().filter(fits).map(|kept| Rc::clone(&kept.program))
    }

    pub fn put(
        &self,
        versions: Versions,
        parameter_types: &[DataType],
        program: &Rc<Program>,
        session: &State,
    ) {
        // What binding warned of, it must warn of on every run.
        let is_worth_keeping = program.is_reusable
            && session.context.warnings.count() == 0
            && !(program.rests_on_estimates && self.is_given_up.get());
        self.kept.replace(is_worth_keeping.then(|| Kept {
            program: Rc::clone(program),
            versions,
            parameter_types: parameter_types.to_vec(),
        }));
    }

    pub fn review(&self, rows_examined: u64) {
        let is_doubtful = |kept: &mut Kept| kept.program.rests_on_estimates;
        if rows_examined > CHEAP_RUN_ROWS && self.kept.borrow_mut().take_if(is_doubtful).is_some() {
            self.is_given_up.set(true);
        }
    }

    pub fn forget(&self) {
        self.kept.take();
    }
}
