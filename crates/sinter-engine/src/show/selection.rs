//! Builds the query that stands for a SHOW statement.

use sinter_sql::ast::{
    Call, ColumnName, Comparison, DerivedTable, Expr, Literal, NamedTable, Query, QueryBody,
    Select, SelectItem, ShowFilter, TableName, TableRef,
};

use crate::system_database::INFORMATION_SCHEMA;

/// Some columns and rows of a system table. It needs no ORDER BY: the rows come in order.
pub struct Selection {
    database: &'static str,
    table: &'static str,
    items: Vec<SelectItem>,
    conditions: Vec<Expr>,
    /// The column that LIKE tests.
    matched: Expr,
}

impl Selection {
    /// Each column of a table of `information_schema` goes with its heading. LIKE tests the first.
    pub fn of(table: &'static str, columns: &[(&str, &str)]) -> Self {
        let items = columns.iter().map(|(name, heading)| item(column(name), heading)).collect();
        let matched = column(columns[0].0);
        Self { database: INFORMATION_SCHEMA, table, items, conditions: Vec::new(), matched }
    }

    pub fn in_database(self, database: &'static str) -> Self {
        Self { database, ..self }
    }

    pub fn matching(self, name: &str) -> Self {
        Self { matched: column(name), ..self }
    }

    pub fn only(mut self, name: &str, value: &str) -> Self {
        self.conditions.push(equals(column(name), value));
        self
    }

    /// Adds a column, cut to `length` characters if that is given.
    pub fn with_start_of(mut self, name: &str, heading: &str, length: Option<u64>) -> Self {
        let value = length.map_or(column(name), |length| {
            let arguments = vec![column(name), Expr::Literal(Literal::Integer(length))];
            Expr::Call(Box::new(Call { name: "left".into(), arguments }))
        });
        self.items.push(item(value, heading));
        self
    }

    pub fn into_query(mut self, filter: Option<&ShowFilter>) -> Query {
        if let Some(ShowFilter::Like(pattern)) = filter {
            // A dump asks about each table by name, and only an equality narrows the listing.
            let equality = sole_match(pattern).map(|name| equals(self.matched.clone(), &name));
            self.conditions.extend(equality);
            let (operand, pattern) = (Box::new(self.matched), Box::new(text(pattern)));
            let escape = Some(Box::new(text("\\")));
            self.conditions.push(Expr::Like { operand, pattern, escape, negated: false });
        }
        let name = TableName { database: Some(self.database.into()), name: self.table.into() };
        let table = TableRef::Table(NamedTable { name, alias: None, hints: Vec::new() });
        let condition = self.conditions.into_iter().reduce(|all, next| Expr::And(vec![all, next]));
        let query = select(self.items, table, condition);
        let Some(ShowFilter::Where(condition)) = filter else { return query };
        // WHERE names the headings, which only an enclosing query can see.
        let shown =
            DerivedTable { lateral: false, query, alias: self.table.into(), columns: Vec::new() };
        let everything = vec![SelectItem::Wildcard(None)];
        select(everything, TableRef::Derived(Box::new(shown)), Some(condition.clone()))
    }
}

/// The text that a pattern without wildcards stands for.
fn sole_match(pattern: &str) -> Option<String> {
    let mut name = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        name.push(match character {
            '%' | '_' => return None,
            '\\' => characters.next()?,
            _ => character,
        });
    }
    Some(name)
}

fn equals(operand: Expr, value: &str) -> Expr {
    let (left, right) = (Box::new(operand), Box::new(text(value)));
    Expr::Compare { operator: Comparison::Equal, left, right }
}

fn select(items: Vec<SelectItem>, from: TableRef, filter: Option<Expr>) -> Query {
    QueryBody::Select(Box::new(Select { items, from: vec![from], filter, ..Select::default() }))
        .into()
}

fn item(expr: Expr, heading: &str) -> SelectItem {
    SelectItem::Expr { expr, name: heading.to_owned() }
}

fn column(name: &str) -> Expr {
    Expr::Column(Box::new(ColumnName { database: None, table: None, name: name.to_owned() }))
}

fn text(value: &str) -> Expr {
    Expr::Literal(Literal::Text(value.to_owned()))
}
