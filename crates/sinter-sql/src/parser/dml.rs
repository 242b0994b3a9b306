//! INSERT, REPLACE, UPDATE, DELETE and LOAD DATA.

use sinter_types::Result;

use super::Parser;
use crate::ast::{
    Assignment, Delete, Duplicates, Expr, Insert, InsertSource, LoadData, NamedTable, RowAlias,
    Statement, TableName, TableRef, TextFormat, Update, With,
};
use crate::errors;
use crate::lexer::Kind;

impl Parser<'_> {
    /// What follows INSERT or REPLACE.
    pub(super) fn insert(&mut self, replace: bool) -> Result<Statement> {
        self.eat_any(&["LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY"]);
        let ignore = !replace && self.eat("IGNORE");
        self.eat("INTO");
        let table = self.table_name()?;
        self.refuse_partitioning()?;
        let (columns, source) = if self.eat("SET") {
            let assignments = self.list(Self::assignment)?.into_iter();
            let (columns, row) = assignments.map(|it| (it.column, it.value)).unzip();
            (columns, InsertSource::Values(vec![row]))
        } else if !self.eat_pair("(", ")") && self.at_parenthesized_names() {
            (self.parenthesized_list(Self::column_name)?, self.insert_source()?)
        } else {
            (Vec::new(), self.insert_source()?)
        };
        let (mut row_alias, mut on_duplicate) = (None, Vec::new());
        if !replace && matches!(source, InsertSource::Values(_)) && self.eat("AS") {
            row_alias = Some(RowAlias { name: self.name()?, columns: self.optional_names()? });
        }
        if !replace && self.eat_phrase("ON DUPLICATE KEY UPDATE")? {
            on_duplicate = self.list(Self::assignment)?;
        }
        let insert = Insert { replace, ignore, table, columns, source, row_alias, on_duplicate };
        Ok(Statement::Insert(Box::new(insert)))
    }

    /// Whether the parenthesis here opens something other than a query.
    pub(super) fn at_parenthesized_names(&self) -> bool {
        self.at("(")
            && !matches!(self.peek().spelling, "(" | "SELECT" | "WITH" | "TABLE" | "VALUES")
    }

    fn insert_source(&mut self) -> Result<InsertSource> {
        if !self.eat_any(&["VALUES", "VALUE"]) {
            return self.query().map(InsertSource::Query);
        }
        let explicit_rows = self.at("ROW");
        let mut width = 0;
        let rows = self.list(|parser| {
            if explicit_rows {
                parser.expect("ROW")?;
            }
            parser.value_row(width).inspect(|row| width = row.len())
        })?;
        Ok(InsertSource::Values(rows))
    }

    /// `(value, ..)`, which may be empty.
    pub(super) fn value_row(&mut self, expected_width: usize) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let mut row = Vec::with_capacity(expected_width);
        if !self.at(")") {
            row.push(self.expr_or_default()?);
            while self.eat(",") {
                row.push(self.expr_or_default()?);
            }
        }
        self.expect(")")?;
        Ok(row)
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let column = self.column_name()?;
        self.expect_equals()?;
        Ok(Assignment { column, value: self.expr_or_default()? })
    }

    pub(super) fn expect_equals(&mut self) -> Result<()> {
        self.expect_any(&["=", ":="])
    }

    /// What follows UPDATE.
    pub(super) fn update(&mut self, with: Option<With>) -> Result<Statement> {
        self.eat("LOW_PRIORITY");
        let ignore = self.eat("IGNORE");
        let tables = self.table_references()?;
        self.expect("SET")?;
        let assignments = self.list(Self::assignment)?;
        let filter = self.after("WHERE", Self::expr)?;
        let (order_by, limit) = (self.order_by()?, self.after("LIMIT", Self::row_count)?);
        if matches!(tables[..], [TableRef::Join(_)] | [_, _, ..]) {
            if !order_by.is_empty() {
                return Err(errors::wrong_usage("UPDATE", "ORDER BY"));
            }
            if limit.is_some() {
                return Err(errors::wrong_usage("UPDATE", "LIMIT"));
            }
        }
        let update = Update { with, ignore, tables, assignments, filter, order_by, limit };
        Ok(Statement::Update(Box::new(update)))
    }

    /// What follows DELETE.
    pub(super) fn delete(&mut self, with: Option<With>) -> Result<Statement> {
        let mut ignore = false;
        while self.at("IGNORE") || self.at("LOW_PRIORITY") || self.at("QUICK") {
            ignore |= self.advance().spelling == "IGNORE";
        }
        let (targets, tables) = self.delete_tables()?;
        let filter = self.after("WHERE", Self::expr)?;
        let (mut order_by, mut limit) = (Vec::new(), None);
        if targets.is_empty() {
            (order_by, limit) = (self.order_by()?, self.after("LIMIT", Self::row_count)?);
        }
        let delete = Delete { with, ignore, targets, tables, filter, order_by, limit };
        Ok(Statement::Delete(Box::new(delete)))
    }

    fn delete_tables(&mut self) -> Result<(Vec<TableName>, Vec<TableRef>)> {
        let from_first = self.eat("FROM");
        let name = self.starred_table_name()?;
        if from_first && !self.at(",") && !self.at("USING") {
            let table = NamedTable { name, alias: self.table_alias()?, hints: Vec::new() };
            self.refuse_partitioning()?;
            return Ok((Vec::new(), vec![TableRef::Table(table)]));
        }
        let mut targets = vec![name];
        while self.eat(",") {
            targets.push(self.starred_table_name()?);
        }
        self.expect(if from_first { "USING" } else { "FROM" })?;
        Ok((targets, self.table_references()?))
    }

    /// What follows LOAD.
    pub(super) fn load_data(&mut self) -> Result<Statement> {
        self.refuse(&["XML"], "LOAD XML")?;
        self.refuse(&["INDEX"], "LOAD INDEX")?;
        self.expect("DATA")?;
        self.eat_any(&["LOW_PRIORITY", "CONCURRENT"]);
        let local = self.eat("LOCAL");
        self.expect("INFILE")?;
        let (file, duplicates) = (self.string()?, self.duplicates());
        self.expect("INTO TABLE")?;
        let table = self.table_name()?;
        self.refuse_partitioning()?;
        let charset = self.eat_charset_keyword().then(|| self.charset()).transpose()?;
        let format = self.text_format()?;
        let ignore_lines = self.after("IGNORE", Self::unsigned)?;
        if ignore_lines.is_some() {
            self.expect_any(&["LINES", "ROWS"])?;
        }
        let mut targets = Vec::new();
        if !self.eat_pair("(", ")") && self.at("(") {
            targets = self.parenthesized_list(|parser| match parser.token.kind {
                Kind::AtName => parser.at_sign_name().map(Expr::UserVariable),
                _ => Ok(Expr::Column(Box::new(parser.column_name()?))),
            })?;
        }
        let assignments = self.after("SET", |parser| parser.list(Self::assignment))?;
        Ok(Statement::LoadData(Box::new(LoadData {
            local,
            file,
            duplicates,
            table,
            charset,
            format,
            ignore_lines: ignore_lines.unwrap_or(0),
            targets,
            assignments: assignments.unwrap_or_default(),
        })))
    }

    /// `[IGNORE | REPLACE]`
    pub(super) fn duplicates(&mut self) -> Duplicates {
        self.eat_choice(&[("IGNORE", Duplicates::Ignore), ("REPLACE", Duplicates::Replace)])
            .unwrap_or(Duplicates::Fail)
    }

    fn text_format(&mut self) -> Result<TextFormat> {
        let mut format = TextFormat {
            field_end: b"\t".into(),
            enclosure: Vec::new(),
            escape: b"\\".into(),
            line_start: Vec::new(),
            line_end: b"\n".into(),
        };
        if self.eat_any(&["FIELDS", "COLUMNS"]) {
            self.delimiters(&mut [
                ("TERMINATED BY", &mut format.field_end),
                ("ENCLOSED BY", &mut format.enclosure),
                ("ESCAPED BY", &mut format.escape),
            ])?;
        }
        if self.eat("LINES") {
            self.delimiters(&mut [
                ("STARTING BY", &mut format.line_start),
                ("TERMINATED BY", &mut format.line_end),
            ])?;
        }
        Ok(format)
    }

    /// One or more of the `clauses`, in any order.
    fn delimiters(&mut self, clauses: &mut [(&str, &mut Vec<u8>)]) -> Result<()> {
        let start = self.token.start;
        'clauses: loop {
            // OPTIONALLY matters only to a writer.
            if self.at_pair("OPTIONALLY", "ENCLOSED") {
                self.advance();
            }
            for (phrase, delimiter) in &mut *clauses {
                if self.eat_phrase(phrase)? {
                    **delimiter = self.bytes()?;
                    continue 'clauses;
                }
            }
            return if self.token.start == start { Err(self.unexpected()) } else { Ok(()) };
        }
    }
}
