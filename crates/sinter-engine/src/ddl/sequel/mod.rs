//! What a follower must do to match a schema change: its [`Sequel`]s, which go into the log with it.
//!
//! They are worked out from the definitions before and after, as MySQL can have them (`portable`).
//! So an undo needs nothing of its own. Where MySQL would make the same of the user's statement,
//! that takes their place (`verbatim`).
//!
//! Rows that no statement would give a follower are copied to it. `alteration` says which those are.

mod alteration;
mod clauses;
mod portable;
mod verbatim;
mod views;

use std::collections::HashSet;
use std::sync::Arc;

use sinter_catalog::{Catalog, CatalogEdit, ColumnDefault, ColumnId, Subject, Table, TableId};
use sinter_sql::quote_identifier;
use sinter_store::errors::definition_changed;
use sinter_store::{LoggedStatement, RowCopy, Sequel, Verb};
use sinter_types::{Collation, DataType, Result, SqlMode};

use super::change::Change;
use super::show_create;
use crate::state::State;
use crate::table_name::{quoted_name, subject};

/// `asked` is `edit` without what follows from it for other tables, which MySQL does by itself.
pub fn of(asked: &CatalogEdit, edit: &mut CatalogEdit, change: &Change) -> Result<Vec<Sequel>> {
    let (state, before) = (change.state, asked.base());
    let mut sequels = Vec::new();
    if state.settings().logs_changes {
        let after = outcome_of(edit.clone())?;
        let script = Script { before, after: &after, state, sequels, is_delicate: false };
        let script = script.of_edit(asked);
        sequels = verbatim::statement(asked, &script, change).map_or(script.sequels, |it| vec![it]);
    }
    let copied = |it: &Sequel| if let Sequel::Copy(copy) = it { Some(copy.table.id) } else { None };
    let copied: HashSet<_> = sequels.iter().filter_map(copied).collect();
    for &id in asked.tables().keys() {
        let owes_copy = copied.contains(&id);
        if let Some(table) = edit.table(id).filter(|it| it.lineage.owes_copy != owes_copy) {
            let mut table = Table::clone(table);
            table.lineage.owes_copy = owes_copy;
            edit.put_table(table);
        }
    }
    Ok(sequels)
}

fn outcome_of(edit: CatalogEdit) -> Result<Catalog> {
    let base = edit.base().clone();
    edit.into_difference(&base).and_then(|it| base.apply(&it)).ok_or_else(definition_changed)
}

struct Script<'a> {
    before: &'a Catalog,
    after: &'a Catalog,
    state: &'a State<'a>,
    sequels: Vec<Sequel>,
    /// MySQL might refuse the user's own statement, or make something else of it.
    is_delicate: bool,
}

impl Script<'_> {
    /// Names are freed before they are taken, and everything is made before what depends on it.
    fn of_edit(mut self, edit: &CatalogEdit) -> Self {
        let sides = |id: &TableId| [self.before, self.after].map(|it| permanent(it, *id));
        let (mut dropped, mut kept, mut created) = (Vec::new(), Vec::new(), Vec::new());
        for tables in edit.tables().keys().map(sides) {
            match tables {
                [Some(old), None] => dropped.push(old),
                [Some(old), Some(new)] => kept.push((old, new)),
                [None, new] => created.extend(new),
            }
        }
        let replaced: HashSet<_> = dropped.iter().map(|table| table.first_id()).collect();
        let emptied: Vec<_> =
            created.extract_if(.., |it| replaced.contains(&it.first_id())).collect();
        dropped.retain(|old| emptied.iter().all(|new| new.first_id() != old.first_id()));

        for database in edit.databases().values().flatten() {
            self.put_database(&database.name, database.collation);
        }
        self.drop_views(edit);
        for table in dropped {
            self.run_on(table, Verb::Drop, format!("DROP TABLE {}", quoted_name(table)));
        }
        emptied.into_iter().for_each(|table| self.truncate(table));
        self.rename(&kept);
        kept.into_iter().for_each(|(old, new)| self.alter(old, new));
        created.into_iter().for_each(|table| self.create(table));
        self.create_views(edit);
        for (name, _) in edit.databases().iter().filter(|(_, database)| database.is_none()) {
            let sql = format!("DROP DATABASE {}", quote_identifier(name));
            self.run(sql, name, vec![(Verb::Drop, Subject::database(name))], false);
        }
        self
    }

    fn put_database(&mut self, name: &str, collation: Collation) {
        let (verb, keyword) = if self.before.database(name).is_some() {
            (Verb::Alter, "ALTER")
        } else {
            (Verb::Create, "CREATE")
        };
        let (quoted, charset) = (quote_identifier(name), collation.charset());
        let sql =
            format!("{keyword} DATABASE {quoted} CHARACTER SET {charset} COLLATE {collation}");
        self.run(sql, name, vec![(verb, Subject::database(name))], false);
    }

    fn truncate(&mut self, table: &Table) {
        self.run_on(table, Verb::Truncate, format!("TRUNCATE TABLE {}", quoted_name(table)));
    }

    /// In one statement. Tables that trade names go by way of others.
    fn rename(&mut self, kept: &[(&Arc<Table>, &Arc<Table>)]) {
        let moves = || kept.iter().filter(|(old, new)| subject(old) != subject(new));
        let Some((_, first)) = moves().next() else { return };
        let is_crowded =
            moves().any(|(_, new)| self.before.table(&new.database, &new.name).is_some());
        let detour = |table: &Table| {
            format!("{}.`#sinter{:x}`", quote_identifier(&table.database), table.id.0)
        };
        let steps: Vec<_> = match is_crowded {
            false => moves().map(|(old, new)| [quoted_name(old), quoted_name(new)]).collect(),
            true => (moves().map(|(old, _)| [quoted_name(old), detour(old)]))
                .chain(moves().map(|(old, new)| [detour(old), quoted_name(new)]))
                .collect(),
        };
        let steps: Vec<_> = steps.iter().map(|names| names.join(" TO ")).collect();
        let effects =
            moves().flat_map(|(old, new)| [old, new]).map(|it| (Verb::Rename, subject(it)));
        self.run(
            format!("RENAME TABLE {}", steps.join(", ")),
            &first.database,
            effects.collect(),
            false,
        );
    }

    fn create(&mut self, new: &Table) {
        let table = self.portable(new);
        self.run_on(&table, Verb::Create, show_create::table_in(self.after, &table, self.state));
        // It was filled before it had a name, or it returns.
        if self.before.keepers(table.id).next().is_some() {
            self.copy(table, Vec::new());
        }
    }

    fn copy(&mut self, table: Table, missing: Vec<ColumnId>) {
        self.is_delicate = true;
        self.sequels.push(Sequel::Copy(Box::new(RowCopy { table, missing })));
    }

    fn portable(&mut self, table: &Table) -> Table {
        let (plain, had_more) = portable::table(table);
        self.is_delicate |= had_more;
        plain
    }

    fn run_on(&mut self, table: &Table, verb: Verb, sql: String) {
        let tells_time = |table: &Table| {
            table.columns.iter().any(|column| {
                matches!(column.data_type, DataType::Timestamp { .. })
                    || matches!(column.default, ColumnDefault::Now | ColumnDefault::Expression(_))
            })
        };
        let earlier = self.before.table_by_id(table.id);
        let reads_zone = matches!(verb, Verb::Create | Verb::Alter)
            && (tells_time(table) || earlier.is_some_and(|it| tells_time(it)));
        self.run(sql, &table.database, vec![(verb, subject(table))], reads_zone);
    }

    fn run(
        &mut self,
        sql: String,
        database: &str,
        effects: Vec<(Verb, Subject)>,
        reads_zone: bool,
    ) {
        let (context, settings) = (&self.state.context, self.state.settings());
        // These would change how the text that is made here is read.
        let foreign = SqlMode::NO_BACKSLASH_ESCAPES | SqlMode::HIGH_NOT_PRECEDENCE;
        self.sequels.push(Sequel::Run(LoggedStatement {
            sql,
            effects,
            database: Some(database.to_owned()),
            sql_mode: lenient(context.sql_mode - foreign).bits(),
            time_zone: reads_zone.then(|| context.time_zone.to_string()),
            now: context.now.unix_microseconds() as u64,
            connection_collation: settings.connection_collation,
            server_collation: settings.server_collation,
        }));
    }
}

/// The rows are verified here. MySQL may copy them, and must then neither refuse nor change one.
fn lenient(mode: SqlMode) -> SqlMode {
    let strict = SqlMode::STRICT_TRANS_TABLES | SqlMode::STRICT_ALL_TABLES | SqlMode::TRADITIONAL;
    (mode - strict - SqlMode::NO_ZERO_DATE - SqlMode::NO_ZERO_IN_DATE)
        | SqlMode::ALLOW_INVALID_DATES
        | SqlMode::NO_AUTO_VALUE_ON_ZERO
}

fn permanent(catalog: &Catalog, id: TableId) -> Option<&Arc<Table>> {
    catalog.table_by_id(id).filter(|table| table.is_permanent())
}
