//! Queries, apart from their FROM clause.

use sinter_types::errors::unsupported;
use sinter_types::{Charset, Result, limits};

use super::Parser;
use crate::ast::{
    CommonTable, Expr, Limit, Literal, LockClause, LockWait, NamedTable, OrderItem, Query,
    QueryBody, RowCount, Select, SelectItem, SetOperator, SetTerm, Statement, TableRef, With,
};
use crate::errors;
use crate::lexer::{Kind, Token};

/// The INTO clause of a SELECT statement, which has several places where it may stand.
pub(super) enum IntoClause {
    Forbidden,
    Allowed,
    Found(Vec<String>),
}

/// MySQL's limit for the name of a result column.
const MAX_ALIAS_BYTES: usize = 255;

/// Puts a name in the form that MySQL gives to result columns.
fn result_column_name(text: &str) -> String {
    let text = text.trim_start_matches(|first: char| first <= ' ' || first == '\x7F');
    Charset::Utf8mb3.restrict(&text[..text.floor_char_boundary(MAX_ALIAS_BYTES)]).into_owned()
}

fn has_clauses(query: &Query) -> bool {
    query.with.is_some()
        || !query.order_by.is_empty()
        || query.limit.is_some()
        || !query.locks.is_empty()
}

/// Parentheses around a query count only if it has clauses of its own.
fn as_operand(query: Box<Query>) -> QueryBody {
    if has_clauses(&query) { QueryBody::Nested(query) } else { query.body }
}

impl Parser<'_> {
    /// Whether a query starts here, other than with a parenthesis.
    pub(super) fn at_query(&self) -> bool {
        matches!(self.token.spelling, "SELECT" | "WITH" | "TABLE") || self.at_pair("VALUES", "ROW")
    }

    /// Whether what follows a query in parentheses makes it part of a larger one.
    pub(super) fn at_query_continuation(&self) -> bool {
        matches!(self.token.spelling, "UNION" | "EXCEPT" | "INTERSECT" | "ORDER" | "LIMIT")
    }

    pub(super) fn query_statement(&mut self, with: Option<With>) -> Result<Statement> {
        self.into = IntoClause::Allowed;
        let query = self.query_after(with)?;
        Ok(match std::mem::replace(&mut self.into, IntoClause::Forbidden) {
            IntoClause::Found(variables) => Statement::SelectInto { query, variables },
            _ => Statement::Query(query),
        })
    }

    pub(super) fn query(&mut self) -> Result<Box<Query>> {
        let with = self.after("WITH", Self::with)?;
        self.query_after(with)
    }

    pub(super) fn subquery(&mut self) -> Result<Box<Query>> {
        self.in_parentheses(Self::query)
    }

    fn query_after(&mut self, with: Option<With>) -> Result<Box<Query>> {
        self.nested_query(|parser| {
            let first = parser.query_operand()?;
            parser.finish_query(with, first)
        })
    }

    /// The query whose first operand, in parentheses, has been read.
    pub(super) fn continue_query(&mut self, first: Box<Query>) -> Result<Box<Query>> {
        self.deepen()?;
        self.nested_query(|parser| parser.finish_query(None, as_operand(first)))
    }

    fn nested_query<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.query_depth > limits::MAX_QUERY_DEPTH {
            return Err(errors::queries_too_deep());
        }
        self.query_depth += 1;
        let result = self.nested(rule);
        self.query_depth -= 1;
        result
    }

    fn finish_query(&mut self, with: Option<With>, first: QueryBody) -> Result<Box<Query>> {
        let body = self.set_operations(first, false)?;
        let (order_by, limit) = (self.order_by()?, self.limit()?);
        self.select_into()?;
        let locks = self.lock_clauses()?;
        self.select_into()?;
        let query = Query { with, body, order_by, limit, locks };
        Ok(match (has_clauses(&query), query) {
            (false, Query { body: QueryBody::Nested(inner), .. }) => inner,
            (_, query) => Box::new(query),
        })
    }

    /// What follows WITH.
    pub(super) fn with(&mut self) -> Result<With> {
        let recursive = self.eat("RECURSIVE");
        let tables = self.list(|parser| {
            let (name, columns) = (parser.name()?, parser.optional_names()?);
            parser.expect("AS")?;
            Ok(CommonTable { name, columns, query: *parser.nested_query(Self::subquery)? })
        })?;
        Ok(With { recursive, tables })
    }

    /// The run of INTERSECT, or else of UNION and EXCEPT, that starts with `first`.
    fn set_operations(&mut self, mut first: QueryBody, intersect: bool) -> Result<QueryBody> {
        let mut operators = &[("INTERSECT", SetOperator::Intersect)][..];
        if !intersect {
            first = self.set_operations(first, true)?;
            operators = &[("UNION", SetOperator::Union), ("EXCEPT", SetOperator::Except)];
        }
        let mut rest = Vec::new();
        while let Some(operator) = self.eat_choice(operators) {
            if self.query_depth == 1 && matches!(self.into, IntoClause::Found(_)) {
                return Err(errors::misplaced_into());
            }
            let all = self.eat_choice(&[("ALL", true), ("DISTINCT", false)]) == Some(true);
            let mut body = self.query_operand()?;
            if !intersect {
                body = self.set_operations(body, true)?;
            }
            rest.push(SetTerm { operator, all, body });
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(QueryBody::SetOperation { first: Box::new(first), rest })
    }

    fn query_operand(&mut self) -> Result<QueryBody> {
        if self.eat("SELECT") {
            self.select().map(QueryBody::Select)
        } else if self.eat("VALUES") {
            self.list(Self::table_row).map(QueryBody::Values)
        } else if self.eat("TABLE") {
            let table = NamedTable { name: self.table_name()?, alias: None, hints: Vec::new() };
            let (items, from) = (vec![SelectItem::Wildcard(None)], vec![TableRef::Table(table)]);
            Ok(QueryBody::Select(Box::new(Select { items, from, ..Select::default() })))
        } else {
            self.subquery().map(as_operand)
        }
    }

    fn table_row(&mut self) -> Result<Vec<Expr>> {
        self.expect("ROW")?;
        match self.value_row(0)? {
            row if row.is_empty() => Err(errors::empty_values_row()),
            row if row.contains(&Expr::Default) => Err(errors::default_in_values()),
            row => Ok(row),
        }
    }

    /// What follows SELECT.
    fn select(&mut self) -> Result<Box<Select>> {
        let mut select = Box::<Select>::default();
        select.time_limit_milliseconds = self.time_limit_hint();
        self.select_options(&mut select)?;
        let first = if self.eat("*") { SelectItem::Wildcard(None) } else { self.select_item()? };
        select.items.push(first);
        while self.eat(",") {
            select.items.push(self.select_item()?);
        }
        self.select_into()?;
        if self.eat("FROM") && !self.eat("DUAL") {
            select.from = self.table_references()?;
        }
        select.filter = self.after("WHERE", Self::expr)?;
        if self.eat_phrase("GROUP BY")? {
            self.group_by(&mut select)?;
        }
        select.having = self.after("HAVING", Self::expr)?;
        if self.eat("WINDOW") {
            select.windows = self.list(|parser| {
                let name = parser.name()?;
                parser.expect("AS")?;
                Ok((name, parser.window_definition()?))
            })?;
        }
        Ok(select)
    }

    /// The one optimizer hint that can change a statement's outcome. The rest stay comments.
    fn time_limit_hint(&self) -> Option<u64> {
        let skipped = self.lexer.sql.get(self.previous_end..self.token.start)?;
        let hints = str::from_utf8(skipped.trim_ascii_start().strip_prefix(b"/*+")?).ok()?;
        let hints = hints.split_once("*/")?.0.to_ascii_uppercase();
        let arguments = hints.split_once("MAX_EXECUTION_TIME")?.1.trim_start().strip_prefix('(')?;
        arguments.split_once(')')?.0.trim().parse().ok()
    }

    fn select_options(&mut self, select: &mut Select) -> Result<()> {
        let mut all = false;
        loop {
            match self.token.spelling {
                "ALL" => all = true,
                "DISTINCT" | "DISTINCTROW" => select.distinct = true,
                "STRAIGHT_JOIN" => select.straight_join = true,
                "SQL_CALC_FOUND_ROWS" => select.calc_found_rows = true,
                "SQL_NO_CACHE" => select.no_cache = true,
                "HIGH_PRIORITY" | "SQL_SMALL_RESULT" | "SQL_BIG_RESULT" | "SQL_BUFFER_RESULT" => {}
                _ if all && select.distinct => return Err(errors::wrong_usage("ALL", "DISTINCT")),
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    fn group_by(&mut self, select: &mut Select) -> Result<()> {
        if self.at_pair("CUBE", "(") {
            return Err(unsupported("CUBE"));
        }
        if self.at_pair("ROLLUP", "(") {
            self.advance();
            (select.group_by, select.rollup) = (self.parenthesized_list(Self::expr)?, true);
        } else {
            select.group_by = self.list(Self::expr)?;
            select.rollup = self.eat_pair("WITH", "ROLLUP");
        }
        Ok(())
    }

    fn select_item(&mut self) -> Result<SelectItem> {
        if self.at_table_wildcard() {
            return Ok(SelectItem::Wildcard(Some(self.starred_table_name()?)));
        }
        let start = self.token.start;
        let expr = self.expr()?;
        let name = if self.eat("AS") || self.at_name() || self.token.kind == Kind::String {
            result_column_name(&self.name_or_string()?)
        } else if let Expr::Column(column) = expr {
            return Ok(SelectItem::Column(column));
        } else {
            self.implicit_name(&expr, start)
        };
        Ok(SelectItem::Expr { expr, name })
    }

    /// Whether `table.*` or `database.table.*` starts here.
    fn at_table_wildcard(&self) -> bool {
        if !self.at_name() || self.lexer.next_byte() != b'.' {
            return false;
        }
        let mut lexer = self.lexer;
        let mut next = || lexer.next_token().spelling;
        next() == "." && (next() == "*" || (next() == "." && next() == "*"))
    }

    /// The name of a select item that starts at `start` and has no alias.
    fn implicit_name(&self, expr: &Expr, start: usize) -> String {
        let quoted = matches!(self.last_literal.kind, Kind::String | Kind::NationalString);
        let text =
            match expr {
                Expr::Literal(Literal::Null) => return "NULL".to_owned(),
                Expr::Literal(
                    Literal::Text(_) | Literal::Bytes(_) | Literal::Introduced { .. },
                ) if quoted => self.lexer.unquote(self.last_literal),
                Expr::Literal(Literal::Integer(_) | Literal::Decimal(_) | Literal::Double(_)) => {
                    self.source(self.last_literal).into()
                }
                _ => self.source(Token { start, end: self.previous_end, ..self.token }).into(),
            };
        result_column_name(&self.decode_lossily(&text[..text.len().min(4 * MAX_ALIAS_BYTES)]))
    }

    fn select_into(&mut self) -> Result<()> {
        if !self.eat("INTO") {
            return Ok(());
        }
        self.refuse(&["OUTFILE", "DUMPFILE"], "SELECT ... INTO OUTFILE or DUMPFILE")?;
        if self.query_depth > 1 || !matches!(self.into, IntoClause::Allowed) {
            return Err(errors::misplaced_into());
        }
        self.into = IntoClause::Found(self.list(|parser| {
            parser.refuse_program_variable()?;
            parser.at_sign_name()
        })?);
        Ok(())
    }

    /// Where only a stored program may have a name, MySQL reports it as undeclared.
    fn refuse_program_variable(&mut self) -> Result<()> {
        self.optional_name()?.map_or(Ok(()), |name| Err(errors::undeclared_variable(name)))
    }

    pub(super) fn order_by(&mut self) -> Result<Vec<OrderItem>> {
        if !self.eat_phrase("ORDER BY")? {
            return Ok(Vec::new());
        }
        self.list(Self::order_item)
    }

    pub(super) fn order_item(&mut self) -> Result<OrderItem> {
        Ok(OrderItem { expr: self.expr()?, descending: self.descending() })
    }

    /// `[ASC | DESC]`
    pub(super) fn descending(&mut self) -> bool {
        !self.eat("ASC") && self.eat("DESC")
    }

    pub(super) fn limit(&mut self) -> Result<Option<Limit>> {
        self.after("LIMIT", |parser| {
            let first = parser.row_count()?;
            Ok(match parser.after(",", Self::row_count)? {
                Some(count) => Limit { count, offset: Some(first) },
                None => Limit { count: first, offset: parser.after("OFFSET", Self::row_count)? },
            })
        })
    }

    pub(super) fn row_count(&mut self) -> Result<RowCount> {
        self.refuse_program_variable()?;
        if self.at("?") {
            self.parameter().map(RowCount::Parameter)
        } else {
            self.unsigned().map(RowCount::Literal)
        }
    }

    fn lock_clauses(&mut self) -> Result<Vec<LockClause>> {
        let mut locks = Vec::new();
        loop {
            let mut lock =
                LockClause { exclusive: false, tables: Vec::new(), wait: LockWait::Wait };
            if self.eat("FOR") {
                lock.exclusive = self.choice(&[("UPDATE", true), ("SHARE", false)])?;
                if self.eat("OF") {
                    lock.tables = self.list(Self::starred_table_name)?;
                }
                if self.eat("NOWAIT") {
                    lock.wait = LockWait::NoWait;
                } else if self.eat_phrase("SKIP LOCKED")? {
                    lock.wait = LockWait::SkipLocked;
                }
            } else if !self.eat_phrase("LOCK IN SHARE MODE")? {
                return Ok(locks);
            }
            locks.push(lock);
        }
    }
}
