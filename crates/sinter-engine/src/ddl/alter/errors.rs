//! What ALTER TABLE alone can get wrong.

sinter_types::mysql_errors! {
    no_columns_left() = 1090 "42000"
        "You can't delete all columns with ALTER TABLE; use DROP TABLE instead";
    order_ignored(table) = 1105 "HY000"
        "ORDER BY ignored as there is a user-defined clustered index in the table '{table}'";
    not_instant() = 1845 "0A000"
        "ALGORITHM=INSTANT is not supported for this operation. Try ALGORITHM=COPY/INPLACE.";
    stored_status_changed() = 3106 "HY000"
        "'Changing the STORED status' is not supported for generated columns.";
    needed_by_generated_column(column) = 3108 "HY000"
        "Column '{column}' has a generated column dependency.";
    needed_by_default(column, table) = 3766 "HY000" "Column '{column}' of table '{table}' has a \
        default value expression dependency and cannot be dropped or renamed.";
}
