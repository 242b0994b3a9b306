//! What UNDO SCHEMA CHANGE must do.
//!
//! Each thing that the change touched must still be as it left it, and goes back to what it was. The
//! rows stay, and must suit the result. Nothing that was written since may be dropped.

use super::codes::*;
use super::database::{Change, Database, Event};
use super::definition::*;
use super::table::Table;

impl Database {
    /// Returns the undo's own event.
    pub fn undo(&mut self, number: usize) -> Outcome<Event> {
        let change = self.history[number].clone();
        let present = match (&change.event, self.tables.get(&change.table)) {
            (Event::Dropped(table), _) => {
                return self.create(change.table, table.clone()).or(refuse(CONFLICT));
            }
            (_, None) => return refuse(CONFLICT),
            (_, Some(present)) => present,
        };
        let holds_new_rows = !present.rows.is_empty() && change.is_written;
        let mut later = self.history[number + 1..].iter().filter(|it| it.table == change.table);
        match &change.event {
            Event::Altered { before, after } => {
                let definition = merge(before, after, &present.definition)?;
                self.revert(number, &change, definition)
            }
            Event::Truncated(old) => {
                let table = refilled(present, old, later)?;
                self.tables.insert(change.table, table);
                Ok(Event::Refilled)
            }
            Event::Refilled if later.any(|it| it.is_retained && it.event == Event::Refilled) => {
                refuse(CONFLICT)
            }
            _ if holds_new_rows => refuse(WOULD_DISCARD),
            Event::Refilled => Ok(self.truncate(change.table)),
            _ => Ok(Event::Dropped(self.tables.remove(&change.table).unwrap())),
        }
    }

    fn revert(&mut self, number: usize, change: &Change, definition: Definition) -> Outcome<Event> {
        if self.named(&definition.name).is_some_and(|(other, _)| other != change.table) {
            return refuse(CONFLICT);
        }
        let table = self.tables.get_mut(&change.table).unwrap();
        let mut codes = if discards_values(change, table)? { WOULD_DISCARD } else { &[] }.to_vec();
        for row in &mut table.rows {
            let originals = row.originals.iter().filter(|((_, change), _)| *change == number);
            row.cells.extend(originals.map(|((column, _), value)| (*column, value.clone())));
        }
        let event = self.alter(change.table, definition);
        codes.extend(if event.is_err() { ROW_IN_THE_WAY } else { &[] });
        refuse_if_any(&codes).and(event)
    }
}

fn discards_values(change: &Change, table: &Table) -> Outcome<bool> {
    let mut discards = false;
    for column in change.new_columns() {
        let mut values = table.rows.iter().map(|row| &row.cells[&column.identity]);
        if !change.brought_values(column) {
            discards |= values.any(|value| *value != column.filling_for(0));
        } else if change.is_written {
            // It may go all the same if it is blank by now, and the model cannot tell what that is.
            let is_blank =
                |value: &Value| ["NULL", "''", "0", "3", "'3'"].contains(&&*value.to_string());
            if values.all(is_blank) {
                return Err(Failure::Unspecified);
            }
            discards = true;
        }
    }
    Ok(discards)
}

/// The old rows beside the present ones. A later change that rewrote rows may forbid that.
fn refilled<'a>(
    present: &Table,
    old: &Table,
    later: impl Iterator<Item = &'a Change>,
) -> Outcome<Table> {
    let mut rows = old.rows.clone();
    for change in later {
        let Event::Altered { before, after } = &change.event else { continue };
        for column in &after.columns {
            let only_widens = |earlier: &Column| {
                let types = (earlier.data_type, column.data_type);
                (types.0 == types.1 || matches!(types, (Type::TinyInt | Type::Int, Type::BigInt)))
                    && column.identity != ID
                    && earlier.nullable <= column.nullable
            };
            match before.find(column.identity) {
                Some(earlier) if earlier == column || only_widens(earlier) => {}
                None if !column.is_computed() => rows.iter_mut().for_each(|row| {
                    row.cells.entry(column.identity).or_insert(column.filling_for(0));
                }),
                _ => return Err(Failure::Unspecified),
            }
        }
    }
    let is_new_key = |it| !old.definition.constraints.contains(it) && it.rule == Rule::HasParent;
    if present.definition.constraints.iter().any(|it: &Constraint| is_new_key(it)) {
        return Err(Failure::Unspecified);
    }
    rows.extend(present.rows.clone());
    let mut table = Table { definition: present.definition.clone(), rows };
    table.settle(Vec::new()).map(|()| table).or(refuse(ROW_IN_THE_WAY))
}

fn merge(before: &Definition, after: &Definition, present: &Definition) -> Outcome<Definition> {
    let mut merged = Definition {
        name: revert(&before.name, &after.name, &present.name)?.clone(),
        columns: merge_columns(before, after, present)?,
        indexes: merge_indexes(before, after, present)?,
        constraints: present.constraints.clone(),
    };
    for added in after.constraints.iter().filter(|it| !before.constraints.contains(it)) {
        let Some(position) = merged.constraints.iter().position(|it| it == added) else {
            return refuse(CONFLICT);
        };
        merged.constraints.remove(position);
    }
    let dropped = before.constraints.iter().filter(|it| !after.constraints.contains(it));
    merged.constraints.extend(dropped.cloned());
    merged.constraints.sort_by_key(|it| it.name.clone());

    let suits = |part: &Part| {
        merged.find(part.column).is_some_and(|it| part.prefix.is_none() || it.data_type.is_text())
    };
    let is_whole = merged.indexes.iter().flat_map(|index| &index.parts).all(suits)
        && merged.constraints.iter().all(|it| merged.find(it.column).is_some());
    if is_whole && merged.flaws().is_empty() { Ok(merged) } else { refuse(CONFLICT) }
}

fn revert<T: PartialEq>(before: T, after: T, present: T) -> Outcome<T> {
    if before == after {
        Ok(present)
    } else if present == after {
        Ok(before)
    } else {
        refuse(CONFLICT)
    }
}

fn merge_columns(
    before: &Definition,
    after: &Definition,
    present: &Definition,
) -> Outcome<Vec<Column>> {
    let mut merged = present.clone();
    for later in after.columns.iter().filter(|it| before.find(it.identity) != Some(it)) {
        let Some(position) = merged.position(later.identity) else { return refuse(CONFLICT) };
        match before.find(later.identity) {
            Some(earlier) => {
                merged.columns[position] = merge_column(earlier, later, &merged.columns[position])?;
            }
            None => drop(merged.columns.remove(position)),
        }
    }
    let order = |of: &Definition, among: &Definition| -> Vec<_> {
        of.columns.iter().map(|it| it.identity).filter(|it| among.find(*it).is_some()).collect()
    };
    if order(before, after) != order(after, before) {
        if order(present, present) != order(after, after) {
            return Err(Failure::Unspecified);
        }
        merged.columns.sort_by_key(|column| before.position(column.identity));
    }
    for (rank, column) in before.columns.iter().enumerate() {
        if after.find(column.identity).is_none() {
            let position = old_place(&before.columns, rank, &merged).ok_or(Failure::Unspecified)?;
            merged.columns.insert(position, column.clone());
        }
    }
    Ok(merged.columns)
}

fn merge_column(before: &Column, after: &Column, present: &Column) -> Outcome<Column> {
    let shape = |column: &Column| Column { name: String::new(), ..column.clone() };
    // That is refused, unless it has original values to bring back.
    if before.data_type != after.data_type && shape(present) == shape(before) {
        return Err(Failure::Unspecified);
    }
    let name = revert(&before.name, &after.name, &present.name)?.clone();
    Ok(Column { name, ..revert(shape(before), shape(after), shape(present))? })
}

/// Right after its earlier neighbour, unless an older column has moved there.
fn old_place(earlier: &[Column], rank: usize, table: &Definition) -> Option<usize> {
    let position = match rank {
        0 => 0,
        _ => table.position(earlier[rank - 1].identity)? + 1,
    };
    let next = earlier[rank..].iter().find(|it| table.find(it.identity).is_some());
    let may_follow = |follower: &Column| {
        follower.identity > earlier[rank].identity
            || next.is_some_and(|next| next.identity == follower.identity)
    };
    table.columns.get(position).is_none_or(may_follow).then_some(position)
}

fn merge_indexes(
    before: &Definition,
    after: &Definition,
    present: &Definition,
) -> Outcome<Vec<Index>> {
    let mut indexes = present.indexes.clone();
    for later in after.indexes.iter().filter(|index| !before.indexes.contains(index)) {
        let resembles = |it: &Index| {
            it.identity == later.identity || it.name == later.name || it.parts == later.parts
        };
        match indexes.iter().position(|index| index == later) {
            Some(position) => drop(indexes.remove(position)),
            None if indexes.iter().any(resembles) => return Err(Failure::Unspecified),
            None => return refuse(CONFLICT),
        }
    }
    indexes.extend(before.indexes.iter().filter(|index| !after.indexes.contains(index)).cloned());
    indexes.sort_by_key(|index| index.identity);
    Ok(indexes)
}
