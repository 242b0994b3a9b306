//! CREATE TABLE and CREATE INDEX: keys, constraints and table options.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use super::function::{ArrayCast, MISPLACED_ARRAY_CAST};
use crate::ast::{
    AlterAction, AlterTable, Check, CreateTable, Expr, ForeignKey, IndexDefinition, IndexKind,
    KeyPart, KeySource, ReferenceAction, TableElement, TableOptions, TableSource,
};
use crate::lexer::Kind;

/// Table options that tune MySQL's storage engines and mean nothing to a query.
const STORAGE_OPTIONS: &[&str] = &[
    "AUTOEXTEND_SIZE",
    "AVG_ROW_LENGTH",
    "CHECKSUM",
    "COMPRESSION",
    "DELAY_KEY_WRITE",
    "KEY_BLOCK_SIZE",
    "MAX_ROWS",
    "MIN_ROWS",
    "PACK_KEYS",
    "ROW_FORMAT",
    "STATS_AUTO_RECALC",
    "STATS_PERSISTENT",
    "STATS_SAMPLE_PAGES",
];

const INDEX_KINDS: [(&str, IndexKind); 3] = [
    ("UNIQUE", IndexKind::Unique),
    ("FULLTEXT", IndexKind::FullText),
    ("SEARCH", IndexKind::Search),
];

impl Parser<'_> {
    /// What follows CREATE, for a table.
    pub(super) fn create_table(&mut self) -> Result<CreateTable> {
        let temporary = self.eat("TEMPORARY");
        self.expect("TABLE")?;
        let (if_not_exists, name) = (self.if_not_exists()?, self.table_name()?);
        let source = if self.eat("LIKE") {
            TableSource::Like(self.table_name()?)
        } else if self.eat_pair("(", "LIKE") {
            let model = self.table_name()?;
            self.expect(")")?;
            TableSource::Like(model)
        } else {
            self.table_definition()?
        };
        Ok(CreateTable { name, temporary, if_not_exists, source })
    }

    fn table_definition(&mut self) -> Result<TableSource> {
        let mut elements = Vec::new();
        if self.at_parenthesized_names() {
            elements = self.table_elements()?;
        }
        let mut options = TableOptions::default();
        let mut more = self.eat_table_option(&mut options)?;
        while more {
            let after_comma = self.eat(",");
            more = self.eat_table_option(&mut options)?;
            if after_comma && !more {
                return Err(self.unexpected());
            }
        }
        options.sequence = self.after("SEQUENCE", Self::sequence_options)?;
        self.refuse_partitioning()?;
        let mut query = None;
        if !self.at_statement_end() {
            let duplicates = self.duplicates();
            self.eat("AS");
            query = Some((duplicates, self.query()?));
        }
        Ok(TableSource::Definition { elements, options, query })
    }

    /// Columns, keys and constraints in parentheses.
    pub(super) fn table_elements(&mut self) -> Result<Vec<TableElement>> {
        let mut elements = Vec::new();
        self.parenthesized_list(|parser| {
            if parser.at_column_definition() {
                let (column, constraints) = parser.column_definition()?;
                elements.push(TableElement::Column(column));
                elements.extend(constraints);
            } else {
                elements.push(parser.constraint()?);
            }
            Ok(())
        })?;
        Ok(elements)
    }

    /// SEARCH is not reserved, but no type is called INDEX or KEY.
    pub(super) fn at_column_definition(&self) -> bool {
        self.at_name() && !self.at_pair("SEARCH", "INDEX") && !self.at_pair("SEARCH", "KEY")
    }

    /// A key, a foreign key or a check.
    pub(super) fn constraint(&mut self) -> Result<TableElement> {
        self.refuse(&["SPATIAL"], "spatial types")?;
        let constraint = self.after("CONSTRAINT", Self::optional_name)?;
        let may_be_index = constraint.is_none();
        let name = constraint.flatten();
        if self.eat("CHECK") {
            return self.check(name, None).map(TableElement::Check);
        }
        if self.eat_phrase("FOREIGN KEY")? {
            let (index_name, columns) = (self.optional_name()?, self.names()?);
            self.expect("REFERENCES")?;
            let key = ForeignKey { name, index_name, columns, ..self.references()? };
            return Ok(TableElement::ForeignKey(key));
        }
        let kind = if self.eat_phrase("PRIMARY KEY")? {
            IndexKind::Primary
        } else if may_be_index && self.eat_any(&["INDEX", "KEY"]) {
            IndexKind::Plain
        } else {
            let kind = self.choice(if may_be_index { &INDEX_KINDS } else { &INDEX_KINDS[..1] })?;
            self.eat_any(&["INDEX", "KEY"]);
            kind
        };
        let name = self.optional_name()?.or(name);
        self.eat_index_type()?;
        self.index_definition(kind, name).map(TableElement::Index)
    }

    /// What follows CHECK.
    pub(super) fn check(&mut self, name: Option<String>, column: Option<String>) -> Result<Check> {
        let condition = self.in_parentheses(Self::expr)?;
        Ok(Check { name, condition, enforced: self.eat_enforcement().unwrap_or(true), column })
    }

    pub(super) fn eat_enforcement(&mut self) -> Option<bool> {
        if self.eat_pair("NOT", "ENFORCED") {
            Some(false)
        } else {
            self.eat("ENFORCED").then_some(true)
        }
    }

    /// What follows REFERENCES: the parent's side of a foreign key.
    pub(super) fn references(&mut self) -> Result<ForeignKey> {
        let (parent, parent_columns) = (self.table_name()?, self.optional_names()?);
        if self.eat("MATCH") {
            self.expect_any(&["FULL", "PARTIAL", "SIMPLE"])?;
        }
        let (mut on_delete, mut on_update) = (None, None);
        while self.eat("ON") {
            if on_delete.is_none() && self.eat("DELETE") {
                on_delete = Some(self.reference_action()?);
            } else if on_update.is_none() && self.eat("UPDATE") {
                on_update = Some(self.reference_action()?);
            } else {
                return Err(self.unexpected());
            }
        }
        let (name, index_name, columns) = (None, None, Vec::new());
        Ok(ForeignKey { name, index_name, columns, parent, parent_columns, on_delete, on_update })
    }

    fn reference_action(&mut self) -> Result<ReferenceAction> {
        use ReferenceAction::*;
        if self.eat("SET") {
            self.choice(&[("NULL", SetNull), ("DEFAULT", SetDefault)])
        } else if self.eat_phrase("NO ACTION")? {
            Ok(NoAction)
        } else {
            self.choice(&[("RESTRICT", Restrict), ("CASCADE", Cascade)])
        }
    }

    /// What follows CREATE, for an index.
    pub(super) fn create_index(&mut self) -> Result<AlterTable> {
        let kind = self.eat_choice(&INDEX_KINDS);
        self.expect("INDEX")?;
        let name = self.name()?;
        self.eat_index_type()?;
        self.expect("ON")?;
        let table = self.table_name()?;
        let index = self.index_definition(kind.unwrap_or(IndexKind::Plain), Some(name))?;
        self.index_alteration(table, AlterAction::AddIndex(index))
    }

    /// Every index is ordered, whichever type it asks for.
    fn eat_index_type(&mut self) -> Result<bool> {
        let found = self.eat_any(&["USING", "TYPE"]);
        if found {
            self.refuse(&["RTREE"], "spatial types")?;
            self.expect_any(&["BTREE", "HASH"])?;
        }
        Ok(found)
    }

    /// An index's parts and options.
    fn index_definition(
        &mut self,
        kind: IndexKind,
        name: Option<String>,
    ) -> Result<IndexDefinition> {
        let parts = self.parenthesized_list(Self::key_part)?;
        let mut index = IndexDefinition {
            kind,
            name,
            parts,
            shard_by: Vec::new(),
            is_async: false,
            parser: None,
            invisible: false,
            comment: String::new(),
        };
        let has_words = matches!(kind, IndexKind::FullText | IndexKind::Search);
        loop {
            if let Some(visible) = self.eat_visibility() {
                index.invisible = !visible;
            } else if self.eat("COMMENT") {
                index.comment = self.string()?;
            } else if has_words && self.eat_phrase("WITH PARSER")? {
                index.parser = Some(self.name()?);
            } else if !has_words && self.eat("ASYNC") {
                index.is_async = true;
            } else if !has_words && self.eat_phrase("SHARD BY")? {
                index.shard_by = self.names()?;
            } else if self.eat("KEY_BLOCK_SIZE") {
                self.eat("=");
                self.unsigned()?;
            } else if has_words || !self.eat_index_type()? {
                return Ok(index);
            }
        }
    }

    pub(super) fn eat_visibility(&mut self) -> Option<bool> {
        self.eat_choice(&[("VISIBLE", true), ("INVISIBLE", false)])
    }

    fn key_part(&mut self) -> Result<KeyPart> {
        let source = if self.at("(") {
            self.array_cast = ArrayCast::Allowed;
            let expression = self.in_parentheses(Self::expr)?;
            match (std::mem::replace(&mut self.array_cast, ArrayCast::Forbidden), expression) {
                (ArrayCast::Found, cast @ Expr::Cast { .. }) => KeySource::Elements(cast),
                (ArrayCast::Found, _) => return Err(unsupported(MISPLACED_ARRAY_CAST)),
                (_, expression) => KeySource::Expression(expression),
            }
        } else {
            let name = self.name()?;
            KeySource::Column { prefix: self.optional_size(&name)?, name }
        };
        Ok(KeyPart { source, descending: self.descending() })
    }

    pub(super) fn eat_table_option(&mut self, options: &mut TableOptions) -> Result<bool> {
        if self.eat_encoding_option(&mut options.encoding)? {
            return Ok(true);
        }
        if self.eat("PROPERTIES") {
            self.eat("=");
            options.properties = Some(if self.eat("NONE") { None } else { Some(self.name()?) });
            return Ok(true);
        }
        if self.eat_phrase("SHARD BY")? {
            options.shard_by = Some(if self.eat("DEFAULT") { Vec::new() } else { self.names()? });
            return Ok(true);
        }
        self.refuse(&["TABLESPACE", "DATA", "INDEX", "STORAGE"], "tablespaces")?;
        self.refuse(&["UNION", "INSERT_METHOD"], "MERGE tables")?;
        self.refuse(&["CONNECTION"], "FEDERATED tables")?;
        self.refuse(&["SECONDARY_ENGINE", "ENGINE_ATTRIBUTE"], self.token.spelling)?;
        let option = self.token.spelling;
        if !self.eat_any(&["ENGINE", "AUTO_INCREMENT", "COMMENT"]) && !self.eat_any(STORAGE_OPTIONS)
        {
            return Ok(false);
        }
        self.eat("=");
        match option {
            "ENGINE" => options.engine = Some(self.name_or_string()?),
            "AUTO_INCREMENT" => options.auto_increment = Some(self.unsigned()?),
            "COMMENT" => options.comment = Some(self.string()?),
            _ if self.at("DEFAULT") || self.token.kind == Kind::Integer => _ = self.advance(),
            _ => _ = self.name_or_string()?,
        }
        Ok(true)
    }
}
