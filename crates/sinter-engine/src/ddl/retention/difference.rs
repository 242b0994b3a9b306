//! What differs between two definitions of a table.
//!
//! Whatever follows from the rest is left out, and is worked out again by the undo: the hidden
//! primary key, the ids of indexes, and the fields and hidden columns that expressions fill.

use std::collections::{HashMap, HashSet};

use sinter_catalog::{
    Alteration, Catalog, Column, ColumnEdit, ColumnId, Edited, Index, Place, Sequence, Table,
    TableOption,
};

use crate::ddl::constraint;
use crate::ddl::index::ROW_ID_KEY;
use crate::ddl::pairs::pairs;

/// `None` if nothing does.
pub fn between(old: &Table, new: &Table, catalog: &Catalog) -> Option<Alteration> {
    let keep = |key: Option<_>| key.map(|key| constraint::keep(&key, catalog));
    let keys = by_name(&old.foreign_keys, &new.foreign_keys, |key| &key.name).into_iter();
    let alteration = Alteration {
        options: options(old).into_iter().zip(options(new)).filter(|(a, b)| a != b).collect(),
        columns: columns(old, new),
        indexes: indexes(old, new),
        foreign_keys: keys
            .map(|it| Edited { before: keep(it.before), after: keep(it.after) })
            .collect(),
        checks: by_name(&old.checks, &new.checks, |check| &check.name),
    };
    (alteration != Alteration::default()).then_some(alteration)
}

fn options(table: &Table) -> Vec<TableOption> {
    // Every part is named, so that a new one cannot be left out of undo by oversight.
    let Table {
        database,
        name,
        collation,
        comment,
        properties,
        sequence,
        id: _,
        tenure: _,
        columns: _,
        indexes: _,
        foreign_keys: _,
        checks: _,
        next_column_id: _,
        lineage: _,
        job: _,
    } = table;
    vec![
        TableOption::Name { database: database.clone(), table: name.clone() },
        TableOption::Collation(*collation),
        TableOption::Comment(comment.clone()),
        TableOption::Properties(*properties),
        TableOption::Sequence(*sequence),
    ]
}

/// Where a sequence stands is no part of its options.
pub fn has_option(table: &Table, option: &TableOption) -> bool {
    match (option, table.sequence) {
        (TableOption::Sequence(Some(other)), Some(own)) => {
            own == Sequence { origin: own.origin, ..*other }
        }
        _ => options(table).contains(option),
    }
}

pub fn set_option(option: TableOption, table: &mut Table) {
    match option {
        TableOption::Name { database, table: name } => {
            (table.database, table.name) = (database, name)
        }
        TableOption::Collation(collation) => table.collation = collation,
        TableOption::Comment(comment) => table.comment = comment,
        TableOption::Properties(body) => table.properties = body,
        TableOption::Sequence(sequence) => table.sequence = sequence,
    }
}

fn by_name<T: Clone + PartialEq>(old: &[T], new: &[T], name: fn(&T) -> &String) -> Vec<Edited<T>> {
    let changed = pairs(old, new, name).into_iter().filter(|(before, after)| before != after);
    changed
        .map(|(before, after)| Edited { before: before.cloned(), after: after.cloned() })
        .collect()
}

fn columns(old: &Table, new: &Table) -> Vec<ColumnEdit> {
    let positions: HashMap<_, _> =
        new.columns.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
    let declared: Vec<_> = old.columns.iter().filter(|column| column.is_declared()).collect();
    let unmoved = longest_ascent(declared.iter().filter_map(|it| positions.get(&it.id).copied()));
    let is_unmoved = |id: &ColumnId| positions.get(id).is_some_and(|at| unmoved.contains(at));
    let mut edits = Vec::new();
    for (rank, &before) in declared.iter().enumerate() {
        let after = positions.get(&before.id).map(|&at| &new.columns[at]);
        let place = (!is_unmoved(&before.id)).then(|| Place {
            previous: rank.checked_sub(1).map(|rank| declared[rank].id),
            next: declared[rank..].iter().map(|column| column.id).find(is_unmoved),
        });
        if place.is_some() || after.is_some_and(|after| is_redefined(before, after)) {
            let column = Edited { before: Some(before.clone()), after: after.cloned() };
            edits.push(ColumnEdit { column, place });
        }
    }
    // Indexes share a property's column, which may go with another of them before the undo.
    let is_dropped = |it: &&Index| new.index(it.id).or(new.index_named(&it.name)).is_none();
    let dropped_parts = || old.indexes.iter().filter(is_dropped).flat_map(|index| &index.parts);
    let lost = old.columns.iter().filter(|it| {
        (it.is_index_expression() && !positions.contains_key(&it.id))
            || (it.is_property() && dropped_parts().any(|part| part.column == it.id))
    });
    let lost = lost.map(|column| Edited { before: Some(column.clone()), after: None });
    let earlier: HashSet<_> = declared.iter().map(|column| column.id).collect();
    let added = new.columns.iter().filter(|it| it.is_declared() && !earlier.contains(&it.id));
    let added = added.map(|column| Edited { before: None, after: Some(column.clone()) });
    edits.extend(lost.chain(added).map(|column| ColumnEdit { column, place: None }));
    edits
}

fn is_redefined(before: &Column, after: &Column) -> bool {
    if before.generated.is_none() {
        return before != after;
    }
    *before
        != Column {
            field: before.field,
            absent_value: before.absent_value.clone(),
            ..after.clone()
        }
}

/// A longest subsequence that ascends. The things outside it are the fewest that can have moved.
fn longest_ascent(numbers: impl Iterator<Item = usize>) -> HashSet<usize> {
    // The smallest end of an ascent of each length, and what precedes each number in its ascent.
    let (mut ends, mut previous) = (Vec::new(), HashMap::new());
    for number in numbers {
        let length = ends.partition_point(|&end| end < number);
        previous.extend(ends[..length].last().map(|&end| (number, end)));
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    std::iter::successors(ends.last(), |number| previous.get(number)).copied().collect()
}

/// An index that was rebuilt has a new id, and is known by its name.
fn indexes(old: &Table, new: &Table) -> Vec<(usize, Edited<Index>)> {
    let is_declared = |index: &&Index| index.name != ROW_ID_KEY;
    let mut unmet: Vec<_> = new.indexes.iter().filter(is_declared).enumerate().collect();
    let mut pairs = Vec::new();
    for before in old.indexes.iter().filter(is_declared) {
        let namesake = |(_, it): &(_, &Index)| it.name == before.name && old.index(it.id).is_none();
        let same = unmet.iter().position(|(_, it)| it.id == before.id);
        let after = same.or_else(|| unmet.iter().position(namesake)).map(|at| unmet.remove(at));
        pairs.push((before, after));
    }
    let unmoved = longest_ascent(pairs.iter().filter_map(|(_, after)| Some(after.as_ref()?.0)));
    let mut edits = Vec::new();
    for (position, (before, after)) in pairs.into_iter().enumerate() {
        if after.is_none_or(|(at, after)| !unmoved.contains(&at) || !is_alike(before, after)) {
            let after = after.map(|(_, index)| index.clone());
            edits.push((position, Edited { before: Some(before.clone()), after }));
        }
    }
    let unmet = unmet.into_iter().map(|(_, index)| index);
    edits.extend(unmet.map(|it| (0, Edited { before: None, after: Some(it.clone()) })));
    edits
}

pub fn is_alike(index: &Index, other: &Index) -> bool {
    *index == Index { id: index.id, ..other.clone() }
}
