//! CREATE and ALTER SEQUENCE, and the functions that name a sequence.

use sinter_types::errors::unsupported;
use sinter_types::{IntSize, Result};

use super::Parser;
use crate::ast::{
    AlterSequence, ColumnDefinition, ColumnType, CreateTable, Expr, IndexKind, Restart,
    SequenceCall, SequenceFunction, SequenceOptions, Sign, TableElement, TableOptions, TableSource,
};
use crate::lexer::Kind;

const COLUMN: &str = "id";

impl Parser<'_> {
    /// What follows CREATE SEQUENCE.
    pub(super) fn create_sequence(&mut self) -> Result<CreateTable> {
        let (if_not_exists, name) = (self.if_not_exists()?, self.table_name()?);
        let (mut sequence, mut options) = (SequenceOptions::default(), TableOptions::default());
        while self.eat_sequence_option(&mut sequence)? || self.eat_table_option(&mut options)? {}
        options.sequence = Some(sequence);
        let source = TableSource::Definition { elements: counter_column(), options, query: None };
        Ok(CreateTable { name, temporary: false, if_not_exists, source })
    }

    /// What follows SEQUENCE at the end of a CREATE TABLE, which is the form that a dump has.
    pub(super) fn sequence_options(&mut self) -> Result<SequenceOptions> {
        let mut options = SequenceOptions::default();
        while self.eat_sequence_option(&mut options)? {}
        Ok(options)
    }

    /// What follows ALTER SEQUENCE.
    pub(super) fn alter_sequence(&mut self) -> Result<AlterSequence> {
        let (if_exists, name) = (self.if_exists()?, self.table_name()?);
        let (mut options, mut restart) = (SequenceOptions::default(), None);
        loop {
            if self.eat("RESTART") {
                let has_value =
                    self.eat("WITH") || self.at("=") || self.token.kind == Kind::Integer;
                let value = has_value.then(|| self.sequence_number()).transpose()?;
                restart = Some(value.map_or(Restart::AtStart, Restart::With));
            } else if !self.eat_sequence_option(&mut options)? {
                return Err(self.unexpected());
            }
            if self.at_statement_end() {
                return Ok(AlterSequence { name, if_exists, options, restart });
            }
        }
    }

    fn eat_sequence_option(&mut self, options: &mut SequenceOptions) -> Result<bool> {
        self.refuse(&["CYCLE"], "sequences that cycle")?;
        if self.eat("START") {
            self.eat("WITH");
            options.start = Some(self.sequence_number()?);
        } else if self.eat("INCREMENT") {
            self.eat("BY");
            options.increment = Some(self.sequence_number()?);
        } else if self.eat("MINVALUE") {
            options.min = Some(self.sequence_number()?);
        } else if self.eat("MAXVALUE") {
            options.max = Some(self.sequence_number()?);
        } else if self.eat("CACHE") {
            options.cache = Some(self.sequence_number()?);
        } else if self.eat("NOMINVALUE") || self.eat_pair("NO", "MINVALUE") {
            options.min = Some(SequenceOptions::LOWEST);
        } else if self.eat("NOMAXVALUE") || self.eat_pair("NO", "MAXVALUE") {
            options.max = Some(SequenceOptions::HIGHEST);
        } else if self.eat("NOCACHE") || self.eat_pair("NO", "CACHE") {
            options.cache = Some(0);
        } else {
            return Ok(self.eat("NOCYCLE") || self.eat_pair("NO", "CYCLE"));
        }
        Ok(true)
    }

    fn sequence_number(&mut self) -> Result<u64> {
        self.eat("=");
        self.refuse(&["-"], "negative numbers in a sequence")?;
        self.unsigned()
    }

    /// What stands between the parentheses.
    pub(super) fn sequence_call(&mut self, function: SequenceFunction) -> Result<Expr> {
        let (sequence, mut value) = (self.table_name()?, None);
        if function == SequenceFunction::Set {
            self.expect(",")?;
            value = Some(self.expr()?);
            if self.at(",") {
                return Err(unsupported("a third argument of SETVAL"));
            }
        }
        Ok(Expr::SequenceCall(Box::new(SequenceCall { function, sequence, value })))
    }
}

/// `id BIGINT AUTO_INCREMENT PRIMARY KEY`
fn counter_column() -> Vec<TableElement> {
    let column_type = ColumnType::Int { size: IntSize::Big, width: None, sign: Sign::Signed };
    let column = ColumnDefinition {
        nullable: Some(false),
        auto_increment: true,
        ..ColumnDefinition::new(COLUMN.to_owned(), column_type)
    };
    let key = column.key(IndexKind::Primary);
    vec![TableElement::Column(column), key]
}
