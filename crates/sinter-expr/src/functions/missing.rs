//! MySQL's functions that Sinter lacks, which are told apart from misspelled names.

const NAMES: &[&str] = &[
    "benchmark",
    "current_role",
    "extractvalue",
    "geomcollection",
    "geometrycollection",
    "icu_version",
    "json_schema_valid",
    "json_schema_validation_report",
    "json_storage_free",
    "json_storage_size",
    "linestring",
    "load_file",
    "master_pos_wait",
    "multilinestring",
    "multipoint",
    "multipolygon",
    "point",
    "polygon",
    "ps_current_thread_id",
    "ps_thread_id",
    "roles_graphml",
    "source_pos_wait",
    "statement_digest",
    "statement_digest_text",
    "updatexml",
    "validate_password_strength",
];

/// The spatial functions.
const PREFIXES: &[&str] = &["st_", "mbr"];

pub(super) fn is_mysql_function(name: &str) -> bool {
    NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
