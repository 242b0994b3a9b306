//! Window functions, and the windows that they name or define.

use std::mem;

use sinter_catalog::same_name;
use sinter_expr::{Aggregate, Comparison, Expr, ExprKind, common_type};
use sinter_sql::ast::{self, AggregateFunction, FrameBound, FrameUnits, WindowFunction};
use sinter_types::errors::{internal, unsupported, wrong_arguments};
use sinter_types::limits::MAX_WINDOWS;
use sinter_types::{Collation, DataType, IntSize, Result, Value};

use super::Binder;
use super::level::{Block, Clause, Definition};
use super::scope::{result_of, unlike_a_column};
use crate::errors::window as errors;
use crate::logical::{
    Edge, Extent, Positional, RangeEdge, SortKey, Window, WindowCall, Windowed, sides_of,
    window_call_in,
};

const UNNAMED: &str = "<unnamed window>";
const RANK: DataType =
    DataType::Int { size: IntSize::Big, unsigned: true, width: Some(21), zerofill: false };

impl Binder<'_> {
    /// The WINDOW clause, in which a window may build on a later one.
    pub(super) fn named_windows(&mut self, windows: &[(String, ast::Window)]) -> Result<()> {
        self.level.block.allows_windows = true;
        if windows.len() > MAX_WINDOWS {
            return Err(errors::too_many(windows.len(), MAX_WINDOWS));
        }
        for (place, (name, _)) in windows.iter().enumerate() {
            if windows[place + 1..].iter().any(|(other, _)| same_name(name, other)) {
                return Err(errors::defined_twice(name));
            }
        }
        let mut waiting: Vec<_> = windows.iter().collect();
        while !waiting.is_empty() {
            let is_waiting = |base: &str| waiting.iter().any(|(name, _)| same_name(name, base));
            let ready =
                waiting.iter().position(|(_, it)| !it.base.as_deref().is_some_and(is_waiting));
            let (name, window) = waiting.remove(ready.ok_or_else(errors::circular)?);
            let definition = self.define_window(name, window)?;
            self.level.block.window_for(&definition)?;
            self.level.block.named_windows.push(definition);
        }
        Ok(())
    }

    pub(super) fn windowed_aggregate(
        &mut self,
        call: &ast::Aggregate,
        window: &ast::Window,
    ) -> Result<Expr> {
        use AggregateFunction::{GroupConcat, Max, Min};
        if call.function == GroupConcat {
            return Err(unsupported("group_concat as window function"));
        }
        if call.distinct && !matches!(call.function, Min | Max) {
            return Err(unsupported("<window function>(DISTINCT ..)"));
        }
        self.add_window_call(call.function.name(), window, |binder| {
            let aggregate = Aggregate::bind(call, binder)?;
            Ok((result_of(&aggregate, 0), Windowed::Aggregate(aggregate)))
        })
    }

    pub(super) fn window_call(&mut self, call: &ast::WindowCall) -> Result<Expr> {
        self.add_window_call(call.function.name(), &call.window, |binder| {
            let arguments =
                call.arguments.iter().map(|argument| sinter_expr::bind(argument, binder));
            let (like, positional) = positional(call.function, arguments.collect::<Result<_>>()?)?;
            Ok((like, Windowed::Positional(positional)))
        })
    }

    /// `bind` gives the function, after an expression that is typed as its result is.
    fn add_window_call(
        &mut self,
        name: &str,
        window: &ast::Window,
        bind: impl FnOnce(&mut Self) -> Result<(Expr, Windowed)>,
    ) -> Result<Expr> {
        let block = &mut self.level.block;
        if matches!(block.clause, Clause::WindowPartition | Clause::WindowOrder) {
            return Err(errors::nested_in_definition(UNNAMED));
        }
        if !block.admits_window() {
            return Err(errors::misplaced(name));
        }
        block.allows_windows = false;
        let (like, function) = bind(self)?;
        self.level.block.allows_windows = true;
        let mut definition = match window {
            ast::Window { base: Some(name), frame: None, .. }
                if window.expressions().next().is_none() =>
            {
                self.level.block.named_window(name)?.clone()
            }
            _ => self.define_window(UNNAMED, window)?,
        };
        let extent = definition.extent.take().unwrap_or_else(|| Extent {
            name: definition.name.clone(),
            start: Edge::Partition,
            end: Edge::Peers,
        });
        let slot = self.level.block.allocate(1).start;
        self.level.block.window_for(&definition)?.calls.push(WindowCall { function, extent, slot });
        let result = like.stand_in(ExprKind::Column(slot));
        Ok(unlike_a_column(Expr { data_type: widened(&like.data_type), ..result }))
    }

    fn define_window(&mut self, name: &str, window: &ast::Window) -> Result<Definition> {
        let mut definition = Definition::default();
        if let Some(base) = &window.base {
            definition = self.level.block.named_window(base)?.clone();
            if !window.partition_by.is_empty() {
                return Err(errors::repartitioned());
            }
            if definition.extent.is_some() {
                return Err(errors::base_has_frame(&definition.name));
            }
            if !window.order_by.is_empty() && !definition.order.is_empty() {
                return Err(errors::reordered(name, &definition.name));
            }
        }
        name.clone_into(&mut definition.name);
        for key in &window.partition_by {
            definition.partition.push(self.window_key(name, key, Clause::WindowPartition)?);
        }
        for item in &window.order_by {
            let expr = self.window_key(name, &item.expr, Clause::WindowOrder)?;
            definition.order.push(SortKey { expr, descending: item.descending });
        }
        if let Some(frame) = &window.frame {
            definition.extent = Some(self.extent(frame, &definition)?);
        }
        Ok(definition)
    }

    fn window_key(&mut self, window: &str, key: &ast::Expr, clause: Clause) -> Result<Expr> {
        match key {
            ast::Expr::Literal(ast::Literal::Integer(_)) => Err(errors::position_as_key(window)),
            // Only inside an expression may a name stand for an item of the select list.
            ast::Expr::Column(_) => {
                let items = mem::take(&mut self.level.block.items);
                let column = self.expression(key, clause);
                self.level.block.items = items;
                column
            }
            _ => self.expression(key, clause),
        }
    }

    fn extent(&mut self, frame: &ast::Frame, window: &Definition) -> Result<Extent> {
        use FrameBound::*;
        let name = window.name.clone();
        match (&frame.start, &frame.end) {
            (UnboundedFollowing, _) => Err(errors::starts_at_end(name)),
            (_, UnboundedPreceding) => Err(errors::ends_at_start(name)),
            (CurrentRow | Following(..), Preceding(..)) | (Following(..), CurrentRow) => {
                Err(errors::bad_distance(name))
            }
            (start, end) => Ok(Extent {
                start: self.edge(start, frame.units, window)?,
                end: self.edge(end, frame.units, window)?,
                name,
            }),
        }
    }

    fn edge(&mut self, bound: &FrameBound, units: FrameUnits, window: &Definition) -> Result<Edge> {
        let (distance, unit) = match bound {
            FrameBound::UnboundedPreceding | FrameBound::UnboundedFollowing => {
                return Ok(Edge::Partition);
            }
            FrameBound::CurrentRow if units == FrameUnits::Rows => return Ok(Edge::CurrentRow),
            FrameBound::CurrentRow => return Ok(Edge::Peers),
            FrameBound::Preceding(distance, unit) | FrameBound::Following(distance, unit) => {
                (distance, *unit)
            }
        };
        let is_following = matches!(bound, FrameBound::Following(..));
        let distance = self.expression(distance, Clause::WindowOrder)?;
        match units {
            FrameUnits::Rows if unit.is_some() => Err(errors::interval_of_rows(&window.name)),
            FrameUnits::Rows => Ok(Edge::Rows { distance, is_following }),
            FrameUnits::Range => self.range_edge(distance, unit, is_following, window),
        }
    }

    fn range_edge(
        &self,
        distance: Expr,
        unit: Option<ast::IntervalUnit>,
        is_following: bool,
        window: &Definition,
    ) -> Result<Edge> {
        let name = &window.name;
        let key = match &window.order[..] {
            [key] if key.expr.is_property() => {
                return Err(unsupported("a RANGE frame measured on a property, without CAST"));
            }
            [key] if key.expr.data_type.is_numeric() || key.expr.data_type.is_temporal() => key,
            _ => return Err(errors::unmeasurable_order(name)),
        };
        if !distance.is_constant() {
            return Err(errors::varying_distance(name));
        }
        let [operand, amount] = [0, 1].map(|place| Box::new(ast::Expr::Parameter(place)));
        let (left, subtract) = (operand.clone(), is_following == key.descending);
        let limit = match (unit, key.expr.data_type.is_temporal()) {
            (Some(unit), true) => ast::Expr::AddInterval { operand, amount, unit, subtract },
            (Some(_), false) => return Err(errors::interval_of_numbers(name)),
            (None, true) => return Err(errors::number_of_times(name)),
            (None, false) => {
                let operator =
                    if subtract { ast::BinaryOperator::Subtract } else { ast::BinaryOperator::Add };
                ast::Expr::Binary { operator, left: operand, right: amount }
            }
        };
        let test = ast::Expr::Compare { operator: Comparison::Less, left, right: Box::new(limit) };
        let test = self.combine_bound(&test, vec![key.expr.clone(), distance.clone()])?;
        let (_, key, limit) =
            sides_of(&test).ok_or_else(|| internal("a range without a comparison"))?;
        Ok(Edge::Range(Box::new(RangeEdge {
            key: key.expr,
            limit: limit.expr,
            distance,
            is_following,
        })))
    }
}

/// MySQL passes a result through a temporary table, whose integers are INT or BIGINT.
fn widened(data_type: &DataType) -> DataType {
    let width = u8::try_from(data_type.display_length()).ok();
    match *data_type {
        DataType::Int { size, unsigned, zerofill, .. } => {
            let size = if size < IntSize::Regular { IntSize::Regular } else { IntSize::Big };
            DataType::Int { size, unsigned, width, zerofill }
        }
        DataType::Bit { .. } => DataType::BIGINT_UNSIGNED,
        _ => data_type.clone(),
    }
}

/// Returns the call, after an expression that is typed as its result is.
fn positional(function: WindowFunction, arguments: Vec<Expr>) -> Result<(Expr, Positional)> {
    use WindowFunction::*;
    let mut arguments = arguments.into_iter();
    let value = if function == Ntile { None } else { arguments.next() };
    let (count, default) = (arguments.next(), arguments.next());
    if count.as_ref().is_some_and(|count| !count.is_constant()) {
        return Err(wrong_arguments(function.name()));
    }
    let Some(value) = value else {
        let data_type =
            if matches!(function, PercentRank | CumeDist) { DataType::DOUBLE } else { RANK };
        return Ok((
            Expr::column(0, data_type, false),
            Positional { function, value: None, count, default },
        ));
    };
    let null = Expr::literal(Value::Null, DataType::Null);
    let fallback = default.as_ref().unwrap_or(&null);
    let data_type = match common_type(&[&value, fallback], function.name())? {
        DataType::Null => DataType::varchar(0, Collation::Binary),
        common => common,
    };
    let nullable = value.nullable || fallback.nullable;
    let default = default.map(|default| default.converted_to(&data_type));
    let value = value.converted_to(&data_type);
    let like = Expr { data_type, nullable, ..value.stand_in(ExprKind::Column(0)) };
    Ok((like, Positional { function, value: Some(value), count, default }))
}

impl Block {
    /// Whether a window function, or an alias for one, may stand at the place being bound.
    pub fn admits_window(&self) -> bool {
        self.allows_windows
            && !self.inside_aggregate
            && matches!(self.clause, Clause::Select | Clause::OrderBy)
    }

    pub fn reads_window(&self, expr: &Expr) -> bool {
        let is_window_call = |slot: usize| window_call_in(&self.windows, slot).is_some();
        expr.contains(&|kind| matches!(kind, ExprKind::Column(slot) if is_window_call(*slot)))
    }

    fn named_window(&self, name: &str) -> Result<&Definition> {
        let found = self.named_windows.iter().find(|window| same_name(&window.name, name));
        found.ok_or_else(|| errors::undefined(name))
    }

    /// The window that sorts its rows as `definition` does.
    fn window_for(&mut self, definition: &Definition) -> Result<&mut Window> {
        let Definition { name, partition, order, .. } = definition.clone();
        let known =
            self.windows.iter().position(|it| it.partition == partition && it.order == order);
        let place = known.unwrap_or(self.windows.len());
        if place == MAX_WINDOWS {
            return Err(errors::too_many(place + 1, MAX_WINDOWS));
        }
        if known.is_none() {
            self.windows.push(Window { name, partition, order, calls: Vec::new() });
        }
        Ok(&mut self.windows[place])
    }
}
