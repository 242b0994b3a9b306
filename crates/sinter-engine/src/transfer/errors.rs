//! Why an import or a backup cannot go on.

sinter_types::mysql_errors! {
    not_begun() = 9400 "HY000" "This step belongs to an import or a backup, and none is under way";
    table_has_job(table)
        = 9401 "HY000" "A schema change of '{table}' is under way; import when it has ended";
    too_many_refusals(limit) = 9402 "HY000" "More than {limit} rows are refused";
    needs_approval()
        = 9403 "42000" "Replacing a table's contents is a schema change, which on this server takes the \
        SCHEMA_APPROVE privilege";
}
