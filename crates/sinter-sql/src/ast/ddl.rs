//! Statements that define databases, tables, indexes and views.

use sinter_types::{Charset, Collation, IntSize};

use super::{Account, AlterSequence, Duplicates, Expr, Query, SequenceOptions, TableName};

#[derive(Clone, Debug, PartialEq)]
pub enum Ddl {
    CreateDatabase {
        name: String,
        if_not_exists: bool,
        encoding: Encoding,
    },
    AlterDatabase {
        name: Option<String>,
        encoding: Encoding,
    },
    DropDatabase {
        name: String,
        if_exists: bool,
    },
    /// Also CREATE SEQUENCE.
    CreateTable(CreateTable),
    /// Also CREATE INDEX and DROP INDEX.
    AlterTable(AlterTable),
    DropTables {
        tables: Vec<TableName>,
        if_exists: bool,
        temporary: bool,
    },
    RenameTables(Vec<(TableName, TableName)>),
    Truncate(TableName),
    /// Also ALTER VIEW.
    CreateView(CreateView),
    DropViews {
        views: Vec<TableName>,
        if_exists: bool,
    },
    AlterSequence(AlterSequence),
    DropSequences {
        sequences: Vec<TableName>,
        if_exists: bool,
    },
}

impl Ddl {
    /// Whether it defines a view, or fills a new table.
    pub fn has_query(&self) -> bool {
        match self {
            Self::CreateTable(creation) => creation.query().is_some(),
            other => matches!(other, Self::CreateView(_)),
        }
    }

    /// CREATE TEMPORARY TABLE or DROP TEMPORARY TABLE.
    pub fn is_temporary(&self) -> bool {
        matches!(
            self,
            Self::CreateTable(CreateTable { temporary: true, .. })
                | Self::DropTables { temporary: true, .. }
        )
    }
}

/// CHARACTER SET and COLLATE clauses. The parser does not check that they agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    pub charset: Option<Charset>,
    pub collation: Option<Collation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: TableName,
    pub temporary: bool,
    pub if_not_exists: bool,
    pub source: TableSource,
}

impl CreateTable {
    pub fn query(&self) -> Option<&(Duplicates, Box<Query>)> {
        match &self.source {
            TableSource::Definition { query, .. } => query.as_ref(),
            TableSource::Like(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Like(TableName),
    Definition {
        elements: Vec<TableElement>,
        options: TableOptions,
        /// `[IGNORE | REPLACE] AS SELECT ..`
        query: Option<(Duplicates, Box<Query>)>,
    },
}

/// Keys and checks written on a column follow it as elements of their own.
#[derive(Clone, Debug, PartialEq)]
pub enum TableElement {
    Column(ColumnDefinition),
    Index(IndexDefinition),
    ForeignKey(ForeignKey),
    Check(Check),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    pub engine: Option<String>,
    pub auto_increment: Option<u64>,
    /// The table is a sequence.
    pub sequence: Option<SequenceOptions>,
    pub encoding: Encoding,
    pub comment: Option<String>,
    /// The column that PROPERTIES names, or `Some(None)` for NONE.
    pub properties: Option<Option<String>>,
    /// Empty for `SHARD BY DEFAULT`.
    pub shard_by: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDefinition {
    pub name: String,
    pub column_type: ColumnType,
    /// NULL or NOT NULL, where it is written or another attribute implies it.
    pub nullable: Option<bool>,
    pub default: Option<DefaultClause>,
    /// `ON UPDATE CURRENT_TIMESTAMP`, with its precision.
    pub on_update_now: Option<u32>,
    pub auto_increment: bool,
    pub generated: Option<GeneratedClause>,
    pub invisible: bool,
    pub comment: String,
}

impl ColumnDefinition {
    /// With no attributes.
    pub fn new(name: String, column_type: ColumnType) -> Self {
        Self {
            name,
            column_type,
            nullable: None,
            default: None,
            on_update_now: None,
            auto_increment: false,
            generated: None,
            invisible: false,
            comment: String::new(),
        }
    }

    /// The key that PRIMARY KEY or UNIQUE makes when it is written on the column.
    pub fn key(&self, kind: IndexKind) -> TableElement {
        let source = KeySource::Column { name: self.name.clone(), prefix: None };
        let parts = vec![KeyPart { source, descending: false }];
        let comment = String::new();
        TableElement::Index(IndexDefinition {
            kind,
            name: None,
            parts,
            shard_by: Vec::new(),
            is_async: false,
            parser: None,
            invisible: false,
            comment,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefaultClause {
    /// A literal, perhaps negated.
    Literal(Expr),
    /// `CURRENT_TIMESTAMP`, with its precision.
    Now(u32),
    /// An expression in parentheses.
    Expression(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedClause {
    pub expression: Expr,
    pub stored: bool,
}

/// A type as written, without its synonyms. Sizes are not checked against their limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Int {
        size: IntSize,
        width: Option<u32>,
        sign: Sign,
    },
    /// `BOOL`, which is `TINYINT(1)`.
    Bool,
    Decimal {
        precision: Option<u32>,
        scale: Option<u32>,
        sign: Sign,
    },
    /// A precision without a scale counts bits, and chooses between FLOAT and DOUBLE.
    Float {
        precision: Option<u32>,
        scale: Option<u32>,
        sign: Sign,
    },
    Double {
        digits: Option<(u32, u32)>,
        sign: Sign,
    },
    Bit {
        bits: u32,
    },
    Year {
        width: Option<u32>,
    },
    Date,
    Time {
        precision: u32,
    },
    DateTime {
        precision: u32,
    },
    Timestamp {
        precision: u32,
    },
    Json,
    /// BINARY, VARBINARY and BLOB have the binary character set. `binary_order` is the BINARY
    /// attribute, which asks for the character set's `_bin` collation.
    String {
        kind: StringKind,
        encoding: Encoding,
        binary_order: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Signed,
    Unsigned,
    /// ZEROFILL, which implies UNSIGNED.
    Zerofill,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StringKind {
    Char(u32),
    VarChar(u32),
    TinyText,
    /// With a length, the smallest TEXT type that holds that many characters.
    Text(Option<u32>),
    MediumText,
    LongText,
    Enum(Vec<String>),
    Set(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct IndexDefinition {
    pub kind: IndexKind,
    /// The index's name, or else its constraint's.
    pub name: Option<String>,
    pub parts: Vec<KeyPart>,
    pub shard_by: Vec<String>,
    pub is_async: bool,
    /// WITH PARSER
    pub parser: Option<String>,
    pub invisible: bool,
    pub comment: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    Primary,
    Unique,
    Plain,
    FullText,
    Search,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyPart {
    pub source: KeySource,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeySource {
    Column {
        name: String,
        prefix: Option<u32>,
    },
    Expression(Expr),
    /// `(CAST(array AS type ARRAY))`, a multi-valued part. The expression is the cast.
    Elements(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForeignKey {
    pub name: Option<String>,
    pub index_name: Option<String>,
    pub columns: Vec<String>,
    pub parent: TableName,
    pub parent_columns: Vec<String>,
    pub on_delete: Option<ReferenceAction>,
    pub on_update: Option<ReferenceAction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceAction {
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
    NoAction,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub name: Option<String>,
    pub condition: Expr,
    pub enforced: bool,
    /// The column that it was written on, and which alone it may name.
    pub column: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AlterTable {
    pub table: TableName,
    pub actions: Vec<AlterAction>,
    /// `ALGORITHM = INSTANT`. Other algorithms and LOCK clauses cap how much a change may block
    /// others, which none does.
    pub must_be_instant: bool,
}

impl AlterTable {
    pub fn new(table: TableName, actions: Vec<AlterAction>) -> Self {
        Self { table, actions, must_be_instant: false }
    }
}

/// Keys and checks written on a column follow its action as actions of their own.
#[derive(Clone, Debug, PartialEq)]
pub enum AlterAction {
    AddColumn {
        column: ColumnDefinition,
        position: Option<ColumnPosition>,
    },
    /// CHANGE and MODIFY.
    ChangeColumn {
        name: String,
        column: ColumnDefinition,
        position: Option<ColumnPosition>,
    },
    RenameColumn {
        from: String,
        to: String,
    },
    DropColumn(String),
    /// SET DEFAULT, or with `None` DROP DEFAULT.
    SetColumnDefault {
        column: String,
        default: Option<DefaultClause>,
    },
    SetColumnVisible {
        column: String,
        visible: bool,
    },
    AddIndex(IndexDefinition),
    /// DROP PRIMARY KEY drops the index `PRIMARY`.
    DropIndex(String),
    RenameIndex {
        from: String,
        to: String,
    },
    SetIndexVisible {
        index: String,
        visible: bool,
    },
    AddForeignKey(ForeignKey),
    DropForeignKey(String),
    AddCheck(Check),
    DropCheck(String),
    DropConstraint(String),
    SetCheckEnforced {
        name: String,
        enforced: bool,
    },
    Rename(TableName),
    SetOptions(TableOptions),
    /// CONVERT TO CHARACTER SET. No character set means the database's.
    Convert(Encoding),
    /// ENABLE KEYS and DISABLE KEYS.
    SetKeysEnabled(bool),
    OrderBy(Vec<String>),
    Force,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnPosition {
    First,
    After(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: TableName,
    pub mode: ViewMode,
    pub algorithm: ViewAlgorithm,
    pub definer: Option<Account>,
    /// SQL SECURITY INVOKER
    pub invoker_rights: bool,
    pub columns: Vec<String>,
    pub query: Query,
    pub check_option: Option<CheckOption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewMode {
    Create,
    CreateOrReplace,
    Alter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewAlgorithm {
    Undefined,
    Merge,
    TempTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckOption {
    Cascaded,
    Local,
}
