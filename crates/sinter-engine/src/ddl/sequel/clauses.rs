//! The clauses of ALTER TABLE that lead from one definition to another.
//!
//! Whatever differs in any way is dropped and added, except for columns, which hold the data.

use sinter_catalog::{Catalog, Check, Column, ColumnId, ForeignKey, Index, StoredExpr, Table};
use sinter_sql::{quote_identifier, quote_string};

use crate::ddl::column::columns_of;
use crate::ddl::index::{PRIMARY, ROW_ID_KEY};
use crate::ddl::show_create;
use crate::foreign_key_text::{self, has_parent};
use crate::state::State;

/// A table, and where its parents are.
type Side<'a> = (&'a Table, &'a Catalog);

pub struct Comparison<'a> {
    before: Side<'a>,
    after: Side<'a>,
    /// Those of both sides that are dropped and added.
    replaced: Vec<ColumnId>,
    state: &'a State<'a>,
}

/// What defines an index or a constraint, and the clause that drops it.
#[derive(PartialEq)]
struct Part {
    line: String,
    columns: Vec<ColumnId>,
    removal: String,
}

impl<'a> Comparison<'a> {
    pub fn new(before: Side<'a>, after: Side<'a>, replaced: &[ColumnId], state: &'a State) -> Self {
        let mut replaced = replaced.to_vec();
        // MySQL cannot make every change to a generated column, and can always compute it anew.
        for column in &after.0.columns {
            let (Some(generated), Some((_, old))) = (&column.generated, before.0.column(column.id))
            else {
                continue;
            };
            let is_same = old.generated.as_ref().is_some_and(|it| it.stored == generated.stored);
            replaced.extend(
                (!is_same || uses_any(&generated.expression, &replaced)).then_some(column.id),
            );
        }
        Self { before, after, replaced, state }
    }

    /// MySQL may not take a foreign key's column under a new name along with other changes. And a
    /// follower that began from a dump has no index that gives way by itself.
    pub fn is_delicate(&self) -> bool {
        let mut implicit = self.before.0.indexes.iter().filter(|index| index.implicit);
        !self.renamed_keys().is_empty()
            || implicit.any(|index| self.after.0.index_named(&index.name).is_none())
    }

    /// Some may be empty. A constraint's name is not free until the statement that drops it has ended.
    pub fn statements(&self) -> [Vec<String>; 3] {
        let (dropped_constraints, added_constraints) = self.changed(|side| self.constraints(side));
        let (mut clauses, added_indexes) = self.changed(|side| self.indexes(side));
        let renamed = self.renamed_keys();
        let renamings = renamed.iter().map(|(old, new)| {
            format!(
                "RENAME COLUMN {} TO {}",
                quote_identifier(&old.name),
                quote_identifier(&new.name)
            )
        });
        let gone = declared(self.before.0).filter(|it| self.successor(it).is_none());
        clauses.extend(gone.map(|it| format!("DROP COLUMN {}", quote_identifier(&it.name))));
        clauses.extend(self.columns(&renamed));
        clauses.extend(added_indexes.into_iter().chain(added_constraints).chain(self.options()));
        [dropped_constraints, renamings.collect(), clauses]
    }

    fn successor(&self, old: &Column) -> Option<&'a Column> {
        self.after.0.column(old.id).map(|(_, it)| it).filter(|it| !self.replaced.contains(&it.id))
    }

    /// Columns of foreign keys, on either side, that get a name which is free.
    fn renamed_keys(&self) -> Vec<(&'a Column, &'a Column)> {
        let (table, catalog) = self.before;
        let referring = catalog.children(table.id).flat_map(|child| &child.foreign_keys);
        let keys: Vec<_> = (referring.filter_map(|key| key.columns_in(table.id)))
            .chain(table.foreign_keys.iter().map(|key| &key.columns[..]))
            .flatten()
            .collect();
        let pairs = declared(table).filter_map(|old| Some((old, self.successor(old)?)));
        pairs
            .filter(|(old, new)| keys.contains(&&old.id) && table.column_named(&new.name).is_none())
            .collect()
    }

    /// In their new order, so that each can be placed after one that is in place.
    fn columns(&self, renamed: &[(&Column, &Column)]) -> Vec<String> {
        let (mut clauses, mut place, mut last_in_place) = (Vec::new(), "FIRST".to_owned(), None);
        for column in declared(self.after.0) {
            let line = self.column_line(column, self.after.0);
            match self.before.0.column(column.id).filter(|(_, old)| self.successor(old).is_some()) {
                None => clauses.push(format!("ADD COLUMN {line} {place}")),
                Some((position, old)) => {
                    let is_renamed = renamed.iter().any(|(it, _)| it.id == old.id);
                    let old = Column {
                        name: if is_renamed { column } else { old }.name.clone(),
                        ..old.clone()
                    };
                    let change = format!("CHANGE COLUMN {} {line}", quote_identifier(&old.name));
                    if Some(position) < last_in_place {
                        clauses.push(format!("{change} {place}"));
                    } else {
                        last_in_place = Some(position);
                        clauses.extend(
                            (self.column_line(&old, self.before.0) != line).then_some(change),
                        );
                    }
                }
            }
            place = format!("AFTER {}", quote_identifier(&column.name));
        }
        clauses
    }

    /// It leaves nothing to the table's collation, which may change.
    fn column_line(&self, column: &Column, table: &Table) -> String {
        show_create::column_line(
            &Column { names_collation: true, ..column.clone() },
            table,
            self.state,
        )
    }

    /// The clauses that drop, and those that add.
    fn changed(&self, parts_of: impl Fn(Side) -> Vec<Part>) -> (Vec<String>, Vec<String>) {
        let (before, after) = (parts_of(self.before), parts_of(self.after));
        let stays = |part: &Part, others: &[Part]| {
            others.contains(part) && !has_any(&part.columns, &self.replaced)
        };
        (
            before.iter().filter(|it| !stays(it, &after)).map(|it| it.removal.clone()).collect(),
            after
                .iter()
                .filter(|it| !stays(it, &before))
                .map(|it| format!("ADD {}", it.line))
                .collect(),
        )
    }

    fn indexes(&self, (table, _): Side) -> Vec<Part> {
        let part = |index: &Index| {
            let operands = |column: &Column| match &column.generated {
                Some(it) if !column.is_declared() => {
                    it.expression.columns.iter().map(|it| it.1).collect()
                }
                _ => vec![column.id],
            };
            Part {
                line: show_create::index_line(index, table, self.state),
                columns: columns_of(&index.parts, table).flat_map(operands).collect(),
                removal: match index.name.as_str() {
                    PRIMARY => "DROP PRIMARY KEY".to_owned(),
                    name => format!("DROP INDEX {}", quote_identifier(name)),
                },
            }
        };
        table.indexes.iter().filter(|index| index.name != ROW_ID_KEY).map(part).collect()
    }

    fn constraints(&self, (table, catalog): Side) -> Vec<Part> {
        let key = |key: &ForeignKey| {
            // A parent that is renamed meanwhile is still the same.
            let has_parent = |it: &&Catalog| has_parent(key, it);
            let catalog = Some(self.after.1).filter(has_parent).unwrap_or(catalog);
            Part {
                line: foreign_key_text::describe(table, key, catalog, |it| {
                    quote_identifier(it).to_string()
                }),
                columns: key.columns.clone(),
                removal: format!("DROP FOREIGN KEY {}", quote_identifier(&key.name)),
            }
        };
        let check = |check: &Check| Part {
            line: show_create::check_line(check, self.state),
            columns: check.condition.columns.iter().map(|(_, id)| *id).collect(),
            removal: format!("DROP CHECK {}", quote_identifier(&check.name)),
        };
        table.foreign_keys.iter().map(key).chain(table.checks.iter().map(check)).collect()
    }

    fn options(&self) -> impl Iterator<Item = String> {
        let (before, Table { collation, comment, .. }) = (self.before.0, self.after.0);
        let encoding = format!("DEFAULT CHARSET={} COLLATE={collation}", collation.charset());
        let remark = format!("COMMENT={}", quote_string(comment));
        let changed =
            [(before.collation != *collation, encoding), (before.comment != *comment, remark)];
        changed.into_iter().filter_map(|(differs, clause)| differs.then_some(clause))
    }
}

fn declared(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| column.is_declared())
}

pub fn uses_any(expression: &StoredExpr, columns: &[ColumnId]) -> bool {
    expression.columns.iter().any(|(_, id)| columns.contains(id))
}

pub fn has_any(some: &[ColumnId], columns: &[ColumnId]) -> bool {
    some.iter().any(|id| columns.contains(id))
}
