//! Runs planned queries.
//!
//! Rows are pushed. An operator fills its slots of the frame and calls the operator above it, so a
//! row goes from the store to the client without being kept, and a full LIMIT stops the scan.
//! Operators that must keep rows spill to disk past the session's `sinter_work_memory`, or sooner if
//! other statements hold the memory that they all share.

mod aggregation;
mod count;
mod distinct;
mod fed;
mod group;
mod hash_table;
mod join;
mod parallel;
mod partial;
mod profile;
mod read;
mod record;
mod recursion;
mod relevance;
mod rollup;
mod run;
mod sort;
mod subquery;
mod window;

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use sinter_catalog::{IndexId, Table};
use sinter_expr::{Env, Host, NamedLocks, Sequences, SessionFact, TextSearch};
use sinter_store::errors::storage;
use sinter_store::{Allowance, Lock, Sorted, Sorter, Transaction};
use sinter_types::{DataType, Interrupt, Result, Row, Value};

use self::hash_table::HashTable;
pub use self::profile::{Measure, Profile};
use self::run::Runner;
use crate::fed::Reading;
use crate::logical::Subquery;
use crate::plan::Query;
use crate::stack::check_stack;
use crate::state::State;

/// A consumer's answer to a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    More,
    Enough,
}

/// Takes a frame, or a row of a result.
pub type Emit<'a> = dyn FnMut(&mut [Value]) -> Result<Flow> + 'a;

/// One run of one statement.
pub struct Execution<'a> {
    pub session: &'a State<'a>,
    parameters: &'a [Value],
    subqueries: &'a [Subquery<Query>],
    searched_tables: &'a [Arc<Table>],
    /// The lock of reads that name none.
    default_lock: Option<Lock>,
    pub rows_examined: Cell<u64>,
    /// Under SQL_CALC_FOUND_ROWS: the rows that there were before the limit.
    pub rows_found: Cell<Option<u64>>,
    /// Set by EXPLAIN ANALYZE.
    pub profile: OnceCell<Profile>,
    hash_tables: RefCell<HashMap<usize, Rc<HashTable>>>,
    previous_rounds: RefCell<HashMap<usize, Rc<Vec<Row>>>>,
    subquery_memos: RefCell<HashMap<usize, subquery::Memo>>,
    readings: RefCell<Vec<(IndexId, Rc<Reading>)>>,
    text_searches: RefCell<Vec<Rc<relevance::Prepared>>>,
}

/// An execution with its transaction, which is lent only between writes.
pub struct Reader<'a> {
    execution: &'a Execution<'a>,
    transaction: &'a dyn Transaction,
}

impl<'a> Execution<'a> {
    pub fn new(
        session: &'a State<'a>,
        parameters: &'a [Value],
        subqueries: &'a [Subquery<Query>],
        searched_tables: &'a [Arc<Table>],
        default_lock: Option<Lock>,
    ) -> Self {
        Self { parameters, subqueries, searched_tables, default_lock, ..Self::bare(session) }
    }

    /// For work that has no query.
    pub fn bare(session: &'a State<'a>) -> Self {
        Self {
            session,
            parameters: &[],
            subqueries: &[],
            searched_tables: &[],
            default_lock: None,
            rows_examined: Cell::default(),
            rows_found: Cell::default(),
            profile: OnceCell::new(),
            hash_tables: RefCell::default(),
            previous_rounds: RefCell::default(),
            subquery_memos: RefCell::default(),
            readings: RefCell::default(),
            text_searches: RefCell::default(),
        }
    }

    pub fn reader<'r>(&'r self, transaction: &'r dyn Transaction) -> Reader<'r> {
        Reader { execution: self, transaction }
    }

    fn memory_bytes(&self) -> usize {
        self.session.settings().work_memory_bytes
    }

    fn allowance(&self) -> Allowance {
        self.share_of_allowance(1)
    }

    fn share_of_allowance(&self, parts: usize) -> Allowance {
        self.session.engine.work_memory.allowance(self.memory_bytes() / parts)
    }

    fn sorter(&self) -> Sorter {
        Sorter::within(self.session.engine.store.scratch_directory(), self.allowance())
    }

    fn sorted(&self, sorter: Sorter) -> Result<Sorted> {
        self.profile.get().filter(|_| sorter.has_spilled()).inspect(|profile| profile.note_spill());
        sorter.finish()
    }

    fn scratch_file(&self) -> Result<File> {
        self.profile.get().inspect(|profile| profile.note_spill());
        tempfile::tempfile_in(self.session.engine.store.scratch_directory()).map_err(storage)
    }
}

impl Reader<'_> {
    pub fn env(&self) -> Env<'_> {
        Env { parameters: self.execution.parameters, host: self, ..self.execution.session.env() }
    }

    /// Gives each row of the result to `emit`, which may take values out of it.
    pub fn rows(&self, query: &Query, emit: &mut Emit) -> Result<()> {
        self.run(query, &[], emit).map(drop)
    }

    fn run(&self, query: &Query, arguments: &[Value], emit: &mut Emit) -> Result<Flow> {
        check_stack()?;
        let runner =
            Runner { reader: self, env: Env { outer: arguments, ..self.env() }, fetched: None };
        let mut frame = vec![Value::Null; query.width];
        runner.run(&query.root, &mut frame, &mut |frame| emit(&mut frame[query.outputs.clone()]))
    }
}

impl Host for Reader<'_> {
    fn subquery(&self, id: usize, arguments: &[Value]) -> Result<Value> {
        self.answer_subquery(id, arguments)
    }

    fn relevance(
        &self,
        search: TextSearch,
        query: &Value,
        texts: &[Value],
        ranks: bool,
    ) -> Result<f64> {
        self.relevance_of(search, query, texts, ranks)
    }

    fn user_variable(&self, name: &str) -> (Value, DataType) {
        self.execution.session.user_variable(name)
    }

    fn set_user_variable(&self, name: &str, value: Value, data_type: DataType) {
        self.execution.session.set_user_variable(name, value, data_type);
    }

    fn session(&self, fact: SessionFact) -> Value {
        self.execution.session.session(fact)
    }

    fn set_last_insert_id(&self, id: u64) {
        self.execution.session.set_last_insert_id(id);
    }

    fn named_locks(&self) -> &dyn NamedLocks {
        self.execution.session.named_locks()
    }

    fn sequences(&self) -> &dyn Sequences {
        self.execution.session
    }

    fn executed_gtids(&self) -> Result<sinter_types::GtidSet> {
        self.execution.session.executed_gtids()
    }

    fn interrupt(&self) -> &Interrupt {
        self.execution.session.interrupt()
    }
}
