//! A client that changes schemas, and steers the jobs of others. The engine does the rest.

use sinter_catalog::{Catalog, ChangeState, SchemaChange};
use sinter_store::{KeyRange, Store, Visit};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{DataType, Error, Interrupt, Result, Value};

use super::client::Client;
use super::invariant::require;
use super::process::Process;
use super::schema::{AMOUNT, BULK, CODE, ID, Kind, SPARE, SPARE_LIMIT, column_of, index_on};
use super::theme::Theme;

/// What a change may meet, beyond the errors that any statement may.
const REFUSALS: [(&[u16], &str); 3] = [
    (&[1061, 1091, 1826, 3821, 3822], "change that a rival made first"),
    (&[9020, 9022, 9024, 9025], "undo that was refused"),
    (&[1317, 9003, 9042], "job that was cancelled, or had moved on"),
];

/// An event that is counted if the statement succeeds, and the statement.
type Change = (&'static str, String);

pub fn alter(process: &Process) -> Result<()> {
    let (world, catalog) = (process.world(), process.store().catalog());
    // A fence stops what the horizon does, so runs that are not about schemas have few.
    let theme = if world.dice.one_in(4) { world.any_theme() } else { world.theme };
    let change = match (catalog.begun_changes().next(), theme) {
        (Some(begun), _) => steering(begun, process),
        _ if world.is_calm() => purge(&catalog),
        (_, Theme::MovingValues | Theme::Transfers | Theme::ForeignKeys) => {
            return Client::connect(process)?.within_statement(|| rewrite_rows(process));
        }
        (_, Theme::NewPrimaryKey) => Some(new_primary_key(&catalog)),
        (_, Theme::Alterations) => change_of_orders(&catalog, process),
        _ => Some(change_of_index(&catalog, !world.dice.one_in(4))),
    };
    change.map_or(Ok(()), |change| make(change, process))
}

fn make((event, sql): Change, process: &Process) -> Result<()> {
    let (world, since) = (process.world(), process.world().history.lock().moment());
    let Err(error) = Client::connect(process)?.run(&sql) else {
        world.count(event);
        return Ok(());
    };
    if error.code() == DUPLICATE_ENTRY {
        check_duplicate(&error, since, process);
    }
    let refusal = REFUSALS.iter().find(|(codes, _)| codes.contains(&error.code()));
    refusal.map(|(_, event)| world.count(event)).ok_or(error)
}

fn check_duplicate(error: &Error, since: usize, process: &Process) {
    let is_of_seats = error.message().contains(Kind::Seats.name());
    let (kind, column) = if is_of_seats { (Kind::Seats, CODE) } else { (Kind::Parents, SPARE) };
    process.world().check(|history| {
        let is_true = history.moments_since(since).any(|it| it.duplicate(kind, column).is_some());
        require!(NodesStaySound, is_true, "a build finds a duplicate that never was: {error}");
        Ok(())
    });
    process.world().count("build that met a duplicate");
}

fn steering(SchemaChange { id, state, .. }: &SchemaChange, process: &Process) -> Option<Change> {
    let (event, order) = match (state, process.world().dice.roll(0..30)) {
        (ChangeState::Paused, _) => ("job resumed", "RESUME"),
        _ if process.world().is_calm() => return None,
        (_, 0) => ("job cancelled", "CANCEL"),
        (_, 1..3) => ("job paused", "PAUSE"),
        _ => return None,
    };
    Some((event, format!("{order} SCHEMA CHANGE {id}")))
}

/// What changes have retained counts as garbage.
fn purge(catalog: &Catalog) -> Option<Change> {
    let retained = catalog.retained_changes();
    let purges = Vec::from_iter(retained.map(|it| format!("PURGE SCHEMA CHANGE {}", it.id)));
    (!purges.is_empty()).then(|| ("purge", purges.join("; ")))
}

fn change_of_index(catalog: &Catalog, is_unique: bool) -> Change {
    let (event, clause) = match index_on(Kind::Parents.table(catalog), SPARE) {
        Some(_) => ("index dropped", "DROP INDEX spare"),
        None if is_unique => ("unique index built", "ADD UNIQUE spare (spare)"),
        None => ("other index built", "ADD INDEX spare (spare)"),
    };
    (event, format!("ALTER TABLE parents {clause}"))
}

/// Ids are unique under either primary key. Codes are only while they are it.
fn new_primary_key(catalog: &Catalog) -> Change {
    let clauses = match column_of(Kind::Seats.table(catalog).primary_key()) {
        ID => "ADD PRIMARY KEY (code), DROP INDEX code, ADD UNIQUE id (id)",
        _ => "ADD PRIMARY KEY (id), DROP INDEX id, ADD INDEX code (code)",
    };
    ("new primary key", format!("ALTER TABLE seats DROP PRIMARY KEY, {clauses}"))
}

fn change_of_orders(catalog: &Catalog, process: &Process) -> Option<Change> {
    let (orders, dice) = (Kind::Orders.table(catalog), &process.world().dice);
    let last = catalog.retained_changes().max_by_key(|it| it.ended_at);
    let follows = |start| last.is_some_and(|it| it.origin.sql.starts_with(start));
    let undo = |event| Some((event, format!("UNDO SCHEMA CHANGE {}", last?.id)));
    let (event, clause) = match dice.roll(0..6) {
        2.. if follows("TRUNCATE") => return undo("TRUNCATE undone"),
        0 if follows("ALTER") => return undo("ALTER undone"),
        1 => return Some(("table truncated", "TRUNCATE orders".into())),
        2 if orders.columns[AMOUNT].data_type == DataType::INT => {
            ("column converted", "MODIFY amount VARCHAR(10)".into())
        }
        2 => ("column converted", "MODIFY amount INT".into()),
        0 | 3 if orders.checks.is_empty() => {
            ("check added", format!("ADD CONSTRAINT small CHECK (spare < {SPARE_LIMIT})"))
        }
        0 | 3 => ("check dropped", "DROP CHECK small".into()),
        _ if orders.foreign_keys.is_empty() => (
            "foreign key added",
            "ADD CONSTRAINT shop FOREIGN KEY (link) REFERENCES shops (id)".into(),
        ),
        _ => ("foreign key dropped", "DROP FOREIGN KEY shop".into()),
    };
    Some((event, format!("ALTER TABLE orders {clause}")))
}

/// The step of a conversion, on the busiest tables. It must undo no commit, and lose no intent.
fn rewrite_rows(process: &Process) -> Result<()> {
    let (catalog, mark) = (process.store().catalog(), process.world().dice.roll(0..u8::MAX));
    let table = process.world().any_theme().kind().table(&catalog);
    let all = KeyRange::whole(table.primary_key().id);
    process.store().rewrite_rows(table, &all, &Interrupt::default(), &mut |row| {
        row[BULK] = Value::Bytes(vec![mark]);
        Ok(Visit::Matched)
    })?;
    process.world().count("rewrite of rows");
    Ok(())
}
