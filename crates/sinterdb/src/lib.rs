//! A MySQL-compatible database for tables that are large, busy and always changing.
