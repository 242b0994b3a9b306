//! The traditional format: one line for each table, in the order of reading.

use sinter_catalog::{Column, IndexMethod};
use sinter_types::{DataType, Row, StringForm};

use crate::column_type::part_bytes;
use crate::plan::{KeyColumn, Operator, Query, TableRead};
use crate::program::{Action, Program};
use crate::report::Report;
use crate::write::ChangeKind;

pub fn report(program: &Program) -> Report {
    let mut lines = Lines::default();
    let select_type = match &program.action {
        Action::Query(_) if program.subqueries.is_empty() => "SIMPLE",
        Action::Query(_) => "PRIMARY",
        Action::Change(change) if change.kind == ChangeKind::Update => "UPDATE",
        Action::Change(_) => "DELETE",
        Action::Insert(insert) => {
            let table = Some(insert.rules.table().name.clone());
            lines.lines.push(Line {
                id: 1,
                select_type: "INSERT",
                table,
                access: Some("ALL"),
                ..Line::default()
            });
            "SIMPLE"
        }
    };
    if let Some(query) = program.rows() {
        lines.query(query, select_type);
    }
    for subquery in &program.subqueries {
        lines.query(&subquery.query, "SUBQUERY");
    }
    let (text, number) = (|name| (name, Report::TEXT), |name| (name, DataType::BIGINT_UNSIGNED));
    let columns = [
        number("id"),
        text("select_type"),
        text("table"),
        text("partitions"),
        text("type"),
        text("possible_keys"),
        text("key"),
        text("key_len"),
        text("ref"),
        number("rows"),
        ("filtered", DataType::double(Some((5, 2)))),
        text("Extra"),
    ];
    lines.lines.sort_by_key(|line| line.id);
    Report::new(columns, lines.lines.into_iter().map(Line::into_row).collect())
}

#[derive(Default)]
struct Lines {
    lines: Vec<Line>,
    queries: u64,
}

#[derive(Default, Clone)]
struct Line {
    id: u64,
    select_type: &'static str,
    table: Option<String>,
    partitions: Option<String>,
    access: Option<&'static str>,
    possible_keys: Option<String>,
    key: Option<String>,
    key_length: Option<String>,
    reference: Option<String>,
    rows: Option<u64>,
    extra: Vec<&'static str>,
}

impl Lines {
    fn query(&mut self, query: &Query, select_type: &'static str) {
        self.queries += 1;
        let blank = Line { id: self.queries, select_type, ..Line::default() };
        self.operator(&query.root, &blank);
    }

    fn operator(&mut self, operator: &Operator, blank: &Line) {
        let first = self.lines.len();
        let scan_of =
            |table: String| Line { table: Some(table), access: Some("ALL"), ..blank.clone() };
        match operator {
            Operator::OneRow | Operator::Values { .. } => {
                self.lines.push(Line { extra: vec!["No tables used"], ..blank.clone() });
            }
            Operator::Read(read) => self.lines.push(read_line(read, blank)),
            Operator::IndexUnion(reads) => self.lines.push(union_line(reads, blank)),
            Operator::JsonTable { .. } => {
                self.lines.push(Line {
                    extra: vec!["Table function: json_table"],
                    ..scan_of("<json_table>".to_owned())
                });
            }
            Operator::System { table, .. } => self.lines.push(scan_of(table.name.to_owned())),
            Operator::PreviousRound { .. } => self.lines.push(scan_of("<recursive>".to_owned())),
            Operator::Nested(nested) if nested.arguments.is_none() => {
                self.query(&nested.query, "UNION")
            }
            Operator::Nested(nested) => {
                self.lines.push(scan_of(format!("<derived{}>", self.queries + 1)));
                self.query(&nested.query, "DERIVED");
            }
            Operator::Recursive(recursive) => {
                recursive.queries().for_each(|query| self.query(query, "UNION"));
            }
            _ => operator.inputs().into_iter().for_each(|input| self.operator(input, blank)),
        }
        let remark = match operator {
            Operator::Filter { .. } => "Using where",
            Operator::HashLookup(_) => "Using join buffer (hash join)",
            Operator::Group(group) if !group.is_presorted => "Using temporary",
            Operator::Distinct { .. } | Operator::Compare(_) => "Using temporary",
            Operator::Sort(_) | Operator::Window(_) => "Using filesort",
            _ => return,
        };
        if let Some(line) = self.lines.get_mut(first).filter(|line| !line.extra.contains(&remark)) {
            line.extra.push(remark);
        }
    }
}

fn read_line(read: &TableRead, blank: &Line) -> Line {
    let (path, table) = (&read.path, &read.table);
    let is_joined = |key: &KeyColumn| !read.restriction.of_constants().narrows(key.position);
    let pinned = &path.narrowed[..path.pinned];
    let access = match path.narrowed.len() {
        _ if matches!(read.index().method, IndexMethod::FullText(_)) => "fulltext",
        _ if path.search.is_some() => "search",
        0 if path.index == 0 && !read.is_for_order => "ALL",
        0 => "index",
        _ if path.is_unique && pinned.iter().any(is_joined) => "eq_ref",
        _ if path.is_unique => "const",
        narrowed if narrowed == path.pinned => "ref",
        _ => "range",
    };
    let remarks = [
        (read.condition.is_some() && !path.is_unique, "Using where"),
        (path.reverse, "Backward index scan"),
        (path.top.is_some(), "First rows only"),
        (path.is_covering && access != "ALL", "Using index"),
    ];
    let listed = |items: Vec<&str>| (!items.is_empty()).then(|| items.join(","));
    let sources = pinned.iter().map(|key| if is_joined(key) { "func" } else { "const" });
    let key_length: u64 = path
        .narrowed
        .iter()
        .map(|key| key_bytes(&table.columns[key.position], key.part.prefix))
        .sum();
    Line {
        table: Some(read.alias.clone()),
        partitions: read.spread.map(|spread| spread.to_string()),
        access: Some(access),
        possible_keys: listed(
            read.candidates.iter().map(|&index| table.indexes[index].name.as_str()).collect(),
        ),
        key: (access != "ALL").then(|| read.index().name.clone()),
        key_length: (key_length > 0 && path.search.is_none()).then(|| key_length.to_string()),
        reference: listed(sources.collect()).filter(|_| access != "range"),
        rows: Some(path.estimate.rows.max(1.0) as u64),
        extra: remarks
            .into_iter()
            .filter_map(|(applies, remark)| applies.then_some(remark))
            .collect(),
        ..blank.clone()
    }
}

fn union_line(reads: &[Operator], blank: &Line) -> Line {
    let lines: Vec<Line> =
        reads.iter().filter_map(Operator::only_read).map(|read| read_line(read, blank)).collect();
    let listed = |field: fn(&Line) -> Option<&str>| {
        Some(lines.iter().filter_map(field).collect::<Vec<_>>().join(","))
    };
    Line {
        table: lines.first().and_then(|line| line.table.clone()),
        partitions: listed(|line| line.partitions.as_deref()).filter(|it| !it.is_empty()),
        access: Some("index_merge"),
        possible_keys: listed(|line| line.key.as_deref()),
        key: listed(|line| line.key.as_deref()),
        key_length: listed(|line| line.key_length.as_deref()),
        rows: lines.iter().map(|line| line.rows).sum(),
        extra: vec!["Using union", "Using where"],
        ..blank.clone()
    }
}

/// The size that MySQL gives a key part, by which readers tell how many parts are in use.
fn key_bytes(column: &Column, prefix: Option<u32>) -> u64 {
    let has_length =
        matches!(column.data_type, DataType::String { form, .. } if form != StringForm::Fixed);
    part_bytes(prefix, column) + u64::from(column.nullable) + 2 * u64::from(has_length)
}

impl Line {
    fn into_row(self) -> Row {
        let extra = (!self.extra.is_empty()).then(|| self.extra.join("; "));
        vec![
            self.id.into(),
            self.select_type.into(),
            self.table.into(),
            self.partitions.into(),
            self.access.into(),
            self.possible_keys.into(),
            self.key.into(),
            self.key_length.into(),
            self.reference.into(),
            self.rows.into(),
            self.rows.map(|_| 100.0).into(),
            extra.into(),
        ]
    }
}
