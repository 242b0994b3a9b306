//! The words and symbols that stand for operators, functions and units.

use super::{AggregateFunction, BinaryOperator, IntervalUnit, WindowFunction};

/// Gives each variant its name and any synonyms.
macro_rules! names {
    ($type:ident { $($variant:ident $name:literal $(| $synonym:literal)*,)* }) => {
        impl $type {
            /// In lower case.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub(crate) fn from_name(word: &[u8]) -> Option<Self> {
                const NAMES: &[(&str, $type)] =
                    &[$(($name, $type::$variant), $(($synonym, $type::$variant),)*)*];
                let entry = NAMES.iter().find(|entry| word.eq_ignore_ascii_case(entry.0.as_bytes()));
                entry.map(|entry| entry.1)
            }
        }
    };
}

names!(AggregateFunction {
    Count "count",
    Sum "sum",
    Avg "avg",
    Min "min",
    Max "max",
    BitAnd "bit_and",
    BitOr "bit_or",
    BitXor "bit_xor",
    GroupConcat "group_concat",
    JsonArrayAgg "json_arrayagg",
    JsonObjectAgg "json_objectagg",
    StddevPop "std" | "stddev" | "stddev_pop",
    StddevSamp "stddev_samp",
    VarPop "variance" | "var_pop",
    VarSamp "var_samp",
});

names!(WindowFunction {
    RowNumber "row_number",
    Rank "rank",
    DenseRank "dense_rank",
    PercentRank "percent_rank",
    CumeDist "cume_dist",
    Ntile "ntile",
    Lag "lag",
    Lead "lead",
    FirstValue "first_value",
    LastValue "last_value",
    NthValue "nth_value",
});

names!(IntervalUnit {
    Microsecond "microsecond",
    Second "second",
    Minute "minute",
    Hour "hour",
    Day "day",
    Week "week",
    Month "month",
    Quarter "quarter",
    Year "year",
    SecondMicrosecond "second_microsecond",
    MinuteMicrosecond "minute_microsecond",
    MinuteSecond "minute_second",
    HourMicrosecond "hour_microsecond",
    HourSecond "hour_second",
    HourMinute "hour_minute",
    DayMicrosecond "day_microsecond",
    DaySecond "day_second",
    DayMinute "day_minute",
    DayHour "day_hour",
    YearMonth "year_month",
});

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::IntegerDivide => "DIV",
            Self::Modulo => "%",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
        }
    }
}
