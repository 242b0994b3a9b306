//! A client that writes to the store itself, so that it knows each row that it has read or changed.
//! It enforces foreign keys as the engine does.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::Catalog;
use sinter_cluster::backend::Batch;
use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_store::{Isolation, Lock, LockMode, LockWait, Lookup, Store, Transaction};
use sinter_types::{Interrupt, Result, Value};

use super::clerk;
use super::client::Client;
use super::process::Process;
use super::query::Query;
use super::schema::{
    AMOUNT, BULK, CODE, ID, Kind, LINK, REFERENCES, Row, SPARE, VALUES, WRITER, blank_row,
    index_on, row_of, values_of,
};
use super::tables::Edit;
use super::theme::Theme;
use super::world::World;

pub const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

sinter_types::mysql_errors! {
    foreign_key_fails() as FOREIGN_KEY_FAILS = 1452 "23000" "A foreign key constraint fails";
}

type Statement = (Theme, &'static str, fn(&mut Session<'_>) -> Result<()>);

pub const STATEMENTS: [Statement; 11] = [
    (Theme::Transfers, "transfer", |it| it.transfer()),
    (Theme::Transfers, "write under shared locks", |it| it.copy_amount()),
    (Theme::UniqueValues, "claim of a unique value", |it| it.claim(CODE)),
    (Theme::UniqueValues, "handover of a unique value", |it| it.hand_over(CODE)),
    (Theme::IndexBuilds, "claim during builds", |it| it.claim(SPARE)),
    (Theme::IndexBuilds, "handover during builds", |it| it.hand_over(SPARE)),
    (Theme::MovingValues, "move through an index", |it| it.move_links()),
    (Theme::MovingValues, "reinsert", |it| it.reinsert()),
    (Theme::ForeignKeys, "write of a child", |it| it.adopt()),
    (Theme::ForeignKeys, "delete", |it| it.delete()),
    (Theme::NewPrimaryKey, "write to a table that moves", |it| it.reseat()),
];

/// One transaction, of a few statements.
pub fn write(process: &Process) -> Result<()> {
    let world = process.world();
    let mut themes =
        Vec::from_iter((0..*world.dice.pick(&[1, 1, 1, 2, 3])).map(|_| world.any_theme()));
    if themes[0] == Theme::Alterations {
        return clerk::write(process);
    }
    themes.retain(|&theme| theme != Theme::Alterations);
    Client::connect(process)?.within_statement(|| write_to_store(process, &themes))
}

fn write_to_store(process: &Process, themes: &[Theme]) -> Result<()> {
    let (world, mut session) = (process.world(), Session::begin(process));
    let mut effective = Vec::new();
    for &theme in themes {
        let choices = Vec::from_iter(STATEMENTS.into_iter().filter(|it| it.0 == theme));
        let (&(_, name, statement), edits) = (world.dice.pick(&choices), session.edits.len());
        session.catalog = session.transaction.begin_statement(LOCK_TIMEOUT);
        statement(&mut session)?;
        effective.extend((session.edits.len() > edits).then_some(name));
    }
    session.commit()?;
    effective.into_iter().for_each(|name| world.count(name));
    Ok(())
}

pub struct Session<'a> {
    world: &'a World,
    transaction: Box<dyn Transaction + 'a>,
    catalog: Arc<Catalog>,
    number: i64,
    edits: Vec<Edit>,
    locked: Vec<(Kind, Row)>,
}

impl<'a> Session<'a> {
    pub fn begin(process: &'a Process) -> Self {
        let (world, number) = (process.world(), process.begin_transaction());
        let isolation = *world.dice.pick(&[Isolation::ReadCommitted, Isolation::RepeatableRead]);
        let mut transaction = process.store().begin(isolation, Interrupt::default());
        let catalog = transaction.begin_statement(LOCK_TIMEOUT);
        Self { world, transaction, catalog, number, edits: Vec::new(), locked: Vec::new() }
    }

    pub fn commit(self) -> Result<()> {
        let Self { world, transaction, number, edits, locked, .. } = self;
        world.trace(|| format!("transaction {number} commits {edits:?}"));
        world.history.lock().submit(number, edits, locked);
        let outcome = transaction.commit();
        if !outcome.as_ref().is_err_and(|error| error.code() == OUTCOME_UNKNOWN) {
            world.check(|history| history.answer(number, outcome.is_ok()));
        }
        outcome
    }

    /// Changes the row, or a blank one if it is missing.
    pub fn upsert(&mut self, kind: Kind, id: i64, change: impl FnOnce(&mut Row)) -> Result<()> {
        let old = self.lock(kind, id)?;
        let mut new = old.unwrap_or(blank_row(id));
        change(&mut new);
        self.change(kind, old, Some(new))
    }

    fn transfer(&mut self) -> Result<()> {
        let amount = self.world.dice.roll(1..100);
        for gain in [-amount, amount] {
            let credit = |row: &mut Row| row[AMOUNT] = row[AMOUNT].map(|it| it + gain);
            self.upsert(Kind::Accounts, self.any(), credit)?;
        }
        Ok(())
    }

    fn claim(&mut self, column: usize) -> Result<()> {
        let unused = 100 + self.period();
        let value =
            *self.world.dice.pick(&[None, Some(self.any()), Some(self.any() / 2), Some(unused)]);
        self.upsert(Kind::Parents, self.any(), |row| row[column] = value)
    }

    /// Two parents trade their values.
    fn hand_over(&mut self, column: usize) -> Result<()> {
        let (first, second, mut value) = (self.any(), self.any(), None);
        [first, second, first].into_iter().try_for_each(|id| {
            self.upsert(Kind::Parents, id, |row| std::mem::swap(&mut row[column], &mut value))
        })
    }

    fn move_links(&mut self) -> Result<()> {
        for old in self.lock_some(Kind::Parents, LockMode::Exclusive)?.into_iter().take(3) {
            let mut new = old;
            new[LINK] = Some(self.any());
            self.change(Kind::Parents, Some(old), Some(new))?;
        }
        Ok(())
    }

    fn adopt(&mut self) -> Result<()> {
        let (&(column, _), parent) = (self.world.dice.pick(&REFERENCES), Some(self.any()));
        self.upsert(Kind::Children, self.any() / 2, |row| {
            (row[LINK], row[CODE]) = (None, None);
            row[column] = parent;
        })
    }

    fn reseat(&mut self) -> Result<()> {
        let (id, code, link) = (self.any() / 2, Some(self.any() % 6), Some(self.any()));
        let (old, choice) = (self.lock(Kind::Seats, id)?, self.world.dice.roll(0..4));
        let mut new = old.unwrap_or(blank_row(id));
        new[LINK] = link;
        if old.is_none() || choice < 2 {
            new[CODE] = code;
        }
        self.change(Kind::Seats, old, Some(new).filter(|_| old.is_none() || choice < 3))
    }

    /// Parents that are missing come back instead.
    fn delete(&mut self) -> Result<()> {
        let kind = *self.world.dice.pick(&[Kind::Parents, Kind::Parents, Kind::Children]);
        let id = self.any();
        match self.lock(kind, id)? {
            Some(old) => self.change(kind, Some(old), None),
            None if kind == Kind::Parents => self.upsert(kind, id, |row| row[CODE] = Some(id)),
            None => Ok(()),
        }
    }

    /// Under its own id, or another.
    fn reinsert(&mut self) -> Result<()> {
        let Some(old) = self.lock(Kind::Parents, self.any())? else { return Ok(()) };
        let mut new = old;
        new[ID] = *self.world.dice.pick(&[old[ID], Some(self.any())]);
        self.change(Kind::Parents, Some(old), None)?;
        self.change(Kind::Parents, None, Some(new))
    }

    fn copy_amount(&mut self) -> Result<()> {
        let accounts = self.lock_some(Kind::Accounts, LockMode::Shared)?;
        let sum = accounts.iter().map(|account| account[AMOUNT]).sum();
        self.upsert(Kind::Parents, self.any(), |row| row[AMOUNT] = sum)
    }

    /// Often the one that the other writers favour just now.
    fn any(&self) -> i64 {
        let dice = &self.world.dice;
        if dice.one_in(3) { self.period() % VALUES } else { dice.roll(0..VALUES) }
    }

    fn period(&self) -> i64 {
        self.world.scheduler.now().as_millis() as i64 / 500
    }

    /// As an upsert does, or as a locking read.
    fn lock(&mut self, kind: Kind, id: i64) -> Result<Option<Row>> {
        let table = kind.table(&self.catalog);
        if kind == Kind::Seats || self.world.dice.one_in(2) {
            return Ok(self.lock_all(&Query::by_id(table, id), LockMode::Exclusive)?.pop());
        }
        let row = self.transaction.find_conflict(table, &values_of(&blank_row(id)), None)?;
        let row = row.map(|row| row_of(&row));
        self.locked.extend(row.map(|row| (kind, row)));
        Ok(row)
    }

    fn lock_some(&mut self, kind: Kind, mode: LockMode) -> Result<Vec<Row>> {
        self.lock_all(&Query::random(kind.table(&self.catalog), &self.world.dice), mode)
    }

    fn lock_all(&mut self, query: &Query, mode: LockMode) -> Result<Vec<Row>> {
        let (since, lock) =
            (self.world.history.lock().moment(), Lock { mode, wait: LockWait::Wait });
        let rows = query.run(&*self.transaction, &self.catalog, Some(lock), &|| {})?;
        // A row that it had locked before may have been overtaken, which is for the commit to find.
        if self.edits.is_empty() && self.locked.is_empty() {
            self.world.check(|history| query.check_latest(&rows, since, history));
        }
        self.locked.extend(rows.iter().map(|&row| (query.kind, row)));
        Ok(rows)
    }

    fn change(&mut self, kind: Kind, old: Option<Row>, mut new: Option<Row>) -> Result<()> {
        new.iter_mut().for_each(|row| row[WRITER] = Some(self.number));
        let only_in = |row: Option<Row>, other: Option<Row>, column: usize| {
            row?[column].filter(|&key| other.is_none_or(|other| other[column] != Some(key)))
        };
        for (own, referenced) in REFERENCES.into_iter().filter(|_| kind == Kind::Children) {
            only_in(new, old, own).map_or(Ok(()), |key| self.hold_parent(referenced, key))?;
        }
        let table = kind.table(&self.catalog);
        let mut values = [old, new].map(|row| row.as_ref().map(values_of));
        if let [_, Some(new)] = &mut values
            && self.world.dice.one_in(150)
            && !self.world.is_calm()
        {
            new[BULK] = Value::Bytes(vec![0; Batch::USUAL_BYTES / 3]);
        }
        match values {
            [Some(old), Some(new)] => self.transaction.update(table, &old, &new)?,
            [Some(old), None] => self.transaction.delete(table, &old)?,
            [None, new] => self.transaction.insert(table, &new.unwrap())?,
        }
        self.edits.push(Edit { kind, old, new });
        for (own, referenced) in REFERENCES.into_iter().filter(|_| kind == Kind::Parents) {
            only_in(old, new, referenced).map_or(Ok(()), |key| self.give_up_key(own, key))?;
        }
        Ok(())
    }

    fn hold_parent(&self, column: usize, key: i64) -> Result<()> {
        let table = Kind::Parents.table(&self.catalog);
        let parent =
            Lookup { table, index: index_on(table, column).unwrap(), values: &[key.into()] };
        self.transaction.hold_parent(&parent)?.then_some(()).ok_or_else(foreign_key_fails)
    }

    /// Restricts or cascades, by chance.
    fn give_up_key(&mut self, column: usize, key: i64) -> Result<()> {
        let table = &Arc::clone(Kind::Children.table(&self.catalog));
        let index = index_on(table, column).unwrap();
        let children = Lookup { table, index, values: &[key.into()] };
        if self.world.dice.one_in(2) {
            let is_free = !self.transaction.has_children(&children)?;
            return is_free.then_some(()).ok_or_else(foreign_key_fails);
        }
        let children = self.transaction.lock_children(&children)?;
        children.iter().try_for_each(|it| self.change(Kind::Children, Some(row_of(it)), None))
    }
}
