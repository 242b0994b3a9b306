//! The `sql_mode` variable.

use std::fmt;

use crate::{Result, errors};

bitflags::bitflags! {
    /// Declared in the order in which MySQL lists the modes, with its bits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct SqlMode: u64 {
        const REAL_AS_FLOAT = 1 << 0;
        const PIPES_AS_CONCAT = 1 << 1;
        const ANSI_QUOTES = 1 << 2;
        const IGNORE_SPACE = 1 << 3;
        const ONLY_FULL_GROUP_BY = 1 << 5;
        const NO_UNSIGNED_SUBTRACTION = 1 << 6;
        const NO_DIR_IN_CREATE = 1 << 7;
        const ANSI = 1 << 18;
        const NO_AUTO_VALUE_ON_ZERO = 1 << 19;
        const NO_BACKSLASH_ESCAPES = 1 << 20;
        const STRICT_TRANS_TABLES = 1 << 21;
        const STRICT_ALL_TABLES = 1 << 22;
        const NO_ZERO_IN_DATE = 1 << 23;
        const NO_ZERO_DATE = 1 << 24;
        const ALLOW_INVALID_DATES = 1 << 25;
        const ERROR_FOR_DIVISION_BY_ZERO = 1 << 26;
        const TRADITIONAL = 1 << 27;
        const HIGH_NOT_PRECEDENCE = 1 << 29;
        const NO_ENGINE_SUBSTITUTION = 1 << 30;
        const PAD_CHAR_TO_FULL_LENGTH = 1 << 31;
        const TIME_TRUNCATE_FRACTIONAL = 1 << 32;
    }
}

impl SqlMode {
    const CAREFUL_WRITES: Self = Self::STRICT_TRANS_TABLES
        .union(Self::NO_ZERO_IN_DATE)
        .union(Self::NO_ZERO_DATE)
        .union(Self::ERROR_FOR_DIVISION_BY_ZERO)
        .union(Self::NO_ENGINE_SUBSTITUTION);

    /// Reads a comma-separated list, and adds the modes that ANSI and TRADITIONAL stand for.
    pub fn parse(list: &str) -> Result<Self> {
        let mut mode = Self::empty();
        for name in list.trim_end_matches(' ').split(',').filter(|name| !name.is_empty()) {
            mode |= Self::from_name(&name.to_ascii_uppercase())
                .ok_or_else(|| errors::wrong_value_for_variable("sql_mode", name))?;
        }
        if mode.contains(Self::ANSI) {
            mode |= Self::REAL_AS_FLOAT | Self::PIPES_AS_CONCAT | Self::ANSI_QUOTES;
            mode |= Self::IGNORE_SPACE | Self::ONLY_FULL_GROUP_BY;
        }
        if mode.contains(Self::TRADITIONAL) {
            mode |= Self::CAREFUL_WRITES | Self::STRICT_ALL_TABLES;
        }
        Ok(mode)
    }

    pub fn is_strict(self) -> bool {
        self.intersects(Self::STRICT_TRANS_TABLES | Self::STRICT_ALL_TABLES)
    }
}

impl Default for SqlMode {
    fn default() -> Self {
        Self::ONLY_FULL_GROUP_BY | Self::CAREFUL_WRITES
    }
}

impl fmt::Display for SqlMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(","))
    }
}
