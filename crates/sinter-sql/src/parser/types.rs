//! The types of columns and of casts.

use sinter_types::errors::unsupported;
use sinter_types::{Charset, IntSize, Result, SqlMode};

use super::Parser;
use crate::ast::{CastType, ColumnType, Encoding, Sign, StringKind};
use crate::errors;
use crate::lexer::Kind;

const SPATIAL_TYPES: &[&str] = &[
    "GEOMETRY",
    "GEOMETRYCOLLECTION",
    "GEOMCOLLECTION",
    "LINESTRING",
    "MULTILINESTRING",
    "MULTIPOINT",
    "MULTIPOLYGON",
    "POINT",
    "POLYGON",
];

fn integer_size(keyword: &str) -> Option<IntSize> {
    Some(match keyword {
        "TINYINT" | "INT1" => IntSize::Tiny,
        "SMALLINT" | "INT2" => IntSize::Small,
        "MEDIUMINT" | "MIDDLEINT" | "INT3" => IntSize::Medium,
        "INT" | "INTEGER" | "INT4" => IntSize::Regular,
        "BIGINT" | "INT8" => IntSize::Big,
        _ => return None,
    })
}

fn string_in(kind: StringKind, charset: Option<Charset>, binary_order: bool) -> ColumnType {
    ColumnType::String { kind, encoding: Encoding { charset, collation: None }, binary_order }
}

impl Parser<'_> {
    /// `column` names what the type is for, in errors.
    pub(super) fn column_type(&mut self, column: &str) -> Result<ColumnType> {
        self.refuse(SPATIAL_TYPES, "spatial types")?;
        let token = self.advance();
        if let Some(size) = integer_size(token.spelling) {
            let width = self.optional_size(column)?;
            return Ok(ColumnType::Int { size, width, sign: self.sign() });
        }
        let keyword = match token.spelling {
            "REAL" if self.has_mode(SqlMode::REAL_AS_FLOAT) => "FLOAT",
            keyword => keyword,
        };
        Ok(match keyword {
            "BOOL" | "BOOLEAN" => ColumnType::Bool,
            "DECIMAL" | "DEC" | "NUMERIC" | "FIXED" => {
                let (precision, scale) = self.precision_and_scale(column)?;
                ColumnType::Decimal { precision, scale, sign: self.sign() }
            }
            "FLOAT" | "FLOAT4" => {
                let (precision, scale) = self.precision_and_scale(column)?;
                ColumnType::Float { precision, scale, sign: self.sign() }
            }
            "DOUBLE" | "FLOAT8" | "REAL" => {
                self.eat("PRECISION");
                let digits = self.after("(", |parser| {
                    let precision = parser.size(column)?;
                    parser.expect(",")?;
                    let scale = parser.size(column)?;
                    parser.expect(")").map(|()| (precision, scale))
                })?;
                ColumnType::Double { digits, sign: self.sign() }
            }
            "BIT" => ColumnType::Bit { bits: self.optional_size(column)?.unwrap_or(1) },
            "YEAR" => {
                let width = self.optional_size(column)?;
                self.sign();
                ColumnType::Year { width }
            }
            "DATE" => ColumnType::Date,
            "TIME" => ColumnType::Time { precision: self.fraction_digits(column)? },
            "DATETIME" => ColumnType::DateTime { precision: self.fraction_digits(column)? },
            "TIMESTAMP" => ColumnType::Timestamp { precision: self.fraction_digits(column)? },
            "JSON" => ColumnType::Json,
            _ => self.string_type(keyword, column)?.ok_or_else(|| self.syntax_error(token))?,
        })
    }

    /// What follows `keyword`, if that starts a string type.
    fn string_type(&mut self, keyword: &str, column: &str) -> Result<Option<ColumnType>> {
        let national = matches!(keyword, "NATIONAL" | "NCHAR" | "NVARCHAR");
        let mut binary = keyword.ends_with("BINARY") || keyword.ends_with("BLOB");
        let kind = match keyword {
            "VARCHAR" | "VARCHARACTER" | "NVARCHAR" | "VARBINARY" => self.varchar(column)?,
            "NATIONAL" | "NCHAR" if self.eat("VARCHAR") => self.varchar(column)?,
            "CHAR" | "CHARACTER" | "NCHAR" | "NATIONAL" | "BINARY" => {
                if keyword == "NATIONAL" {
                    self.expect_any(&["CHAR", "CHARACTER"])?;
                }
                if !binary && self.eat("VARYING") {
                    self.varchar(column)?
                } else {
                    StringKind::Char(self.optional_size(column)?.unwrap_or(1))
                }
            }
            "TINYTEXT" | "TINYBLOB" => StringKind::TinyText,
            "TEXT" | "BLOB" => StringKind::Text(self.optional_size(column)?),
            "MEDIUMTEXT" | "MEDIUMBLOB" => StringKind::MediumText,
            "LONGTEXT" | "LONGBLOB" => StringKind::LongText,
            "LONG" => {
                binary = self.eat("VARBINARY");
                _ = binary || self.eat("VARCHAR") || self.eat_pair("CHAR", "VARYING");
                StringKind::MediumText
            }
            "ENUM" => StringKind::Enum(self.parenthesized_list(Self::text)?),
            "SET" => StringKind::Set(self.parenthesized_list(Self::text)?),
            _ => return Ok(None),
        };
        Ok(Some(if binary {
            string_in(kind, Some(Charset::Binary), false)
        } else if national {
            string_in(kind, Some(Charset::Utf8mb3), self.eat("BINARY"))
        } else {
            let binary_first = self.eat("BINARY");
            let charset = self.type_charset()?;
            string_in(kind, charset, binary_first || self.eat("BINARY"))
        }))
    }

    fn varchar(&mut self, column: &str) -> Result<StringKind> {
        self.in_parentheses(|parser| parser.size(column)).map(StringKind::VarChar)
    }

    fn type_charset(&mut self) -> Result<Option<Charset>> {
        self.refuse(&["UNICODE"], "character set ucs2")?;
        if self.eat_charset_keyword() {
            return self.charset().map(Some);
        }
        Ok(self.eat_choice(&[("ASCII", Charset::Latin1), ("BYTE", Charset::Binary)]))
    }

    fn sign(&mut self) -> Sign {
        const WORDS: &[(&str, Sign)] =
            &[("SIGNED", Sign::Signed), ("UNSIGNED", Sign::Unsigned), ("ZEROFILL", Sign::Zerofill)];
        std::iter::from_fn(|| self.eat_choice(WORDS)).max().unwrap_or(Sign::Signed)
    }

    fn size(&mut self, column: &str) -> Result<u32> {
        if self.token.kind != Kind::Integer {
            return Err(self.unexpected());
        }
        let size = self.unsigned().ok().and_then(|size| u32::try_from(size).ok());
        size.ok_or_else(|| errors::size_out_of_range(column))
    }

    /// `(size)`, if present.
    pub(super) fn optional_size(&mut self, column: &str) -> Result<Option<u32>> {
        self.at("(").then(|| self.in_parentheses(|parser| parser.size(column))).transpose()
    }

    fn fraction_digits(&mut self, column: &str) -> Result<u32> {
        Ok(self.optional_size(column)?.unwrap_or(0))
    }

    /// Nothing, `(precision)` or `(precision, scale)`.
    fn precision_and_scale(&mut self, column: &str) -> Result<(Option<u32>, Option<u32>)> {
        if !self.at("(") {
            return Ok((None, None));
        }
        self.in_parentheses(|parser| {
            Ok((Some(parser.size(column)?), parser.after(",", |parser| parser.size(column))?))
        })
    }

    pub(super) fn cast_type(&mut self) -> Result<CastType> {
        const CAST: &str = "CAST";
        self.refuse(SPATIAL_TYPES, "spatial types")?;
        let token = self.advance();
        Ok(match token.spelling {
            sign @ ("SIGNED" | "UNSIGNED") => {
                self.eat_any(&["INT", "INTEGER"]);
                if sign == "SIGNED" { CastType::Signed } else { CastType::Unsigned }
            }
            "DECIMAL" | "DEC" => match self.precision_and_scale(CAST)? {
                (None | Some(0), None | Some(0)) => CastType::Decimal { precision: 10, scale: 0 },
                (precision, scale) => CastType::Decimal {
                    precision: precision.unwrap_or(0),
                    scale: scale.unwrap_or(0),
                },
            },
            "FLOAT" => match self.optional_size(CAST)? {
                None | Some(..=24) => CastType::Float,
                Some(..=53) => CastType::Double,
                Some(bits) => return Err(errors::float_cast_too_precise(bits)),
            },
            "REAL" if self.has_mode(SqlMode::REAL_AS_FLOAT) => CastType::Float,
            "DOUBLE" | "REAL" => {
                self.eat("PRECISION");
                CastType::Double
            }
            "CHAR" | "CHARACTER" => {
                let (length, charset) = (self.optional_size("cast as char")?, self.type_charset()?);
                if self.at("BINARY") {
                    return Err(unsupported("CAST(... AS CHAR BINARY)"));
                }
                CastType::Char { length, charset }
            }
            "NCHAR" => {
                let length = self.optional_size("cast as char")?;
                CastType::Char { length, charset: Some(Charset::Utf8mb3) }
            }
            "BINARY" => CastType::Binary { length: self.optional_size("cast as binary")? },
            "DATE" => CastType::Date,
            "TIME" => CastType::Time { precision: self.fraction_digits(CAST)? },
            "DATETIME" => CastType::DateTime { precision: self.fraction_digits(CAST)? },
            "YEAR" => CastType::Year,
            "JSON" => CastType::Json,
            _ => return Err(self.syntax_error(token)),
        })
    }
}
