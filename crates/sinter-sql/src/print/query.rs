//! Queries as text.

use std::fmt::{self, Display, Formatter};

use super::expr::json_fallbacks;
use super::{
    Clause, Joined, clause, commas, list_clause, qualifier, quote_identifier, quote_string,
    quoted_names, when,
};
use crate::ast::{
    CommonTable, Expr, Frame, FrameBound, FrameUnits, IndexHint, IndexHintKind, IndexHintPurpose,
    IntervalUnit, Join, JoinCondition, JoinKind, JsonTableColumn, LockClause, LockWait, OrderItem,
    Query, QueryBody, RowCount, Select, SelectItem, SetOperator, TableName, TableRef, Window,
};

fn column_list(columns: &[String]) -> impl Display {
    Clause(" (", (!columns.is_empty()).then(|| quoted_names(columns)), ")")
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(with) = &self.with {
            emit!(f, "with ", when(with.recursive, "recursive "), commas(&with.tables), " ")?;
        }
        emit!(f, self.body, list_clause(" order by ", &self.order_by))?;
        if let Some(limit) = self.limit {
            emit!(f, " limit ", Clause("", limit.offset, ","), limit.count)?;
        }
        Joined(&self.locks, "").fmt(f)
    }
}

impl Display for CommonTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(f, quote_identifier(&self.name), column_list(&self.columns), " as (", self.query, ")")
    }
}

impl Display for QueryBody {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Select(select) => select.fmt(f),
            Self::Values(rows) => {
                let rows = rows.iter().map(|row| Clause("row(", Some(commas(row)), ")"));
                emit!(f, "values ", Joined(rows, ","))
            }
            Self::Nested(query) => emit!(f, "(", query, ")"),
            Self::SetOperation { first, rest } => {
                set_operand(f, first)?;
                rest.iter().try_for_each(|term| {
                    let operator = match term.operator {
                        SetOperator::Union => " union ",
                        SetOperator::Except => " except ",
                        SetOperator::Intersect => " intersect ",
                    };
                    emit!(f, operator, when(term.all, "all "))?;
                    set_operand(f, &term.body)
                })
            }
        }
    }
}

fn set_operand(f: &mut Formatter<'_>, body: &QueryBody) -> fmt::Result {
    let nested = matches!(body, QueryBody::SetOperation { .. });
    emit!(f, when(nested, "("), body, when(nested, ")"))
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(
            f,
            "select ",
            when(self.distinct, "distinct "),
            when(self.straight_join, "straight_join "),
            when(self.no_cache, "sql_no_cache "),
            when(self.calc_found_rows, "sql_calc_found_rows "),
            commas(&self.items),
            list_clause(" from ", &self.from),
            clause(" where ", self.filter.as_ref()),
            list_clause(" group by ", &self.group_by),
            when(self.rollup, " with rollup"),
            clause(" having ", self.having.as_ref()),
        )?;
        self.windows.iter().enumerate().try_for_each(|(index, (name, window))| {
            let before = if index == 0 { " window " } else { "," };
            emit!(f, before, quote_identifier(name), " AS ", window)
        })
    }
}

impl Display for SelectItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wildcard(table) => emit!(f, Clause("", table.as_ref(), "."), "*"),
            Self::Column(column) => column.fmt(f),
            Self::Expr { expr, name } => emit!(f, expr, " AS ", quote_identifier(name)),
        }
    }
}

impl Display for OrderItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(f, self.expr, when(self.descending, " desc"))
    }
}

impl Display for RowCount {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(count) => count.fmt(f),
            Self::Parameter(_) => f.write_str("?"),
        }
    }
}

impl Display for LockClause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let strength = if self.exclusive { " for update" } else { " for share" };
        let wait = match self.wait {
            LockWait::Wait => "",
            LockWait::NoWait => " nowait",
            LockWait::SkipLocked => " skip locked",
        };
        emit!(f, strength, list_clause(" of ", &self.tables), wait)
    }
}

impl Display for TableName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(f, qualifier(self.database.as_ref()), quote_identifier(&self.name))
    }
}

impl Display for TableRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(table) => {
                let alias = clause(" ", table.alias.as_deref().map(quote_identifier));
                emit!(f, table.name, alias, Joined(&table.hints, ""))
            }
            Self::Derived(table) => {
                emit!(f, when(table.lateral, "lateral "), "(", table.query, ") ")?;
                emit!(f, quote_identifier(&table.alias), column_list(&table.columns))
            }
            Self::JsonTable(table) => {
                emit!(f, "json_table(", table.document, ", ", quote_string(&table.path))?;
                emit!(
                    f,
                    " columns (",
                    commas(&table.columns),
                    ")) ",
                    quote_identifier(&table.alias)
                )
            }
            Self::Join(join) => join.fmt(f),
        }
    }
}

impl Display for Join {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let natural = when(self.condition == JoinCondition::Natural, " natural");
        let operator = match self.kind {
            JoinKind::Inner => " join ",
            JoinKind::Straight => " straight_join ",
            JoinKind::Left => " left join ",
            JoinKind::Right => " right join ",
        };
        emit!(f, "(", self.left, natural, operator, self.right)?;
        match &self.condition {
            JoinCondition::None | JoinCondition::Natural => f.write_str(")"),
            JoinCondition::On(condition) => emit!(f, " on(", condition, "))"),
            JoinCondition::Using(columns) => emit!(f, " using", column_list(columns), ")"),
        }
    }
}

impl Display for IndexHint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            IndexHintKind::Use => " USE INDEX",
            IndexHintKind::Force => " FORCE INDEX",
            IndexHintKind::Ignore => " IGNORE INDEX",
        };
        let purpose = self.purpose.map(|purpose| match purpose {
            IndexHintPurpose::Join => "JOIN",
            IndexHintPurpose::OrderBy => "ORDER BY",
            IndexHintPurpose::GroupBy => "GROUP BY",
        });
        emit!(f, kind, clause(" FOR ", purpose), " (", quoted_names(&self.indexes), ")")
    }
}

impl Display for JsonTableColumn {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ordinality { name } => emit!(f, quote_identifier(name), " for ordinality"),
            Self::Exists { name, column_type, path } => {
                emit!(
                    f,
                    quote_identifier(name),
                    " ",
                    column_type,
                    " exists path ",
                    quote_string(path)
                )
            }
            Self::Value { name, column_type, path, on_empty, on_error } => {
                emit!(f, quote_identifier(name), " ", column_type, " path ", quote_string(path))?;
                json_fallbacks(on_empty, on_error).fmt(f)
            }
            Self::Nested { path, columns } => {
                emit!(f, "nested path ", quote_string(path), " columns (", commas(columns), ")")
            }
        }
    }
}

impl Display for Window {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(
            f,
            "(",
            clause("", self.base.as_deref().map(quote_identifier)),
            list_clause(" partition by ", &self.partition_by),
            list_clause(" order by ", &self.order_by),
            clause(" ", self.frame.as_ref()),
            ")",
        )
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let units = if self.units == FrameUnits::Rows { "rows" } else { "range" };
        emit!(f, units, " between ", self.start, " and ", self.end)
    }
}

impl Display for FrameBound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut distance = |amount: &Expr, unit: &Option<IntervalUnit>, direction: &str| {
            let interval = when(unit.is_some(), "interval ");
            emit!(f, interval, amount, clause(" ", unit.map(IntervalUnit::name)), direction)
        };
        match self {
            Self::Preceding(amount, unit) => distance(amount, unit, " preceding"),
            Self::Following(amount, unit) => distance(amount, unit, " following"),
            Self::UnboundedPreceding => f.write_str("unbounded preceding"),
            Self::CurrentRow => f.write_str("current row"),
            Self::UnboundedFollowing => f.write_str("unbounded following"),
        }
    }
}
