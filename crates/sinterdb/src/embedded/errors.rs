//! Errors that only the library raises.

sinter_types::mysql_errors! {
    unwritable(cause) = 9060 "22000" "Cannot write the value: {cause}";
    unreadable(cause) = 9061 "22000" "Cannot read the row: {cause}";
    not_schemaless(table) = 9062 "HY000" "Table '{table}' has no PROPERTIES column to hold entities";
    wrong_key(table, column) = 9063 "22000"
        "The key for table '{table}' lacks a value of the type of column '{column}'";
    too_many_values(index, parts) = 9063 "22000" "Key '{index}' takes at most {parts} value(s)";
    empty_page() = 9063 "22000" "The limit of a lookup must be at least 1";
    transaction_is_open() = 9064 "25001" "A transaction is open already";
    transaction_has_ended() = 9064 "25000"
        "The transaction has ended: a deadlock rolled it back, or a statement committed it";
    no_primary_key(table) = 1173 "42000" "Table '{table}' needs a primary key to hold entities";
    unknown_index(index, table) = 1176 "42000" "Key '{index}' doesn't exist in table '{table}'";
}
