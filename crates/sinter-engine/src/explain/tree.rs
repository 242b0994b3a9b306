//! The tree format: one line for each operator, above the operators that give it its rows.

use std::cell::RefCell;
use std::fmt::Write;
use std::time::Duration;

use sinter_sql::ast::{Limit, RowCount, SetOperator};
use sinter_types::ResultColumn;

use super::names::Names;
use crate::execute::{Measure, Profile};
use crate::plan::{Group, HashLookup, Nested, Operator, Query, TableRead, WindowPass};
use crate::program::{Action, Program};
use crate::report::Report;
use crate::write::ChangeKind;

struct Node {
    text: String,
    inputs: Vec<Node>,
}

/// Describes the operators of one query.
struct Describer<'a> {
    names: Names<'a>,
    /// Of the innermost recursion.
    recursive_columns: &'a [ResultColumn],
    profile: Option<&'a Profile>,
}

pub fn report(program: &Program, profile: Option<&Profile>) -> Report {
    Report::new([("EXPLAIN", Report::LONG_TEXT)], vec![vec![text(program, profile).into()]])
}

/// With a profile, each line ends in what its operator did.
pub fn text(program: &Program, profile: Option<&Profile>) -> String {
    let subqueries = RefCell::default();
    let statement = Describer {
        names: Names { slots: Vec::new(), arguments: Vec::new(), subqueries: &subqueries },
        recursive_columns: &[],
        profile,
    };
    let mut nodes: Vec<Node> =
        program.rows().map(|query| statement.query(query, Vec::new())).into_iter().collect();
    let write = match &program.action {
        Action::Query(_) => None,
        Action::Insert(insert) => Some(format!("Insert into {}", insert.rules.table().name)),
        Action::Change(change) if change.kind == ChangeKind::Update => Some("Update".to_owned()),
        Action::Change(_) => Some("Delete".to_owned()),
    };
    if let Some(text) = write {
        nodes = vec![Node { text, inputs: nodes }];
    }
    // A subquery is numbered after those inside it, whose arguments it names.
    for (id, subquery) in program.subqueries.iter().enumerate().rev() {
        let arguments = subqueries.borrow_mut().remove(&id).unwrap_or_default();
        nodes.push(Node {
            text: format!("Subquery #{}", id + 1),
            inputs: vec![statement.query(&subquery.query, arguments)],
        });
    }
    let mut text = String::new();
    nodes.iter().for_each(|node| node.write(0, &mut text));
    text
}

impl Node {
    fn write(&self, depth: usize, out: &mut String) {
        let _ = writeln!(out, "{:1$}-> {2}", "", 4 * depth, self.text);
        self.inputs.iter().for_each(|input| input.write(depth + 1, out));
    }
}

impl Describer<'_> {
    fn query(&self, query: &Query, arguments: Vec<String>) -> Node {
        let names = Names { slots: vec![String::new(); query.width], arguments, ..self.names };
        Describer { names, ..*self }.operator(&query.root)
    }

    fn operator(&mut self, operator: &Operator) -> Node {
        let mut inputs: Vec<Node> =
            operator.inputs().into_iter().map(|input| self.operator(input)).collect();
        inputs.extend(self.nested_queries(operator));
        self.name_slots(operator);
        let Some(mut text) = self.heading(operator) else { return inputs.swap_remove(0) };
        if let Some(profile) = self.profile {
            text += &profile.of(operator).map_or(" (never executed)".to_owned(), actual);
        }
        Node { text, inputs }
    }

    fn nested_queries(&self, operator: &Operator) -> Vec<Node> {
        let arguments = || self.names.arguments.clone();
        match operator {
            Operator::Nested(nested) => vec![match &nested.arguments {
                Some(arguments) => self.query(&nested.query, self.names.each(arguments)),
                None => self.query(&nested.query, arguments()),
            }],
            Operator::Recursive(recursive) => {
                let names = Names { slots: Vec::new(), arguments: Vec::new(), ..self.names };
                let inside =
                    Describer { names, recursive_columns: &recursive.anchor.columns, ..*self };
                let queries = recursive.queries();
                queries.map(|query| inside.query(query, arguments())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Names the slots that the operator fills.
    fn name_slots(&mut self, operator: &Operator) {
        let names = &mut self.names;
        let plain =
            |columns: &[ResultColumn]| columns.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        match operator {
            Operator::Read(read) => {
                names.assign(
                    read.first_slot,
                    read.table.columns.iter().map(|it| format!("{}.{}", read.alias, it.name)),
                );
            }
            Operator::System { table, first_slot, .. } => {
                names.assign(*first_slot, plain(&table.columns()))
            }
            Operator::JsonTable { table, first_slot } => {
                names.assign(*first_slot, plain(&table.columns))
            }
            Operator::Nested(nested) => {
                names.assign(nested.first_slot, plain(&nested.query.columns))
            }
            Operator::Recursive(recursive) => {
                names.assign(recursive.first_slot, plain(&recursive.anchor.columns))
            }
            Operator::PreviousRound { first_slot, .. } => {
                names.assign(*first_slot, plain(self.recursive_columns))
            }
            Operator::Project { expressions, first_slot, .. } => {
                names.assign(*first_slot, names.each(expressions))
            }
            Operator::Group(group) => {
                for (call, slot) in &group.grouping.aggregates {
                    names.assign(*slot, [names.aggregate(call)]);
                }
                let Some(rollup) = &group.grouping.rollup else { return };
                names.assign(rollup.first_slot, names.each(&group.grouping.keys));
                for (places, slot) in &rollup.masks {
                    let keys = names.list(places.iter().map(|&place| &group.grouping.keys[place]));
                    names.assign(*slot, [format!("grouping({keys})")]);
                }
            }
            Operator::Window(pass) => {
                pass.computed.iter().for_each(|(expr, slot)| names.assign(*slot, [names.of(expr)]));
                pass.window
                    .calls
                    .iter()
                    .for_each(|call| names.assign(call.slot, [names.windowed(&call.function)]));
            }
            _ => {}
        }
    }

    /// `None` for an operator that has one input and is not worth a line.
    fn heading(&self, operator: &Operator) -> Option<String> {
        let names = &self.names;
        Some(match operator {
            Operator::Project { .. } | Operator::Optional { .. } => return None,
            Operator::Append(inputs) if inputs.len() == 1 => return None,
            Operator::Nested(nested) if matches!(**nested, Nested { arguments: None, .. }) => {
                return None;
            }
            Operator::OneRow => "One row".to_owned(),
            Operator::Read(read) => self.read(read),
            Operator::IndexUnion(_) => "Index union".to_owned(),
            Operator::System { table, .. } => format!("Table scan on {}", table.name),
            Operator::Values { rows, .. } => format!("Values: {} row(s)", rows.len()),
            Operator::JsonTable { table, .. } => {
                format!("Table function: json_table({})", names.of(&table.document))
            }
            Operator::Nested(_) => "Derived table".to_owned(),
            Operator::Recursive(_) => "Recursive union".to_owned(),
            Operator::PreviousRound { .. } => "Scan of the previous round".to_owned(),
            Operator::Join { inner, batching, .. } => {
                let method = if batching.is_some() { "Batched lookup" } else { "Nested loop" };
                format!("{method} {} join", if is_optional(inner) { "left" } else { "inner" })
            }
            Operator::HashLookup(lookup) => self.hash_lookup(lookup),
            Operator::Append(_) => "Append".to_owned(),
            Operator::Compare(sets) => {
                let name =
                    if sets.operator == SetOperator::Intersect { "Intersect" } else { "Except" };
                format!("{name}{}", if sets.all { " all" } else { "" })
            }
            Operator::Filter { condition, .. } => format!("Filter: {}", names.of(condition)),
            Operator::Group(group) => self.group(group),
            Operator::Window(pass) => self.window(pass),
            Operator::Distinct { keys, .. } => format!("Remove duplicates: {}", names.list(keys)),
            Operator::Sort(sort) => {
                let unique = if sort.unique { " with duplicate removal" } else { "" };
                let keeping = sort.limit.map(|limit| format!(", keeping {}", row_counts(limit)));
                format!("Sort{unique}: {}{}", names.order(&sort.keys), keeping.unwrap_or_default())
            }
            Operator::Limit { limit, .. } => format!("Limit: {}", row_counts(*limit)),
        })
    }

    fn read(&self, read: &TableRead) -> String {
        let path = &read.path;
        let is_table_scan = path.narrowed.is_empty() && path.index == 0 && !read.is_for_order;
        let access = match path.narrowed.len() {
            _ if path.search.is_some() => "Index search",
            0 if is_table_scan => "Table scan",
            0 => "Index scan",
            _ if path.is_unique => "Single-row index lookup",
            narrowed if narrowed == path.pinned => "Index lookup",
            _ => "Index range scan",
        };
        let mut text = format!("{access} on {}", read.alias);
        if !is_table_scan {
            text += &format!(" using {}", read.index().name);
        }
        if !path.narrowed.is_empty() {
            let columns: Vec<&str> =
                path.narrowed.iter().map(|key| &*read.table.columns[key.position].name).collect();
            text += &format!(" ({})", columns.join(", "));
        }
        let remarks = [
            (read.index().is_log_fed() && path.search.is_none(), ", async"),
            (
                path.is_covering && path.index > 0,
                if path.search.is_some() { ", counting" } else { ", covering" },
            ),
            (path.reverse, ", backward"),
            (path.top.is_some(), ", first rows only"),
        ];
        text.extend(remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)));
        text.extend(read.spread.map(|spread| format!(", in {spread} partitions")));
        text.extend(
            read.condition
                .as_ref()
                .map(|condition| format!(", where {}", self.names.of(condition))),
        );
        text + &format!(
            "  (cost={:.1} rows={:.0})",
            path.estimate.cost,
            path.estimate.rows.max(1.0)
        )
    }

    fn hash_lookup(&self, lookup: &HashLookup) -> String {
        let pairs = lookup.stored_keys.iter().zip(&lookup.sought_keys);
        let pairs: Vec<String> = pairs
            .map(|(stored, sought)| self.names.each([&stored.expr, &sought.expr]).join(" = "))
            .collect();
        format!(
            "Hash lookup ({})",
            if pairs.is_empty() { "no condition".to_owned() } else { pairs.join(", ") }
        )
    }

    fn group(&self, Group { grouping, is_presorted, .. }: &Group) -> String {
        let keys = self.names.list(&grouping.keys);
        let heading = match grouping.rollup {
            Some(_) => format!("Group aggregate by {keys} with rollup"),
            None if grouping.keys.is_empty() => "Aggregate".to_owned(),
            None if *is_presorted => format!("Group aggregate by {keys}"),
            None => format!("Hash aggregate by {keys}"),
        };
        self.with_results(heading, grouping.aggregates.iter().map(|(_, slot)| *slot))
    }

    fn window(&self, WindowPass { window, .. }: &WindowPass) -> String {
        let clauses = [
            ("partition by", self.names.list(&window.partition)),
            ("order by", self.names.order(&window.order)),
        ];
        let clauses = clauses
            .iter()
            .filter(|(_, keys)| !keys.is_empty())
            .map(|(words, keys)| format!("{words} {keys}"));
        let heading = format!("Window ({})", clauses.collect::<Vec<_>>().join(" "));
        self.with_results(heading, window.calls.iter().map(|call| call.slot))
    }

    fn with_results(&self, heading: String, slots: impl Iterator<Item = usize>) -> String {
        let results: Vec<&str> = slots.map(|slot| &*self.names.slots[slot]).collect();
        if results.is_empty() { heading } else { format!("{heading}: {}", results.join(", ")) }
    }
}

fn is_optional(inner: &Operator) -> bool {
    match inner {
        Operator::Filter { input, .. } => is_optional(input),
        _ => matches!(inner, Operator::Optional { .. }),
    }
}

fn row_counts(limit: Limit) -> String {
    let rows = |count| match count {
        RowCount::Literal(count) => count.to_string(),
        RowCount::Parameter(_) => "?".to_owned(),
    };
    let offset = limit.offset.map(|offset| format!(" after {}", rows(offset)));
    format!("{} row(s){}", rows(limit.count), offset.unwrap_or_default())
}

/// As in MySQL, times are in milliseconds, and times and rows are averages over the loops.
/// Round trips are their sum.
fn actual(measure: Measure) -> String {
    let Measure { loops, rows, to_first_row, to_last_row, round_trips, has_spilled } = measure;
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3 / loops as f64;
    let (first, last) = (milliseconds(to_first_row), milliseconds(to_last_row));
    let rows = (rows as f64 * 100.0 / loops as f64).round() / 100.0;
    let spilled = if has_spilled { " (spilled to disk)" } else { "" };
    let trips = round_trips.map(|count| format!(" round_trips={count}")).unwrap_or_default();
    format!(" (actual time={first:.3}..{last:.3} rows={rows} loops={loops}{trips}){spilled}")
}
