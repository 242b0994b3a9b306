//! Collations: how text is ordered and matched, equal to MySQL 8.4 on every code point.
//!
//! A collation gives each character a list of weights, and strings compare as their weights do.

mod case;
mod key;
mod order;
mod search;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::key::skip_key;
pub(crate) use self::key::write_bytes_key;
pub use self::search::like_bytes;
use self::table::Table;
use crate::Charset;

/// Declares each collation once: variant, MySQL's id, name and character set.
macro_rules! collations {
    ($($(#[$attribute:meta])* $variant:ident = $id:literal $name:literal $charset:ident;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Collation {
            $($(#[$attribute])* #[serde(rename = $name)] $variant,)*
        }

        impl Collation {
            pub const ALL: [Self; [$($id),*].len()] = [$(Self::$variant),*];

            pub const fn id(self) -> u16 {
                match self { $(Self::$variant => $id,)* }
            }

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub const fn charset(self) -> Charset {
                match self { $(Self::$variant => Charset::$charset,)* }
            }
        }
    };
}

collations! {
    #[default]
    Utf8mb4_0900AiCi = 255 "utf8mb4_0900_ai_ci" Utf8mb4;
    Utf8mb4_0900Bin = 309 "utf8mb4_0900_bin" Utf8mb4;
    Utf8mb4Bin = 46 "utf8mb4_bin" Utf8mb4;
    Utf8mb4GeneralCi = 45 "utf8mb4_general_ci" Utf8mb4;
    Utf8mb4UnicodeCi = 224 "utf8mb4_unicode_ci" Utf8mb4;
    Utf8mb4Unicode520Ci = 246 "utf8mb4_unicode_520_ci" Utf8mb4;
    Utf8mb3GeneralCi = 33 "utf8mb3_general_ci" Utf8mb3;
    Utf8mb3UnicodeCi = 192 "utf8mb3_unicode_ci" Utf8mb3;
    Utf8mb3Bin = 83 "utf8mb3_bin" Utf8mb3;
    Latin1SwedishCi = 8 "latin1_swedish_ci" Latin1;
    Latin1GeneralCi = 48 "latin1_general_ci" Latin1;
    Latin1GeneralCs = 49 "latin1_general_cs" Latin1;
    Latin1Bin = 47 "latin1_bin" Latin1;
    AsciiGeneralCi = 11 "ascii_general_ci" Ascii;
    AsciiBin = 65 "ascii_bin" Ascii;
    Binary = 63 "binary" Binary;
}

impl Collation {
    /// Ignores case, and knows `utf8_` as the old spelling of `utf8mb3_`.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut name = name.to_ascii_lowercase();
        if name.starts_with("utf8_") {
            name.insert_str("utf8".len(), "mb3");
        }
        Self::ALL.into_iter().find(|collation| collation.name() == name)
    }

    pub fn from_id(id: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|collation| collation.id() == id)
    }

    /// Whether the shorter of two strings is compared as if spaces followed it.
    pub const fn pads_space(self) -> bool {
        !matches!(self, Self::Utf8mb4_0900AiCi | Self::Utf8mb4_0900Bin | Self::Binary)
    }

    /// Whether no two characters are equal: `binary` and the `_bin` collations.
    pub const fn is_binary_order(self) -> bool {
        matches!(self, Self::Latin1Bin) || self.table().is_none()
    }

    pub const fn ignores_case(self) -> bool {
        !self.is_binary_order() && !matches!(self, Self::Latin1GeneralCs)
    }

    /// `None` where the order is that of the UTF-8 bytes.
    const fn table(self) -> Option<&'static Table> {
        Some(match self {
            Self::Utf8mb4_0900AiCi => &table::UNICODE_9,
            Self::Utf8mb4Unicode520Ci => &table::UNICODE_5,
            Self::Utf8mb4UnicodeCi | Self::Utf8mb3UnicodeCi => &table::UNICODE_4,
            Self::Utf8mb4GeneralCi | Self::Utf8mb3GeneralCi | Self::AsciiGeneralCi => {
                &table::GENERAL
            }
            Self::Latin1SwedishCi => &table::LATIN1_SWEDISH,
            Self::Latin1GeneralCi => &table::LATIN1_GENERAL,
            Self::Latin1GeneralCs => &table::LATIN1_GENERAL_CASED,
            Self::Latin1Bin => &table::LATIN1_BINARY,
            Self::Utf8mb4_0900Bin
            | Self::Utf8mb4Bin
            | Self::Utf8mb3Bin
            | Self::AsciiBin
            | Self::Binary => return None,
        })
    }
}

impl fmt::Display for Collation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
