//! Immutable, versioned definitions of databases, tables and indexes.
