//! Table references and joins.

use sinter_types::{Result, limits};

use super::Parser;
use crate::ast::{
    DerivedTable, IndexHint, IndexHintKind, IndexHintPurpose, Join, JoinCondition, JoinKind,
    JsonTable, JsonTableColumn, NamedTable, Query, TableRef,
};
use crate::errors;

/// A join without its left side.
struct JoinStep {
    kind: JoinKind,
    right: TableRef,
    condition: JoinCondition,
}

/// What a pair of parentheses in a FROM clause holds.
enum Enclosed {
    /// It has no alias yet.
    Query(Box<Query>),
    Tables(TableRef),
}

fn join_all(first: TableRef, steps: impl IntoIterator<Item = JoinStep>) -> TableRef {
    steps.into_iter().fold(first, |left, JoinStep { kind, right, condition }| {
        TableRef::Join(Box::new(Join { kind, left, right, condition }))
    })
}

impl Parser<'_> {
    pub(super) fn table_references(&mut self) -> Result<Vec<TableRef>> {
        self.list(Self::table_reference)
    }

    fn table_reference(&mut self) -> Result<TableRef> {
        self.nested(|parser| {
            let first = parser.table_factor()?;
            parser.joins(first)
        })
    }

    /// Joins lean left, except that a late condition closes the last join that has none:
    /// `a JOIN b JOIN c ON x ON y` is `a JOIN (b JOIN c ON x) ON y`.
    fn joins(&mut self, first: TableRef) -> Result<TableRef> {
        let mut steps: Vec<JoinStep> = Vec::new();
        let mut table_count = 1;
        loop {
            let open = steps.iter().rposition(|step| step.condition == JoinCondition::None);
            if let Some(open) = open
                && let Some(condition) = self.join_condition()?
            {
                let inner = steps.split_off(open + 1);
                let closed = steps.pop().map(|JoinStep { kind, right, .. }| JoinStep {
                    kind,
                    right: join_all(right, inner),
                    condition,
                });
                steps.extend(closed);
            } else if let Some((kind, condition)) = self.join_operator()? {
                self.count_joined_table(&mut table_count)?;
                steps.push(JoinStep { kind, right: self.nested(Self::table_factor)?, condition });
            } else {
                break;
            }
        }
        let incomplete = |step: &JoinStep| {
            matches!(step.kind, JoinKind::Left | JoinKind::Right)
                && step.condition == JoinCondition::None
        };
        if steps.iter().any(incomplete) {
            return Err(self.unexpected());
        }
        Ok(join_all(first, steps))
    }

    fn count_joined_table(&mut self, table_count: &mut usize) -> Result<()> {
        *table_count += 1;
        if *table_count > limits::MAX_JOINED_TABLES {
            return Err(errors::too_many_tables(limits::MAX_JOINED_TABLES));
        }
        self.deepen()
    }

    fn join_operator(&mut self) -> Result<Option<(JoinKind, JoinCondition)>> {
        if self.eat("STRAIGHT_JOIN") {
            return Ok(Some((JoinKind::Straight, JoinCondition::None)));
        }
        if !matches!(self.token.spelling, "JOIN" | "INNER" | "CROSS" | "LEFT" | "RIGHT" | "NATURAL")
        {
            return Ok(None);
        }
        let natural = self.eat("NATURAL");
        let outer = self.eat_choice(&[("LEFT", JoinKind::Left), ("RIGHT", JoinKind::Right)]);
        self.eat_any(if outer.is_some() { &["OUTER"] } else { &["INNER", "CROSS"] });
        self.expect("JOIN")?;
        let condition = if natural { JoinCondition::Natural } else { JoinCondition::None };
        Ok(Some((outer.unwrap_or(JoinKind::Inner), condition)))
    }

    fn join_condition(&mut self) -> Result<Option<JoinCondition>> {
        if self.eat("ON") {
            return Ok(Some(JoinCondition::On(self.expr()?)));
        }
        Ok(self.after("USING", Self::names)?.map(JoinCondition::Using))
    }

    fn table_factor(&mut self) -> Result<TableRef> {
        if self.at("(") {
            match self.enclosed()? {
                Enclosed::Query(query) => self.derived_table(*query, false),
                Enclosed::Tables(tables) => Ok(tables),
            }
        } else if self.eat("LATERAL") {
            let query = self.subquery()?;
            self.derived_table(*query, true)
        } else if self.eat("JSON_TABLE") {
            self.json_table()
        } else if self.eat_phrase("{ OJ")? {
            let join = self.table_reference()?;
            self.expect("}")?;
            Ok(join)
        } else {
            self.named_table().map(TableRef::Table)
        }
    }

    /// In `((SELECT 1) ..`, only what follows the inner parentheses tells a query from a join.
    fn enclosed(&mut self) -> Result<Enclosed> {
        self.nested(|parser| parser.in_parentheses(Self::enclosed_content))
    }

    fn enclosed_content(&mut self) -> Result<Enclosed> {
        if self.at_query() {
            return self.query().map(Enclosed::Query);
        }
        let first = match self.at("(").then(|| self.enclosed()).transpose()? {
            Some(Enclosed::Query(query)) if self.at(")") => return Ok(Enclosed::Query(query)),
            Some(Enclosed::Query(query)) if self.at_query_continuation() => {
                return self.continue_query(query).map(Enclosed::Query);
            }
            Some(Enclosed::Query(query)) => self.derived_table(*query, false)?,
            Some(Enclosed::Tables(tables)) => tables,
            None => self.table_factor()?,
        };
        let first = self.joins(first)?;
        let (mut steps, mut table_count) = (Vec::new(), 1);
        while self.eat(",") {
            self.count_joined_table(&mut table_count)?;
            let right = self.table_reference()?;
            steps.push(JoinStep { kind: JoinKind::Inner, right, condition: JoinCondition::None });
        }
        Ok(Enclosed::Tables(join_all(first, steps)))
    }

    /// What follows a derived table's query.
    fn derived_table(&mut self, query: Query, lateral: bool) -> Result<TableRef> {
        let alias = self.table_alias()?.ok_or_else(errors::derived_table_needs_alias)?;
        let columns = self.optional_names()?;
        Ok(TableRef::Derived(Box::new(DerivedTable { lateral, query, alias, columns })))
    }

    fn named_table(&mut self) -> Result<NamedTable> {
        let name = self.table_name()?;
        self.refuse_partitioning()?;
        let alias = self.table_alias()?;
        let mut hints = Vec::new();
        while let Some(hint) = self.index_hint()? {
            hints.push(hint);
        }
        Ok(NamedTable { name, alias, hints })
    }

    pub(super) fn refuse_partitioning(&self) -> Result<()> {
        self.refuse(&["PARTITION", "PARTITIONING"], "partitioning")
    }

    fn index_hint(&mut self) -> Result<Option<IndexHint>> {
        use IndexHintKind::{Force, Ignore, Use};
        use IndexHintPurpose::{GroupBy, Join, OrderBy};
        let kind = self.eat_choice(&[("USE", Use), ("FORCE", Force), ("IGNORE", Ignore)]);
        let Some(kind) = kind else { return Ok(None) };
        self.expect_any(&["INDEX", "KEY"])?;
        let purpose = self.after("FOR", |parser| {
            parser.choice(&[("JOIN", Join), ("ORDER", OrderBy), ("GROUP", GroupBy)])
        })?;
        if matches!(purpose, Some(OrderBy | GroupBy)) {
            self.expect("BY")?;
        }
        let indexes = if kind == Use && self.eat_pair("(", ")") {
            Vec::new()
        } else {
            self.parenthesized_list(Self::index_name)?
        };
        Ok(Some(IndexHint { kind, purpose, indexes }))
    }

    pub(super) fn index_name(&mut self) -> Result<String> {
        if self.eat("PRIMARY") { Ok("PRIMARY".to_owned()) } else { self.name() }
    }

    /// What follows JSON_TABLE.
    fn json_table(&mut self) -> Result<TableRef> {
        self.expect("(")?;
        let document = self.expr()?;
        self.expect(",")?;
        let (path, columns) = (self.json_path()?, self.json_table_columns()?);
        self.expect(")")?;
        let alias = self.table_alias()?.ok_or_else(errors::table_function_needs_alias)?;
        Ok(TableRef::JsonTable(Box::new(JsonTable { document, path, columns, alias })))
    }

    fn json_table_columns(&mut self) -> Result<Vec<JsonTableColumn>> {
        self.expect("COLUMNS")?;
        self.nested(|parser| parser.parenthesized_list(Self::json_table_column))
    }

    fn json_table_column(&mut self) -> Result<JsonTableColumn> {
        if self.eat_pair("NESTED", "PATH") {
            let path = self.json_path()?;
            return Ok(JsonTableColumn::Nested { path, columns: self.json_table_columns()? });
        }
        let name = self.name()?;
        if self.eat_phrase("FOR ORDINALITY")? {
            return Ok(JsonTableColumn::Ordinality { name });
        }
        let mut column_type = self.column_type(&name)?;
        if self.eat("COLLATE") {
            self.column_collation(&mut column_type)?;
        }
        let exists = self.eat("EXISTS");
        self.expect("PATH")?;
        let path = self.json_path()?;
        if exists {
            return Ok(JsonTableColumn::Exists { name, column_type, path });
        }
        let (on_empty, on_error) = self.json_fallbacks()?;
        Ok(JsonTableColumn::Value { name, column_type, path, on_empty, on_error })
    }
}
