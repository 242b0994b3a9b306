//! Sequences. CREATE SEQUENCE arrives as a CREATE TABLE that has [`SequenceOptions`].

use super::{Expr, TableName};

/// The clauses as written. Their values are not checked against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SequenceOptions {
    pub start: Option<u64>,
    pub increment: Option<u64>,
    pub min: Option<u64>,
    pub max: Option<u64>,
    pub cache: Option<u64>,
}

impl SequenceOptions {
    /// What NO MINVALUE and NO MAXVALUE mean.
    pub const LOWEST: u64 = 1;
    pub const HIGHEST: u64 = i64::MAX as u64;
}

#[derive(Clone, Debug, PartialEq)]
pub struct AlterSequence {
    pub name: TableName,
    pub if_exists: bool,
    pub options: SequenceOptions,
    pub restart: Option<Restart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    AtStart,
    With(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SequenceCall {
    pub function: SequenceFunction,
    pub sequence: TableName,
    /// SETVAL's second argument.
    pub value: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceFunction {
    Next,
    Last,
    Set,
}

impl SequenceFunction {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Next => "nextval",
            Self::Last => "lastval",
            Self::Set => "setval",
        }
    }
}

impl Expr {
    /// Those that its calls name, outside subqueries.
    pub fn sequences(&self) -> Vec<&TableName> {
        let mut names = Vec::new();
        self.walk(&mut |node| {
            if let Self::SequenceCall(call) = node {
                names.push(&call.sequence);
            }
        });
        names
    }

    /// Lets `change` rewrite each of [`sequences`](Self::sequences).
    pub fn rename_sequences(&mut self, change: &impl Fn(&mut TableName)) {
        if let Self::SequenceCall(call) = self {
            change(&mut call.sequence);
        }
        self.for_each_child_mut(&mut |child| child.rename_sequences(change));
    }
}
