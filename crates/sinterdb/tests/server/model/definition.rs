//! Values, columns, indexes and constraints, as far as the model knows them.

use std::fmt;

use super::codes::*;

/// Tables, columns and indexes keep theirs through every change.
pub type Identity = u32;

/// Every table has this column, and no change drops or renames it. It need not be unique.
pub const ID: Identity = 0;
/// The keys of the table `parent`, which never changes.
pub const PARENTS: std::ops::Range<i64> = 0..150;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Number(i64),
    Text(String),
}

impl fmt::Display for Value {
    /// As a literal.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(f, "NULL"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "'{text}'"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    TinyInt,
    Int,
    BigInt,
    /// It is only ever given whole numbers.
    Decimal,
    Varchar {
        length: usize,
        ignores_case: bool,
    },
}

impl Type {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Varchar { .. })
    }

    /// As `information_schema` shows it.
    pub fn name(self) -> String {
        match self {
            Self::TinyInt => "tinyint".into(),
            Self::Int => "int".into(),
            Self::BigInt => "bigint".into(),
            Self::Decimal => "decimal(22,2)".into(),
            Self::Varchar { length, .. } => format!("varchar({length})"),
        }
    }

    pub fn collation(self) -> Option<&'static str> {
        let Self::Varchar { ignores_case, .. } = self else { return None };
        Some(if ignores_case { "utf8mb4_0900_ai_ci" } else { "utf8mb4_bin" })
    }

    /// The value as a column of this type stores it.
    pub fn take(self, value: &Value) -> Result<Value, &'static [u16]> {
        let number = match (self, value) {
            (_, Value::Null) => return Ok(Value::Null),
            (Self::Varchar { length, .. }, _) => {
                let text = self.show(value);
                return if text.len() <= length { Ok(Value::Text(text)) } else { Err(TOO_LONG) };
            }
            (_, Value::Number(number)) => *number,
            (_, Value::Text(text)) => text.parse().map_err(|_| NOT_A_NUMBER)?,
        };
        let fits = match self {
            Self::TinyInt => i8::try_from(number).is_ok(),
            Self::Int => i32::try_from(number).is_ok(),
            _ => true,
        };
        if fits { Ok(Value::Number(number)) } else { Err(OUT_OF_RANGE) }
    }

    /// As a result shows it.
    pub fn show(self, value: &Value) -> String {
        match value {
            Value::Text(text) => text.clone(),
            Value::Number(number) if self == Self::Decimal => format!("{number}.00"),
            _ => value.to_string(),
        }
    }
}

/// What a row holds for a column that it was given no value for.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Nothing,
    Constant(Value),
    /// `DEFAULT (id + 1)`
    Expression,
    /// `AS (id * 2)`
    Generated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub identity: Identity,
    pub name: String,
    pub data_type: Type,
    pub nullable: bool,
    pub source: Source,
}

impl Column {
    /// `None` if an INSERT must give a value.
    pub fn default_for(&self, id: i64) -> Option<Value> {
        match &self.source {
            Source::Nothing => self.nullable.then_some(Value::Null),
            Source::Constant(value) => Some(value.clone()),
            Source::Expression => Some(Value::Number(id + 1)),
            Source::Generated => Some(Value::Number(id * 2)),
        }
    }

    /// What a row shows that was written while the table lacked the column.
    pub fn filling_for(&self, id: i64) -> Value {
        let is_text = self.data_type.is_text();
        let implicit = if is_text { Value::Text(String::new()) } else { Value::Number(0) };
        self.default_for(id).unwrap_or(implicit)
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.source, Source::Expression | Source::Generated)
    }

    pub fn sql(&self) -> String {
        let collation = self.data_type.collation().map(|name| format!(" COLLATE {name}"));
        let null = if self.nullable { "NULL" } else { "NOT NULL" };
        let rest = match &self.source {
            Source::Nothing => null.to_owned(),
            Source::Constant(value) => format!("{null} DEFAULT {value}"),
            Source::Expression => format!("{null} DEFAULT (id + 1)"),
            Source::Generated => format!("AS (id * 2) STORED {null}"),
        };
        format!("{} {}{} {rest}", self.name, self.data_type.name(), collation.unwrap_or_default())
    }
}

pub const PRIMARY: &str = "PRIMARY";

#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub identity: Identity,
    pub name: String,
    pub parts: Vec<Part>,
    pub unique: bool,
    pub visible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub column: Identity,
    pub prefix: Option<usize>,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: String,
    pub column: Identity,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// A CHECK on the number of characters.
    ShorterThan(usize),
    HasParent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub columns: Vec<Column>,
    /// In order of identity.
    pub indexes: Vec<Index>,
    /// In order of name.
    pub constraints: Vec<Constraint>,
}

impl Definition {
    pub fn find(&self, identity: Identity) -> Option<&Column> {
        self.columns.iter().find(|column| column.identity == identity)
    }

    pub fn column(&self, identity: Identity) -> &Column {
        self.find(identity).unwrap()
    }

    pub fn position(&self, identity: Identity) -> Option<usize> {
        self.columns.iter().position(|column| column.identity == identity)
    }

    pub fn primary_key(&self) -> Option<&Index> {
        self.indexes.iter().find(|index| index.name == PRIMARY)
    }

    pub fn is_in_primary_key(&self, column: Identity) -> bool {
        self.primary_key().is_some_and(|key| key.parts.iter().any(|part| part.column == column))
    }

    pub fn can_refer_by(&self, column: Identity) -> bool {
        self.find(column).is_some_and(|it| it.data_type == Type::Int && !it.is_computed())
            && self.indexes.iter().any(|index| index.parts[0].column == column)
    }

    pub fn parts_sql(&self, index: &Index) -> String {
        let sql = |part: &Part| {
            let prefix = part.prefix.map(|length| format!("({length})")).unwrap_or_default();
            let direction = if part.descending { " DESC" } else { "" };
            format!("{}{prefix}{direction}", self.column(part.column).name)
        };
        index.parts.iter().map(sql).collect::<Vec<_>>().join(", ")
    }

    /// The errors that it deserves whatever the rows are.
    pub fn flaws(&self) -> Vec<u16> {
        let mut codes = Vec::new();
        if repeats(self.columns.iter().map(|column| &column.name)) {
            codes.extend(DUPLICATE_COLUMN);
        }
        if repeats(self.indexes.iter().map(|index| &index.name)) {
            codes.extend(DUPLICATE_INDEX);
        }
        if self.columns.iter().any(|it| it.nullable && self.is_in_primary_key(it.identity)) {
            codes.extend(NULL_IN_PRIMARY_KEY);
        }
        let mut keys = self.constraints.iter().filter(|it| it.rule == Rule::HasParent);
        if keys.any(|key| !self.can_refer_by(key.column)) {
            codes.extend(FOREIGN_KEY_BROKEN);
        }
        codes
    }
}

pub fn repeats<T: Ord>(items: impl Iterator<Item = T>) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    !items.into_iter().all(|item| seen.insert(item))
}
