//! `--dry-run`: where each field would go, and the first rows as they would be stored.

use sinter_store::transfer::{Channel, DIGEST_BYTES, ImportedRow};
use sinter_types::{DataType, Value, escaped, text_of};

use crate::Options;
use crate::failure::{Result, shown};
use crate::pass::Observer;
use crate::prepare::Prepared;
use crate::target::Target;

const SHOWN_ROWS: usize = 10;

pub fn preview(
    options: &Options,
    server: &mut dyn Channel,
    observer: &dyn Observer,
) -> Result<String> {
    let mut prepared = Prepared::new(options, server, observer)?;
    let (first, _) = prepared.first_look()?;
    let (job, target) = (&prepared.job, &prepared.job.target);
    if let Some((origin, reason)) =
        first.refusals.last().filter(|_| first.is_ambiguous || options.rejects.is_none())
    {
        return Err(job.refusal(*origin, reason));
    }
    let mut mapping = vec![vec!["Column".to_owned(), "Type".into(), "From".into()]];
    for (position, column) in target.columns.iter().enumerate().filter(|(_, it)| it.is_declared()) {
        let field =
            first.routes.iter().find(|(_, own)| *own == Some(position)).map(|(name, _)| name);
        let formula = job.formulas.columns.iter().position(|name| Some(name) == field);
        let source = match (formula.and_then(|it| options.map[it].split_once('=')), field) {
            (Some((_, sql)), _) => shown(sql.trim()),
            (None, Some(field)) => format!("field '{}'", shown(field)),
            (None, None) if column.generated.is_some() => "(generated)".into(),
            (None, None) => "(default)".into(),
        };
        mapping.push(vec![shown(&column.name), shown(&column.data_type.to_string()), source]);
    }
    for (name, _) in first.routes.iter().filter(|(_, position)| position.is_none()) {
        mapping.push(vec![shown(name), "property".into(), format!("field '{}'", shown(name))]);
    }
    let mut positions: Vec<_> =
        first.routes.iter().map(|(_, it)| it.unwrap_or(target.columns.len())).collect();
    positions.sort_unstable();
    positions.dedup();
    let heading =
        |&it: &usize| target.columns.get(it).map_or("(properties)".into(), |it| shown(&it.name));
    let mut rows = vec![positions.iter().map(heading).collect()];
    let mut batch = first.batches.first().map_or(&[][..], |batch| &batch[DIGEST_BYTES..]);
    while !batch.is_empty() && rows.len() <= SHOWN_ROWS {
        let mut fields = ImportedRow::read(&mut batch)?.fields;
        let mut row = vec!["(default)".to_owned(); positions.len()];
        while !fields.is_empty() {
            let (position, value) = ImportedRow::read_field(&mut fields)?;
            row[positions.partition_point(|&it| it < position)] = show(&value, position, target);
        }
        rows.push(row);
    }
    let creation = prepared.creation.map(|statement| statement + ";\n\n").unwrap_or_default();
    Ok(format!("{creation}{}\n{}", table(&mapping), table(&rows)))
}

fn show(value: &Value, position: usize, target: &Target) -> String {
    let data_type = target.columns.get(position).map_or(&DataType::Json, |it| &it.data_type);
    match value {
        Value::Null => "NULL".into(),
        Value::Bytes(bytes) => shown(&escaped(bytes)),
        _ => shown(&String::from_utf8_lossy(&text_of(value, data_type, &target.time_zone))),
    }
}

fn table(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
