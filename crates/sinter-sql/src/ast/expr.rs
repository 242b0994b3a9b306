//! Expressions.

use sinter_types::{Charset, Collation};

use super::{OrderItem, Query, SequenceCall, Window};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Literal),
    Column(Box<ColumnName>),
    /// `?`, numbered from 0 in the order of the text.
    Parameter(usize),
    UserVariable(String),
    SystemVariable(Box<SystemVariable>),
    /// `@name := value`
    Assign {
        variable: Box<str>,
        value: Box<Expr>,
    },
    /// Bare `DEFAULT`: only as a whole value in INSERT, UPDATE and SET.
    Default,
    /// `DEFAULT(column)`
    DefaultOf(Box<ColumnName>),
    /// `VALUES(column)` in ON DUPLICATE KEY UPDATE.
    InsertedValue(Box<ColumnName>),
    /// Two or more values: `(a, b)` or `ROW(a, b)`.
    Row(Vec<Expr>),

    /// Two or more terms.
    And(Vec<Expr>),
    /// Two or more terms.
    Or(Vec<Expr>),
    Xor(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Unary minus, also before a number. Unary plus leaves no node.
    Negate(Box<Expr>),
    BitNot(Box<Expr>),
    Binary {
        operator: BinaryOperator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        operator: Comparison,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `IS [NOT] NULL` and `IS [NOT] UNKNOWN`
    IsNull {
        operand: Box<Expr>,
        negated: bool,
    },
    /// `IS [NOT] TRUE` and `IS [NOT] FALSE`
    IsTruth {
        operand: Box<Expr>,
        truth: bool,
        negated: bool,
    },
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        negated: bool,
    },
    InList {
        operand: Box<Expr>,
        list: Box<[Expr]>,
        negated: bool,
    },
    Like {
        operand: Box<Expr>,
        pattern: Box<Expr>,
        escape: Option<Box<Expr>>,
        negated: bool,
    },
    MemberOf {
        operand: Box<Expr>,
        array: Box<Expr>,
    },
    Case(Box<Case>),
    Collate {
        operand: Box<Expr>,
        collation: Collation,
    },

    Subquery(Box<Query>),
    Exists(Box<Query>),
    /// Also `= ANY` and, negated, `<> ALL`.
    InSubquery {
        operand: Box<Expr>,
        query: Box<Query>,
        negated: bool,
    },
    /// A comparison with `ALL (query)`, or else with `ANY` or `SOME`.
    Quantified {
        operator: Comparison,
        operand: Box<Expr>,
        all: bool,
        query: Box<Query>,
    },

    Call(Box<Call>),
    Aggregate(Box<Aggregate>),
    WindowCall(Box<WindowCall>),
    /// `CAST(x AS type)`, `CONVERT(x, type)` and `BINARY x`
    Cast {
        operand: Box<Expr>,
        target: CastType,
    },
    /// `CONVERT(x USING charset)`
    ConvertCharset {
        operand: Box<Expr>,
        charset: Charset,
    },
    /// `CHAR(code, ... [USING charset])`; the character set is binary unless one is named.
    Char {
        codes: Box<[Expr]>,
        charset: Charset,
    },
    /// Every form of `TRIM`. Without `remove`, it removes spaces.
    Trim {
        side: TrimSide,
        remove: Option<Box<Expr>>,
        operand: Box<Expr>,
    },
    /// `x + INTERVAL n unit`, `DATE_ADD`, `DATE_SUB`, `ADDDATE`, `SUBDATE` and `TIMESTAMPADD`
    AddInterval {
        operand: Box<Expr>,
        amount: Box<Expr>,
        unit: IntervalUnit,
        subtract: bool,
    },
    Extract {
        unit: IntervalUnit,
        operand: Box<Expr>,
    },
    TimestampDiff {
        unit: IntervalUnit,
        start: Box<Expr>,
        end: Box<Expr>,
    },
    JsonValue(Box<JsonValue>),
    Match(Box<Match>),
    /// `NEXTVAL`, `LASTVAL` and `SETVAL`
    SequenceCall(Box<SequenceCall>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Integer(u64),
    /// Digits with a point, or too many of them for `Integer`.
    Decimal(String),
    /// A number with an exponent. Finite.
    Double(f64),
    /// A string, decoded from the client's character set.
    Text(String),
    /// A string that is not valid text in the client's character set, such as a blob in quotes.
    Bytes(Vec<u8>),
    /// `_latin1'..'`, `_binary 0x..` or `N'..'`: bytes, as sent, to be read in `charset`.
    Introduced {
        charset: Charset,
        bytes: Box<[u8]>,
    },
    /// `0x1F` or `x'1F'`
    Hex(Vec<u8>),
    /// `0b101` or `b'101'`, most significant byte first.
    Bit(Vec<u8>),
    /// `DATE '..'`. The text of the temporal literals is not checked.
    Date(String),
    Time(String),
    Timestamp(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnName {
    pub database: Option<String>,
    pub table: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SystemVariable {
    pub scope: Option<VariableScope>,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableScope {
    Session,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    IntegerDivide,
    /// `%`, `MOD` and `MOD(a, b)`
    Modulo,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NullSafeEqual,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub operand: Option<Expr>,
    /// WHEN and THEN.
    pub branches: Vec<(Expr, Expr)>,
    pub otherwise: Option<Expr>,
}

/// `MATCH (columns) AGAINST (query)`
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Each is an [`Expr::Column`].
    pub columns: Vec<Expr>,
    pub query: Expr,
    pub is_boolean: bool,
}

/// A call of a scalar function, whose name is in lower case.
///
/// Special syntax arrives here too:
///
/// | Written | Call |
/// |---|---|
/// | `CURRENT_TIMESTAMP`, `LOCALTIME`, `LOCALTIMESTAMP` | `now()` |
/// | `CURRENT_DATE`, `CURRENT_TIME` | `curdate()`, `curtime()` |
/// | `CURRENT_USER`, `UTC_DATE`, `UTC_TIME`, `UTC_TIMESTAMP` | the same, with parentheses |
/// | `SUBSTRING(s FROM a FOR b)`, `POSITION(a IN s)` | `substring(s, a, b)`, `locate(a, s)` |
/// | `c->'p'`, `c->>'p'` | `json_extract(c, 'p')`, inside `json_unquote` |
/// | `s REGEXP p`, `a SOUNDS LIKE b` | `regexp_like(s, p)`, `soundex(a) = soundex(b)` |
/// | two pipes under PIPES_AS_CONCAT | `concat(a, b)` |
/// | `GET_FORMAT(DATE, f)` | `get_format('DATE', f)` |
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub function: AggregateFunction,
    /// Empty for `COUNT(*)`. Several for `COUNT(DISTINCT ..)`, GROUP_CONCAT and JSON_OBJECTAGG.
    pub arguments: Vec<Expr>,
    pub distinct: bool,
    /// GROUP_CONCAT only.
    pub order_by: Vec<OrderItem>,
    /// GROUP_CONCAT only.
    pub separator: Option<String>,
    pub window: Option<Window>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateFunction {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    GroupConcat,
    JsonArrayAgg,
    JsonObjectAgg,
    /// Also STD and STDDEV.
    StddevPop,
    StddevSamp,
    /// Also VARIANCE.
    VarPop,
    VarSamp,
}

/// A call of a function that exists only over a window. The parser checks the argument count.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub arguments: Vec<Expr>,
    pub window: Window,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,
    Lead,
    FirstValue,
    LastValue,
    NthValue,
}

/// The target of a cast. Lengths, precisions and scales are not checked against their limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastType {
    Signed,
    Unsigned,
    /// Plain `DECIMAL` is `DECIMAL(10, 0)`.
    Decimal {
        precision: u32,
        scale: u32,
    },
    Float,
    Double,
    Char {
        length: Option<u32>,
        charset: Option<Charset>,
    },
    Binary {
        length: Option<u32>,
    },
    Date,
    Time {
        precision: u32,
    },
    DateTime {
        precision: u32,
    },
    Year,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrimSide {
    Both,
    Leading,
    Trailing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalUnit {
    Microsecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    SecondMicrosecond,
    MinuteMicrosecond,
    MinuteSecond,
    HourMicrosecond,
    HourSecond,
    HourMinute,
    DayMicrosecond,
    DaySecond,
    DayMinute,
    DayHour,
    YearMonth,
}

/// `JSON_VALUE(document, path [RETURNING type] [.. ON EMPTY] [.. ON ERROR])`
#[derive(Clone, Debug, PartialEq)]
pub struct JsonValue {
    pub document: Expr,
    pub path: String,
    pub returning: Option<CastType>,
    pub on_empty: JsonFallback,
    pub on_error: JsonFallback,
}

/// What JSON_VALUE and JSON_TABLE do when a path finds nothing, or nothing usable.
#[derive(Clone, Debug, PartialEq)]
pub enum JsonFallback {
    Null,
    Error,
    /// A literal, perhaps negated.
    Default(Expr),
}

impl Expr {
    /// An unqualified column.
    pub fn column(name: impl Into<String>) -> Self {
        Self::Column(Box::new(ColumnName { database: None, table: None, name: name.into() }))
    }

    pub fn call(name: impl Into<String>, arguments: Vec<Expr>) -> Self {
        Self::Call(Box::new(Call { name: name.into(), arguments }))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Literal(Literal::Text(text.into()))
    }
}
