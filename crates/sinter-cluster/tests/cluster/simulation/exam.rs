//! What each node must do without fail once all is quiet.

use sinter_store::{Isolation, Store};
use sinter_types::{Interrupt, Result};

use super::client::Client;
use super::host::ROUNDS;
use super::invariant::require;
use super::process::Process;
use super::query::Query;
use super::reader::Reader;
use super::schema::{AMOUNT, CODE, Kind, LINK, Row, VALUES};
use super::writer::{LOCK_TIMEOUT, Session};

/// `number` differs for each node.
pub fn examine(process: &Process, number: i64) -> Result<()> {
    process.store().peers().require_membership()?;
    count_rounds(process, VALUES + number)?;
    read_through_every_index(process)?;
    check_tables(process)?;
    let mut reader = Reader::default();
    while !reader.follow_log(process)? {}
    Ok(())
}

fn check_tables(process: &Process) -> Result<()> {
    let tables = Kind::ALL.map(Kind::name).join(", ");
    let messages = Client::connect(process)?.run(&format!("CHECK TABLE {tables}"))?;
    process.world().check(|_| {
        let is_sound = messages.iter().all(|message| message.last() == Some(&"OK".into()));
        require!(RowsHaveTheirHints, is_sound, "CHECK TABLE says {messages:?}");
        Ok(())
    });
    Ok(())
}

/// No row has `fresh` as any of its keys.
fn count_rounds(process: &Process, fresh: i64) -> Result<()> {
    let write = |kind, change: &dyn Fn(&mut Row)| -> Result<_> {
        let mut session = Session::begin(process);
        ROUNDS.take();
        session.upsert(kind, fresh, change)?;
        session.commit()?;
        Ok(ROUNDS.take())
    };
    let with_keys = |row: &mut Row| (row[CODE], row[LINK]) = (Some(fresh), Some(fresh));
    let with_indexes = [write(Kind::Parents, &with_keys)?, write(Kind::Children, &with_keys)?];
    let with_amount = |row: &mut Row| row[AMOUNT] = Some(1);
    let alone = [write(Kind::Accounts, &|_| {})?, write(Kind::Parents, &with_amount)?];
    process.world().check(|_| {
        require!(
            WritesTakeFewRounds,
            alone == [[1], [1]] && with_indexes.iter().all(|rounds| rounds.len() == 2),
            "the batches of each round are {alone:?}, and {with_indexes:?} with global indexes"
        );
        Ok(())
    });
    Ok(())
}

fn read_through_every_index(process: &Process) -> Result<()> {
    let (world, since) = (process.world(), process.world().history.lock().moment());
    let mut transaction = process.store().begin(Isolation::ReadCommitted, Interrupt::default());
    let catalog = transaction.begin_statement(LOCK_TIMEOUT);
    for table in catalog.permanent_tables() {
        for query in (0..table.indexes.len()).map(|index| Query::whole(table, index)) {
            let rows = query.run(&*transaction, &catalog, None, &|| {})?;
            world.check(|history| query.check_latest(&rows, since, history));
        }
    }
    Ok(())
}
