//! `JSON_TABLE(document, path COLUMNS (..))`

use std::ops::{ControlFlow, Range};

use sinter_sql::ast::{self, ColumnType, JsonFallback, JsonTableColumn, Literal};
use sinter_types::errors::unsupported;
use sinter_types::{Context, DataType, Json, JsonPath, Result, ResultColumn, Value};

use super::value::{assign_strictly, sql_value};
use super::{document, errors};
use crate::typing::{BOOLEAN, bigint};
use crate::{Env, Expr};

/// Takes a frame that holds one row.
type Emit<'a> = dyn FnMut(&mut [Value]) -> Result<ControlFlow<()>> + 'a;

#[derive(Clone)]
pub struct JsonTable {
    pub document: Expr,
    pub columns: Vec<ResultColumn>,
    root: Level,
}

/// One COLUMNS clause. Each value that its path selects gives at least one row.
#[derive(Clone)]
struct Level {
    path: JsonPath,
    /// Each with its position among the table's columns.
    sources: Vec<(usize, Source)>,
    nested: Vec<Level>,
    /// Of its own columns and the nested ones.
    positions: Range<usize>,
}

#[derive(Clone)]
enum Source {
    Ordinality,
    Exists(JsonPath),
    /// A fallback is `None` for ERROR.
    Value {
        path: JsonPath,
        on_empty: Option<Value>,
        on_error: Option<Value>,
    },
}

struct Declaration<'a> {
    columns: Vec<ResultColumn>,
    data_type: &'a dyn Fn(&ColumnType, &str) -> Result<DataType>,
    context: &'a Context,
}

impl JsonTable {
    /// `data_type` resolves the declared type of the named column.
    pub fn bind(
        table: &ast::JsonTable,
        document: Expr,
        data_type: &dyn Fn(&ColumnType, &str) -> Result<DataType>,
        context: &Context,
    ) -> Result<Self> {
        let mut declaration = Declaration { columns: Vec::new(), data_type, context };
        let root = declaration.level(&table.path, &table.columns)?;
        Ok(Self { document, columns: declaration.columns, root })
    }

    /// Puts each row into the frame, from `first_slot` on.
    pub fn rows(
        &self,
        frame: &mut [Value],
        first_slot: usize,
        env: &Env,
        emit: &mut Emit,
    ) -> Result<ControlFlow<()>> {
        let value = self.document.eval(frame, env)?.into_owned();
        if value.is_null() {
            return Ok(ControlFlow::Continue(()));
        }
        frame[first_slot..][..self.columns.len()].fill(Value::Null);
        let mut walk =
            Walk { columns: &self.columns, frame, first_slot, context: env.context, emit, rows: 0 };
        walk.level(&self.root, document(&value, 1, "json_table")?.as_ref())
    }
}

impl Declaration<'_> {
    fn level(&mut self, path: &str, columns: &[JsonTableColumn]) -> Result<Level> {
        let (path, first) = (JsonPath::parse(path)?, self.columns.len());
        let (mut sources, mut nested) = (Vec::new(), Vec::new());
        for written in columns {
            let position = self.columns.len();
            match written {
                JsonTableColumn::Nested { path, columns } => {
                    nested.push(self.level(path, columns)?)
                }
                JsonTableColumn::Ordinality { name } => {
                    self.add(name, bigint(10, true));
                    sources.push((position, Source::Ordinality));
                }
                JsonTableColumn::Exists { name, column_type, path } => {
                    self.add(name, (self.data_type)(column_type, name)?);
                    sources.push((position, Source::Exists(JsonPath::parse(path)?)));
                }
                JsonTableColumn::Value { name, column_type, path, on_empty, on_error } => {
                    self.add(name, (self.data_type)(column_type, name)?);
                    let fallback = |clause| fallback(clause, &self.columns[position], self.context);
                    let (on_empty, on_error) = (fallback(on_empty)?, fallback(on_error)?);
                    sources.push((
                        position,
                        Source::Value { path: JsonPath::parse(path)?, on_empty, on_error },
                    ));
                }
            }
        }
        Ok(Level { path, sources, nested, positions: first..self.columns.len() })
    }

    fn add(&mut self, name: &str, data_type: DataType) {
        self.columns.push(ResultColumn {
            name: name.to_owned(),
            data_type,
            nullable: true,
            origin: None,
        });
    }
}

fn fallback(
    clause: &JsonFallback,
    column: &ResultColumn,
    context: &Context,
) -> Result<Option<Value>> {
    let json = match clause {
        JsonFallback::Null => return Ok(Some(Value::Null)),
        JsonFallback::Error => return Ok(None),
        JsonFallback::Default(ast::Expr::Literal(Literal::Text(text))) => {
            Json::parse_argument(text, 1, "JSON_TABLE")?
        }
        JsonFallback::Default(_) => {
            return Err(unsupported(
                "non-string DEFAULT value for a column in a JSON_TABLE expression",
            ));
        }
    };
    if !has_shape_of(&json, column) {
        return Err(errors::invalid_default(&column.name));
    }
    stored(&json, column, context).map(Some)
}

struct Walk<'a, 'e> {
    columns: &'a [ResultColumn],
    frame: &'a mut [Value],
    first_slot: usize,
    context: &'a Context,
    emit: &'a mut Emit<'e>,
    rows: u64,
}

impl Walk<'_, '_> {
    /// Nested levels take turns. While one gives its rows, the columns of the others are NULL.
    fn level(&mut self, level: &Level, parent: &Json) -> Result<ControlFlow<()>> {
        for (ordinal, item) in (1_u64..).zip(level.path.find(parent)) {
            for (position, source) in &level.sources {
                self.frame[self.first_slot + position] =
                    source.value(item, ordinal, &self.columns[*position], self.context)?;
            }
            let rows_before = self.rows;
            for nested in &level.nested {
                if self.level(nested, item)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            if self.rows == rows_before {
                self.rows += 1;
                if (self.emit)(self.frame)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        self.frame[self.first_slot..][level.positions.clone()].fill(Value::Null);
        Ok(ControlFlow::Continue(()))
    }
}

impl Source {
    fn value(
        &self,
        item: &Json,
        ordinal: u64,
        column: &ResultColumn,
        context: &Context,
    ) -> Result<Value> {
        match self {
            Self::Ordinality => Ok(ordinal.into()),
            Self::Exists(path) => {
                let exists = !path.find(item).is_empty();
                assign_strictly(exists.into(), &BOOLEAN, &column.data_type, context)
            }
            Self::Value { path, on_empty, on_error } => {
                let outcome = match path.find(item).as_slice() {
                    [] => {
                        return on_empty
                            .clone()
                            .ok_or_else(|| errors::missing_column_value(&column.name));
                    }
                    [found] => stored(found, column, context),
                    several => stored(
                        &Json::Array(several.iter().copied().cloned().collect()),
                        column,
                        context,
                    ),
                };
                outcome.or_else(|error| on_error.clone().ok_or(error))
            }
        }
    }
}

fn has_shape_of(json: &Json, column: &ResultColumn) -> bool {
    column.data_type == DataType::Json || !matches!(json, Json::Array(_) | Json::Object(_))
}

fn stored(json: &Json, column: &ResultColumn, context: &Context) -> Result<Value> {
    if !has_shape_of(json, column) {
        return Err(errors::not_a_scalar(&column.name));
    }
    if let Json::String(text) = json {
        require_number(text.trim(), column)?;
    }
    let (value, from) = match json {
        Json::Int(number) | Json::Unsigned(number) if column.data_type != DataType::Json => {
            (Value::Int(*number), DataType::BIGINT)
        }
        _ => sql_value(json, &column.data_type),
    };
    assign_strictly(value, &from, &column.data_type, context)
        .map_err(|_| errors::column_out_of_range(&column.name))
}

/// A numeric column takes a string only if all of it is a number of the column's kind.
fn require_number(text: &str, column: &ResultColumn) -> Result<()> {
    let is_real = || text.parse::<f64>().is_ok_and(f64::is_finite);
    let kind = match column.data_type {
        DataType::Int { .. } if text.parse::<i128>().is_err() => "INTEGER",
        DataType::Decimal { .. } if !is_real() => "DECIMAL",
        DataType::Float { .. } | DataType::Double { .. } if !is_real() => "DOUBLE",
        _ => return Ok(()),
    };
    Err(errors::not_a_number(kind, &column.name))
}
