//! `--map` and `--ignore`: the fields that are computed from others, and those that are dropped.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sinter_expr::{Env, Expr, Scope, Sessionless, Settings};
use sinter_sql::ast;
use sinter_types::errors::unsupported;
use sinter_types::{Context, DataType, Decimal, Interrupt, Value, text_of};

use crate::Options;
use crate::cell::{Cell, Record, Style, TEXT};
use crate::failure::{Failure, Result, reason, shown};
use crate::names::find_name;
use crate::target::Target;

pub struct Formulas {
    pub columns: Vec<String>,
    expressions: Vec<ast::Expr>,
    /// The fields that they read, each with whether some record has had it.
    operands: Vec<(String, AtomicBool)>,
    ignored: Vec<String>,
}

impl Formulas {
    pub fn new(options: &Options) -> Result<Self> {
        let (columns, expressions, operands) = Default::default();
        let mut all = Self { columns, expressions, operands, ignored: options.ignore.clone() };
        for text in &options.map {
            all.add(text).map_err(|failure| failure.at(format_args!("--map '{}'", shown(text))))?;
        }
        Ok(all)
    }

    fn add(&mut self, text: &str) -> Result<()> {
        let (column, sql) =
            text.split_once('=').ok_or_else(|| Failure("give COLUMN=SQL".into()))?;
        let expression = sinter_sql::parse_expression(sql)?;
        expression.walk(&mut |node| match node {
            ast::Expr::Column(field) if self.operand(&field.name).is_none() => {
                self.operands.push((field.name.clone(), AtomicBool::new(false)));
            }
            _ => {}
        });
        self.bind(&expression, &vec![TEXT; self.operands.len()], &Context::default())?;
        self.columns.push(column.trim().trim_matches('`').to_owned());
        self.expressions.push(expression);
        Ok(())
    }

    /// Those that a header can be expected to have.
    pub fn field_names(&self) -> impl Iterator<Item = &String> {
        self.operands.iter().map(|(name, _)| name).chain(&self.ignored)
    }

    /// Fails if a field has not turned up.
    pub fn require_operands(&self) -> Result<()> {
        let missing = self.operands.iter().find(|(_, is_seen)| !is_seen.load(Relaxed));
        missing.map_or(Ok(()), |(name, _)| Err(no_such_field(name)))
    }

    fn operand(&self, field: &str) -> Option<usize> {
        find_name(field, self.operands.iter().map(|(name, _)| name.as_str()))
    }

    fn bind(&self, sql: &ast::Expr, types: &[DataType], context: &Context) -> Result<Expr> {
        Ok(sinter_expr::bind(sql, &mut Operands { formulas: self, types, context })?)
    }
}

fn no_such_field(name: &str) -> Failure {
    Failure(format!("--map reads the field '{}', and there is none", shown(name)))
}

/// Applies the formulas to the records of one chunk, whose first names are those of their columns.
pub struct Mapper<'a> {
    formulas: &'a Formulas,
    target: &'a Target,
    context: Context,
    is_sparse: bool,
    /// By the place of a field: which operand it is, and whether it is loaded itself.
    roles: Vec<(Option<usize>, bool)>,
    /// By the operands' types.
    bound: HashMap<Vec<DataType>, Vec<Expr>>,
    host: Sessionless,
}

impl<'a> Mapper<'a> {
    pub fn new(formulas: &'a Formulas, target: &'a Target, is_sparse: bool) -> Self {
        let (roles, context) = (vec![(None, true); formulas.columns.len()], target.context());
        Self {
            formulas,
            target,
            context,
            is_sparse,
            roles,
            bound: HashMap::new(),
            host: Sessionless::new(Interrupt::default(), needs_session),
        }
    }

    /// A formula that fails leaves a flaw in the record.
    pub fn apply(&mut self, record: &mut Record) -> Result<()> {
        let Formulas { columns, operands, ignored, .. } = self.formulas;
        if (columns.is_empty() && ignored.is_empty()) || record.flaw.is_some() {
            return Ok(());
        }
        for name in &record.names[self.roles.len()..] {
            let is_among =
                |names: &[String]| find_name(name, names.iter().map(String::as_str)).is_some();
            let operand = self.formulas.operand(name);
            let has_place = operand.is_none() || self.target.position_of(name).is_some();
            self.roles.push((operand, has_place && !is_among(ignored) && !is_among(columns)));
        }
        let mut given = vec![None; operands.len()];
        for (place, cell) in &record.cells {
            self.roles[*place].0.inspect(|&operand| given[operand] = Some(cell));
        }
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for (cell, (name, is_seen)) in given.into_iter().zip(operands) {
            if cell.is_some() && !is_seen.load(Relaxed) {
                is_seen.store(true, Relaxed);
            }
            let (value, data_type) = match cell {
                None if !self.is_sparse => return Err(no_such_field(name)),
                None | Some(Cell::Null) => (Value::Null, TEXT),
                Some(Cell::Text(text, _)) => (Value::from(&**text), TEXT),
                Some(Cell::Typed(Value::Decimal(it), _)) => {
                    (Decimal::clone(it).into(), DataType::decimal(65, it.scale()))
                }
                Some(Cell::Typed(value, data_type)) => (value.clone(), data_type.clone()),
                Some(Cell::Unfit(text, reason)) => {
                    record.flaw =
                        Some((format!("field '{}': {text} {reason}", shown(name)), String::new()));
                    return Ok(());
                }
            };
            values.push(value);
            types.push(data_type);
        }
        record.cells.retain(|(place, _)| self.roles[*place].1);
        self.evaluate(&values, &types, record)
    }

    fn evaluate(
        &mut self,
        values: &[Value],
        types: &[DataType],
        record: &mut Record,
    ) -> Result<()> {
        if !self.bound.contains_key(types) {
            let bind = |sql| self.formulas.bind(sql, types, &self.context);
            let bound = self.formulas.expressions.iter().map(bind).collect::<Result<_>>()?;
            self.bound.insert(types.to_vec(), bound);
        }
        let env = Env { context: &self.context, parameters: &[], outer: &[], host: &self.host };
        for (place, expr) in self.bound[types].iter().enumerate() {
            let cell = match expr.eval(values, &env).map(|value| value.into_owned()) {
                Ok(Value::Null) => Cell::Null,
                Ok(Value::Text(text)) => Cell::Text(text.into(), Style::Declared),
                Ok(value @ Value::Property(_)) => {
                    let text = text_of(&value, &expr.data_type, &self.context.time_zone);
                    Cell::Text(String::from_utf8_lossy(&text).into_owned().into(), Style::Declared)
                }
                Ok(value) => Cell::Typed(value, expr.data_type.clone()),
                Err(error) => {
                    let (column, reason) = (&self.formulas.columns[place], reason(error.message()));
                    record.flaw = Some((format!("column '{column}': {reason}"), String::new()));
                    break;
                }
            };
            record.cells.push((place, cell));
        }
        Ok(self.host.check()?)
    }
}

struct Operands<'a> {
    formulas: &'a Formulas,
    types: &'a [DataType],
    context: &'a Context,
}

impl Scope for Operands<'_> {
    fn resolve(&mut self, expr: &ast::Expr) -> sinter_types::Result<Option<Expr>> {
        match expr {
            ast::Expr::Column(field) => {
                let slot = self.formulas.operand(&field.name);
                Ok(slot.map(|slot| Expr::column(slot, self.types[slot].clone(), true)))
            }
            ast::Expr::UserVariable(_) | ast::Expr::Assign { .. } | ast::Expr::SequenceCall(_) => {
                Err(needs_session())
            }
            _ => Ok(None),
        }
    }

    fn user_variable_type(&mut self, _: &str) -> DataType {
        DataType::Null
    }

    fn settings(&self) -> Settings<'_> {
        Settings {
            context: self.context,
            collation: TEXT.collation(),
            div_precision_increment: Decimal::DIVISION_SCALE_INCREMENT,
            group_concat_max_len: 0,
            database: None,
        }
    }
}

fn needs_session() -> sinter_types::Error {
    unsupported("what needs a session, in --map")
}
