//! The effects between two definitions of a table.

use sinter_catalog::{Check, ColumnId, ForeignKey, Index, Plan, Table};
use sinter_sql::{quote_identifier, quote_string};

use crate::ddl::index::ROW_ID_KEY;
use crate::ddl::pairs::pairs;
use crate::ddl::show_create::{check_line, sequence_clauses, sharded_index_line};
use crate::sequence::next_id;
use crate::state::State;
use crate::underway::{Effect, Method};

const IF_ROWS_OBEY: &str = "if the rows still obey it";

pub(super) struct Comparison<'a> {
    pub old: &'a Table,
    pub new: &'a Table,
    /// Without one, the change is instant.
    pub plan: Option<&'a Plan>,
    pub state: &'a State<'a>,
    /// The method of an effect that reads the rows.
    job: Method,
}

pub fn between(old: &Table, new: &Table, plan: Option<&Plan>, state: &State) -> Vec<Effect> {
    let has_work = plan.is_some_and(|plan| !plan.is_instant());
    let job = Method::Job(has_work.then(|| state.engine.estimate_rows(old)));
    let comparison = Comparison { old, new, plan, state, job };
    let mut effects = comparison.columns();
    effects.extend(comparison.indexes());
    // RENAME TABLE leaves constraints as they are, but for names that follow the table's.
    if plan.is_some() || old.name == new.name {
        effects.extend(comparison.checks());
        effects.extend(comparison.foreign_keys());
    }
    effects.extend(comparison.options());
    effects.extend(comparison.sequence());
    // Whatever has no words above must still show, and so must any reading of the rows.
    if has_work && effects.iter().all(|effect| effect.method == Method::Instant) {
        effects.push(comparison.by_job("verify the rows").risking("fails if one breaks a rule"));
    } else if effects.is_empty() && old != new {
        effects.push(comparison.instant("change the definition"));
    }
    effects
}

impl Comparison<'_> {
    pub fn instant(&self, action: impl Into<String>) -> Effect {
        Effect::on(self.old, action)
    }

    pub fn by_job(&self, action: impl Into<String>) -> Effect {
        Effect { method: self.job, ..self.instant(action) }
    }

    /// For a premise: which of the columns the table has already.
    fn present(&self, columns: impl Iterator<Item = ColumnId>) -> String {
        columns.filter(|id| self.old.column(*id).is_some()).map(|id| format!(" {}", id.0)).collect()
    }

    fn indexes(&self) -> Vec<Effect> {
        let (old, new) = (self.old, self.new);
        // One that is built again has a new id, perhaps another SHARD BY, and nothing else new.
        let successor = |index: &Index| {
            let same = |it: &&Index| {
                **it == Index { id: it.id, shard_parts: it.shard_parts, ..index.clone() }
            };
            new.index(index.id).or_else(|| new.indexes.iter().find(same)).unwrap_or(index).id
        };
        let pairs = pairs(&old.indexes, &new.indexes, successor);
        pairs.into_iter().filter_map(|(before, after)| self.index(before, after)).collect()
    }

    fn index(&self, before: Option<&Index>, after: Option<&Index>) -> Option<Effect> {
        let line = |index: &Index, table| match index.name == ROW_ID_KEY {
            true => "a hidden primary key".to_owned(),
            false => sharded_index_line(index, table, self.state),
        };
        let old_line = before.map(|index| line(index, self.old)).unwrap_or_default();
        let effect = match (before, after) {
            _ if before == after => return None,
            (Some(before), None) if before.name == ROW_ID_KEY => return None,
            (Some(before), None) if before.unique => {
                self.instant(format!("drop {old_line}")).undone(IF_ROWS_OBEY)
            }
            (_, None) => self.instant(format!("drop {old_line}")),
            (Some(before), Some(after)) if before.id == after.id => {
                self.instant(format!("change {old_line} to {}", line(after, self.new)))
            }
            (_, Some(after)) => {
                let verb = if before.is_some() { "rebuild" } else { "add" };
                let effect = self.by_job(format!("{verb} {}", line(after, self.new)));
                self.with_risks_of_building(after, effect)
            }
        };
        let parts = after.into_iter().chain(before).flat_map(|index| &index.parts);
        Some(effect.presuming(old_line + &self.present(parts.map(|part| part.column))))
    }

    fn with_risks_of_building(&self, index: &Index, mut effect: Effect) -> Effect {
        if index.unique && index.name != ROW_ID_KEY {
            effect = effect.risking("fails if two rows have the same key");
        }
        if index.id == self.new.primary_key().id {
            effect = effect.risking("takes disk space for a copy of the table");
        }
        effect
    }

    fn checks(&self) -> Vec<Effect> {
        let line = |check| check_line(check, self.state);
        let pairs = pairs(&self.old.checks, &self.new.checks, |check: &Check| &check.name);
        let effect = |(before, after): (Option<_>, Option<_>)| {
            let action = match (before, after) {
                _ if before == after => return None,
                (Some(before), Some(after)) => {
                    format!("change {} to {}", line(before), line(after))
                }
                (_, None) => format!("drop {}", line(before?)),
                (None, _) => format!("add {}", line(after?)),
            };
            let enforces = |check: Option<&Check>| check.is_some_and(|check| check.enforced);
            let effect = match enforces(after) {
                true if self.plan.is_some_and(|plan| plan.verifies_checks) => {
                    self.by_job(action).risking("fails if a row breaks it")
                }
                false if enforces(before) => self.instant(action).undone(IF_ROWS_OBEY),
                _ => self.instant(action),
            };
            let columns = after.into_iter().flat_map(|it| &it.condition.columns).map(|(_, id)| *id);
            Some(effect.presuming(before.map(line).unwrap_or_default() + &self.present(columns)))
        };
        pairs.into_iter().filter_map(effect).collect()
    }

    fn foreign_keys(&self) -> Vec<Effect> {
        let pairs = pairs(&self.old.foreign_keys, &self.new.foreign_keys, |key| &key.name);
        let effect = |(before, after): (Option<&ForeignKey>, Option<&ForeignKey>)| {
            let name = &before.or(after).filter(|_| before != after)?.name;
            let action = |verb| format!("{verb} FOREIGN KEY {}", quote_identifier(name));
            let verb = if before.is_some() { "change" } else { "add" };
            let effect = match after {
                None => self.instant(action("drop")).undone(IF_ROWS_OBEY),
                Some(_) if self.plan.is_some_and(|plan| plan.foreign_keys.contains(name)) => {
                    self.by_job(action(verb)).risking("fails if a row has no parent")
                }
                Some(_) if self.state.settings().foreign_key_checks => self.instant(action(verb)),
                Some(_) => self.instant(action(verb)).risking("rows may be left without a parent"),
            };
            let columns = before.into_iter().chain(after).flat_map(|key| &key.columns);
            Some(effect.presuming(self.present(columns.copied())))
        };
        pairs.into_iter().filter_map(effect).collect()
    }

    /// A restart may leave the definition as it was, and move only the counter.
    fn sequence(&self) -> Option<Effect> {
        let (old, new) = (self.old, self.new);
        let is_altered =
            self.plan.is_none() && (&old.database, &old.name) == (&new.database, &new.name);
        let (before, after) = old.sequence.zip(new.sequence).filter(|_| is_altered)?;
        let action = format!("continue from {} with {}", after.origin, sequence_clauses(&after));
        let effect = self.instant(action).presuming(sequence_clauses(&before));
        let steps_back =
            next_id(old, &*self.state.engine.store).is_some_and(|it| after.origin < it);
        Some(if steps_back {
            effect.risking("gives values a second time").undone("no")
        } else {
            effect
        })
    }

    fn options(&self) -> Vec<Effect> {
        let (old, new) = (self.old, self.new);
        let mut effects = Vec::new();
        if (&old.database, &old.name) != (&new.database, &new.name) {
            effects.push(self.instant(format!("rename to {}.{}", new.database, new.name)));
        }
        if old.collation != new.collation {
            effects.push(self.instant(format!("set the default collation to {}", new.collation)));
        }
        if old.comment != new.comment {
            effects
                .push(self.instant(format!("set the comment to {}", quote_string(&new.comment))));
        }
        if old.properties != new.properties {
            effects.push(self.instant(match new.body() {
                Some((_, body)) => format!("keep properties in {}", quote_identifier(&body.name)),
                None => "stop taking undeclared names as properties".to_owned(),
            }));
        }
        if let Some(next) = self.plan.and_then(|plan| plan.next_id) {
            effects.push(self.instant(format!("set AUTO_INCREMENT to {next}")).undone("no"));
        }
        effects
    }
}
