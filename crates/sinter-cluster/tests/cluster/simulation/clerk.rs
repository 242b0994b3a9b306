//! A client that writes in SQL, to the tables whose jobs need the engine's own write path.

use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_types::Result;

use super::client::Client;
use super::process::Process;
use super::reader::dawdle;
use super::schema::{
    AMOUNT, COLUMNS, Kind, LINK, Row, SPARE, SPARE_LIMIT, VALUES, WRITER, blank_row, row_of,
};
use super::tables::Edit;

const SHOPS: i64 = 3;

/// One transaction, which may stay open across the steps of a job.
pub fn write(process: &Process) -> Result<()> {
    let (world, client) = (process.world(), Client::connect(process)?);
    let number = process.begin_transaction();
    let mut clerk = Clerk { process, client, number, edits: Vec::new(), locked: Vec::new() };
    let level = world.dice.pick(&["READ COMMITTED", "REPEATABLE READ"]);
    clerk.client.run(&format!("SET TRANSACTION ISOLATION LEVEL {level}; BEGIN"))?;
    for _ in 0..*world.dice.pick(&[1, 1, 2]) {
        if world.dice.one_in(3) { clerk.open_or_close_shop() } else { clerk.write_order() }?;
        if world.dice.one_in(4) {
            dawdle(process, 2);
        }
    }
    let Clerk { mut client, edits, locked, .. } = clerk;
    world.history.lock().submit(number, edits, locked);
    let outcome = client.run("COMMIT");
    if !outcome.as_ref().is_err_and(|error| error.code() == OUTCOME_UNKNOWN) {
        world.check(|history| history.answer(number, outcome.is_ok()));
    }
    outcome.map(|_| world.count("write in SQL"))
}

struct Clerk<'a> {
    process: &'a Process,
    client: Client<'a>,
    number: i64,
    edits: Vec<Edit>,
    locked: Vec<(Kind, Row)>,
}

impl Clerk<'_> {
    fn open_or_close_shop(&mut self) -> Result<()> {
        let dice = &self.process.world().dice;
        let id = dice.roll(0..SHOPS);
        match self.lock(Kind::Shops, id)? {
            None => self.change(Kind::Shops, id, None, Some(blank_row(id))),
            old if dice.one_in(3) => self.change(Kind::Shops, id, old, None),
            _ => Ok(()),
        }
    }

    fn write_order(&mut self) -> Result<()> {
        let dice = &self.process.world().dice;
        // A truncated table's rows can return only if the new ones have other ids.
        let half = self.process.world().history.lock().present.truncated.len() as i64 % 2;
        let id = half * VALUES / 2 + dice.roll(0..VALUES / 2);
        let old = self.lock(Kind::Orders, id)?;
        let mut new = old.unwrap_or(blank_row(id));
        new[LINK] = dice.one_in(2).then(|| dice.roll(0..SHOPS));
        new[AMOUNT] = Some(dice.roll(0..100));
        new[SPARE] = Some(dice.roll(0..SPARE_LIMIT + 1));
        self.change(Kind::Orders, id, old, Some(new).filter(|_| old.is_none() || !dice.one_in(5)))
    }

    fn lock(&mut self, kind: Kind, id: i64) -> Result<Option<Row>> {
        let sql = format!("SELECT * FROM {} WHERE id = {id} FOR UPDATE", kind.name());
        let row = self.client.run(&sql)?.pop().map(|values| row_of(&values));
        self.locked.extend(row.map(|row| (kind, row)));
        Ok(row)
    }

    fn change(
        &mut self,
        kind: Kind,
        id: i64,
        old: Option<Row>,
        mut new: Option<Row>,
    ) -> Result<()> {
        new.iter_mut().for_each(|row| row[WRITER] = Some(self.number));
        let assignment = |(column, value): (&str, Option<i64>)| match value {
            Some(value) => format!("{column} = {value}"),
            None => format!("{column} = NULL"),
        };
        let values = |row: Row| Vec::from_iter(COLUMNS.into_iter().zip(row).map(assignment));
        let (table, values) = (kind.name(), new.map(|row| values(row).join(", ")));
        self.client.run(&match (old, values) {
            (_, None) => format!("DELETE FROM {table} WHERE id = {id}"),
            (None, Some(values)) => format!("INSERT INTO {table} SET {values}"),
            (Some(_), Some(values)) => format!("UPDATE {table} SET {values} WHERE id = {id}"),
        })?;
        // An UPDATE that changes nothing is not logged.
        self.edits.extend((old != new).then_some(Edit { kind, old, new }));
        Ok(())
    }
}
