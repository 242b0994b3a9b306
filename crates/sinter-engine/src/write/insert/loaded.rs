//! The rows of LOAD DATA, each written as soon as its line has arrived.

use sinter_catalog::ColumnDefault;
use sinter_sql::ast::TextFormat;
use sinter_store::Transaction;
use sinter_types::{Charset, Collation, DataType, Outcome, Result, Value};

use super::{Insert, Inserter, Tally};
use crate::execute::Execution;
use crate::load::{Lines, NextPart, errors};
use crate::plan::Query;
use crate::write::rules::Occasion;
use crate::write::{Assignment, Given};

/// The declared length of a variable that holds a field.
const MAX_FIELD_TYPE_CHARS: u32 = 0xFF_FFFF;

/// How the lines of a file become rows.
pub struct Load {
    pub format: TextFormat,
    pub charset: Charset,
    pub ignored_lines: u64,
    pub fields: Vec<Destination>,
    pub assignments: Vec<Assignment>,
}

/// Where a field goes.
pub enum Destination {
    Column(usize),
    Variable(String),
}

impl Load {
    pub fn field_type(charset: Charset) -> DataType {
        DataType::varchar(MAX_FIELD_TYPE_CHARS, charset.default_collation())
    }
}

impl Insert<Query> {
    pub fn load<'a>(
        &'a self,
        load: &'a Load,
        next_part: &'a mut NextPart<'a>,
        execution: &'a Execution<'a>,
        transaction: &'a mut dyn Transaction,
    ) -> Result<Outcome> {
        let context = &execution.session.context;
        let mut inserter = Inserter::new(self, execution, transaction);
        let mut lines = Lines::new(&load.format, load.charset, context, next_part)?;
        lines.skip(load.ignored_lines)?;
        let outcome = inserter.add_lines(load, &mut lines);
        // A fault in an earlier row comes before one in the file.
        inserter.flush().and(outcome)?;
        let Tally { records, written, displaced, .. } = inserter.tally;
        let (skipped, warnings) = (records - written, context.warnings.count());
        let info = format!(
            "Records: {records}  Deleted: {displaced}  Skipped: {skipped}  Warnings: {warnings}"
        );
        Ok(Outcome { info, last_insert_id: 0, ..inserter.outcome() })
    }
}

impl Inserter<'_> {
    fn add_lines(&mut self, load: &Load, lines: &mut Lines) -> Result<()> {
        loop {
            let mut fields = lines.next(load.fields.len() + 2)?;
            if fields.is_empty() {
                return Ok(());
            }
            // A blank line cannot be a row of several fields.
            if load.fields.len() > 1 && fields == [Some(Vec::new())] {
                continue;
            }
            // A terminator after the last field starts no further one.
            let excess = fields.split_off(load.fields.len().min(fields.len()));
            let has_excess = !excess.is_empty() && excess != [Some(Vec::new())];
            let complaint = has_excess.then(|| errors::too_many_fields(self.tally.records + 1));
            self.add(&[], complaint, |inserter, row, defaulted, occasion| {
                inserter.take_fields(load, fields, row, defaulted, occasion)?;
                inserter.assign(&load.assignments, row, defaulted, occasion)
            })?;
        }
    }

    fn take_fields(
        &self,
        load: &Load,
        fields: Vec<Option<Vec<u8>>>,
        row: &mut [Value],
        defaulted: &mut Vec<usize>,
        occasion: Occasion,
    ) -> Result<()> {
        let Occasion { env, row: number, .. } = occasion;
        let mut fields = fields.into_iter();
        for destination in &load.fields {
            let field = fields.next();
            let position = match destination {
                Destination::Column(position) => *position,
                Destination::Variable(name) => {
                    let (value, data_type) = decoded(field.flatten(), load.charset, number)?;
                    env.host.set_user_variable(name, value, data_type);
                    continue;
                }
            };
            if field.is_none() {
                env.context.complain(errors::too_few_fields(number))?;
            }
            let Some(column) = self.insert.rules.table().columns.get(position) else {
                let (value, data_type) = decoded(field.flatten(), load.charset, number)?;
                row[position] = self.fit(position, value, &data_type, occasion)?;
                continue;
            };
            let takes_now = !column.nullable && column.default == ColumnDefault::Now;
            row[position] = match field {
                _ if column.generated.is_some() => continue,
                None | Some(None) if takes_now => {
                    defaulted.push(position);
                    continue;
                }
                None => column.data_type.implicit_default(),
                Some(None) if !column.nullable && !column.auto_increment => {
                    env.context.complain(errors::null_replaced(&column.name, number))?;
                    column.data_type.implicit_default()
                }
                Some(bytes) => {
                    let charset =
                        if holds_bytes(&column.data_type) { Charset::Binary } else { load.charset };
                    let (value, data_type) = decoded(bytes, charset, number)?;
                    self.fit(position, value, &data_type, occasion)?
                }
            };
        }
        Ok(())
    }

    /// The SET clause.
    fn assign(
        &self,
        assignments: &[Assignment],
        row: &mut [Value],
        defaulted: &mut Vec<usize>,
        occasion: Occasion,
    ) -> Result<()> {
        for &Assignment { position, ref value, .. } in assignments {
            defaulted.retain(|other| *other != position);
            match value {
                Given::Default => defaulted.push(position),
                Given::Value(expr) => {
                    let value = expr.eval(row, occasion.env)?.into_owned();
                    row[position] = self.fit(position, value, &expr.data_type, occasion)?;
                }
            }
        }
        Ok(())
    }
}

fn holds_bytes(data_type: &DataType) -> bool {
    matches!(
        data_type,
        DataType::Bit { .. } | DataType::String { collation: Collation::Binary, .. }
    )
}

fn decoded(field: Option<Vec<u8>>, charset: Charset, row: u64) -> Result<(Value, DataType)> {
    let value = match field {
        None => Value::Null,
        Some(bytes) if charset == Charset::Binary => Value::Bytes(bytes),
        Some(bytes) => match charset.decode(&bytes) {
            Ok(text) => text.into_owned().into(),
            Err(_) => return Err(errors::wrong_encoding(charset, row)),
        },
    };
    Ok((value, Load::field_type(charset)))
}
