//! What an undo touches and takes, by today's names. The original's own needs come on top.

use std::sync::Arc;

use sinter_catalog::{
    Alteration, Catalog, ChangeId, Edited, KeptKey, Need, Parent, Privileges, Subject, Table,
    TableEvent, TableOption, Trace, View,
};
use sinter_types::Result;

use crate::ddl::retention::scope::Undo;
use crate::ddl::retention::{errors, retained};
use crate::state::State;
use crate::table_name::subject;

/// The names that undoing the change must have to itself.
pub fn subjects(id: ChangeId, catalog: &Catalog) -> Vec<Subject> {
    all(id, catalog).into_iter().map(|need| need.subject).collect()
}

/// The privileges that the reverse of the change takes.
pub fn needs_of(id: ChangeId, catalog: &Catalog) -> impl Iterator<Item = Need> {
    all(id, catalog).into_iter().filter(|need| !need.privileges.is_empty())
}

fn all(id: ChangeId, catalog: &Catalog) -> Vec<Need> {
    let Ok((original, reversal)) = retained(id, catalog) else { return Vec::new() };
    Needs::of(&Undo::new(original, reversal, catalog))
}

pub fn authorize(undo: &Undo, state: &State) -> Result<()> {
    let (rights, reversal) = (state.identity.rights(undo.catalog), undo.reversal);
    Needs::of(undo).iter().try_for_each(|need| rights.require(need))?;
    // Grants go by name, so one that was made since may not have been meant for the old data.
    if reversal.tables.iter().any(|(_, event)| event.retains_data())
        && !reversal.readers.contains(&rights.account.id)
        && !rights.holds("SELECT")
    {
        return Err(errors::was_no_reader(undo.id));
    }
    let mut redefined = reversal.views.iter().filter(|view| !is_renaming(view));
    redefined.try_for_each(|view| match &view.before {
        Some(view) => rights.require_to_define_as(&view.definer, undo.catalog),
        None => Ok(()),
    })
}

fn is_renaming(view: &Edited<Arc<View>>) -> bool {
    view.before.as_ref().zip(view.after.as_ref()).is_some_and(|(a, b)| a.name != b.name)
}

struct Needs<'a> {
    undo: &'a Undo<'a>,
    needs: Vec<Need>,
}

impl<'a> Needs<'a> {
    fn of(undo: &'a Undo<'a>) -> Vec<Need> {
        let mut this = Self { undo, needs: Vec::new() };
        for database in &undo.reversal.databases {
            let privileges = match (&database.before, &database.after) {
                (None, _) => Privileges::DROP,
                (_, None) => Privileges::CREATE,
                _ => Privileges::ALTER,
            };
            database.either().inspect(|it| this.add(privileges, Subject::database(&it.name)));
        }
        undo.reversal.tables.iter().for_each(|(trace, event)| this.table(trace, event));
        for view in &undo.reversal.views {
            let present = view.either().and_then(|it| undo.catalog.view_by_id(it.id));
            if let Some(present) = present {
                this.add(Privileges::DROP, Subject::table(&present.database, &present.name));
            }
            match (&view.before, present) {
                (None, _) => {}
                (Some(before), _) if is_renaming(view) => {
                    this.new_name(&before.database, &before.name)
                }
                (Some(it), None) | (Some(_), Some(it)) => {
                    this.add(Privileges::CREATE_VIEW, Subject::table(&it.database, &it.name));
                }
            }
        }
        this.needs
    }

    fn add(&mut self, privileges: Privileges, subject: Subject) {
        self.needs.push(Need { subject, privileges, is_choice: false });
    }

    fn new_name(&mut self, database: &str, name: &str) {
        self.add(Privileges::CREATE | Privileges::INSERT, Subject::table(database, name));
    }

    fn table(&mut self, trace: &Trace, event: &TableEvent) {
        if let TableEvent::Dropped { foreign_keys } = event {
            self.add(Privileges::CREATE, trace.subject());
            return foreign_keys.iter().for_each(|kept| self.parent(kept));
        }
        let Some(table) = self.undo.table(trace.first_id) else { return };
        match event {
            TableEvent::Altered(alteration) => self.alteration(table, alteration),
            TableEvent::Truncated => {
                self.add(Privileges::DROP | Privileges::INSERT, subject(table));
                for key in &table.foreign_keys {
                    if let Parent::Present { table, .. } = key.parent
                        && let Some(parent) = self.undo.catalog.table_by_id(table)
                    {
                        self.add(Privileges::empty(), subject(parent));
                    }
                }
            }
            _ => self.add(Privileges::DROP, subject(table)),
        }
    }

    fn alteration(&mut self, table: &Table, alteration: &Alteration) {
        // The original's own needs tell whether INDEX was enough for it.
        let is_choice = self.undo.original.needs.iter().all(|need| need.is_choice);
        let mut privileges = Privileges::ALTER;
        privileges.set(Privileges::INDEX, is_choice);
        self.needs.push(Need { subject: subject(table), privileges, is_choice });
        for (before, _) in &alteration.options {
            if let TableOption::Name { database, table: name } = before {
                self.add(Privileges::DROP, subject(table));
                self.new_name(database, name);
            }
        }
        let keys = alteration.foreign_keys.iter().filter_map(|key| key.before.as_ref());
        keys.for_each(|kept| self.parent(kept));
    }

    fn parent(&mut self, kept: &KeptKey) {
        if let Some(parent) = self.undo.parent(kept) {
            self.add(Privileges::REFERENCES, subject(parent));
        } else if let Parent::Missing { database, table, .. } = &kept.key.parent {
            self.add(Privileges::REFERENCES, Subject::table(database, table));
        }
    }
}
