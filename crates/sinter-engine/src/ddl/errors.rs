//! What a definition can get wrong.

pub use sinter_types::errors::invalid_default;

sinter_types::mysql_errors! {
    database_exists(name) = 1007 "HY000" "Can't create database '{name}'; database exists";
    no_database_to_drop(name) = 1008 "HY000" "Can't drop database '{name}'; database doesn't exist";
    no_database_to_alter(name) = 3503 "42Y07" "Database '{name}' doesn't exist";

    option_without_effect(table) = 1031 "HY000"
        "Table storage engine for '{table}' doesn't have this option";
    table_exists(name) = 1050 "42S01" "Table '{name}' already exists";
    row_too_large(limit) = 1118 "42000" "Row size too large. The maximum row size for the used \
        table type, not counting BLOBs, is {limit}. This includes storage overhead, check the \
        manual. You have to change some columns to TEXT or BLOBs";
    engine_substituted(table) = 1266 "HY000" "Using storage engine InnoDB for table '{table}'";
    unknown_engine(name) = 1286 "42000" "Unknown storage engine '{name}'";
    table_comment_too_long(table, limit) = 1628 "HY000"
        "Comment for table '{table}' is too long (max = {limit})";
    no_visible_column() = 4028 "HY000" "A table must have at least one visible column.";

    default_on_large_type(column) = 1101 "42000"
        "BLOB, TEXT, GEOMETRY or JSON column '{column}' can't have a default value";
    wrong_column_name(name) = 1166 "42000" "Incorrect column name '{name}'";
    invalid_on_update(column) = 1294 "HY000" "Invalid ON UPDATE clause for '{column}' column";
    column_comment_too_long(column, limit) = 1629 "HY000"
        "Comment for field '{column}' is too long (max = {limit})";

    generated_with_subquery(column) = 3102 "HY000"
        "Expression of generated column '{column}' contains a disallowed function.";
    virtual_primary_key() = 3106 "HY000" "'Defining a virtual generated column as primary key' \
        is not supported for generated columns.";
    generated_from_later_column() = 3107 "HY000"
        "Generated column can refer only to generated columns defined prior to it.";
    generated_from_auto_increment(column) = 3109 "HY000"
        "Generated column '{column}' cannot refer to auto-increment column.";
    misplaced_window_function(name) = 3593 "HY000"
        "You cannot use the window function '{name}' in this context.'";
    generated_with_function(column, function) = 3763 "HY000"
        "Expression of generated column '{column}' contains a disallowed function: {function}.";
    generated_row(column) = 3764 "HY000"
        "Expression of generated column '{column}' cannot refer to a row value.";
    default_from_later_column(column) = 3767 "HY000" "Default value expression of column \
        '{column}' cannot refer to a column defined after it if that column is a generated column \
        or has an expression as default value.";
    default_from_auto_increment(column) = 3768 "HY000"
        "Default value expression of column '{column}' cannot refer to an auto-increment column.";
    default_with_subquery(column) = 3769 "HY000"
        "Default value expression of column '{column}' contains a disallowed function.";
    default_with_function(column, function) = 3770 "HY000" "Default value expression of column \
        '{column}' contains a disallowed function: {function}.";
    default_row(column) = 3771 "HY000"
        "Default value expression of column '{column}' cannot refer to a row value.";
    expression_with_variable(column) = 3772 "HY000"
        "Default value expression of column '{column}' cannot refer user or system variables.";

    check_with_function(check, function) = 3814 "HY000"
        "An expression of a check constraint '{check}' contains disallowed function: {function}.";
    check_with_subquery(check) = 3815 "HY000"
        "An expression of a check constraint '{check}' contains disallowed function.";
    check_with_variable(check) = 3816 "HY000"
        "An expression of a check constraint '{check}' cannot refer to a user or system variable.";
    check_on_unknown_column(check, column) = 3820 "HY000"
        "Check constraint '{check}' refers to non-existing column '{column}'.";

    functional_index_on_json() = 3753 "42000"
        "Cannot create a functional index on a function that returns a JSON or GEOMETRY value.";
    functional_index_on_auto_increment(index) = 3754 "HY000"
        "Functional index '{index}' cannot refer to an auto-increment column.";
    functional_primary_key() = 3756 "HY000" "The primary key cannot be a functional index";
    functional_index_on_large_type() = 3757 "HY000" "Cannot create a functional index on an \
        expression that returns a BLOB or TEXT. Please consider using CAST.";
    functional_index_with_function(index) = 3758 "HY000"
        "Expression of functional index '{index}' contains a disallowed function.";
    expression_not_indexable(expression) = 3761 "HY000"
        "The used storage engine cannot index the expression '{expression}'.";
    functional_index_on_column() = 3762 "HY000" "Functional index on a column is not supported. \
        Consider using a regular index instead.";
    functional_index_on_row(index) = 3800 "HY000"
        "Expression of functional index '{index}' cannot refer to a row value.";
    functional_index_needs(column) = 3837 "HY000"
        "Column '{column}' has a functional index dependency and cannot be dropped or renamed.";

    duplicate_key_name(name) = 1061 "42000" "Duplicate key name '{name}'";
    multiple_primary_keys() = 1068 "42000" "Multiple primary key defined";
    too_many_keys(limit) = 1069 "42000" "Too many keys specified; max {limit} keys allowed";
    too_many_key_parts(limit) = 1070 "42000"
        "Too many key parts specified; max {limit} parts allowed";
    key_too_long(limit) = 1071 "42000" "Specified key was too long; max key length is {limit} bytes";
    unknown_key_column(column) = 1072 "42000" "Key column '{column}' doesn't exist in table";
    wrong_auto_increment_key() = 1075 "42000" "Incorrect table definition; there can be only one \
        auto column and it must be defined as a key";
    wrong_prefix() = 1089 "HY000" "Incorrect prefix key; the used key part isn't a string, the \
        used length is longer than the key part, or the storage engine doesn't support unique \
        prefix keys";
    no_key_to_drop(name) = 1091 "42000" "Can't DROP '{name}'; check that column/key exists";
    column_not_indexable(column) = 1167 "42000"
        "The used storage engine can't index column '{column}'";
    prefix_required(column) = 1170 "42000"
        "BLOB/TEXT column '{column}' used in key specification without a key length";
    nullable_primary_key() = 1171 "42000" "All parts of a PRIMARY KEY must be NOT NULL; if you \
        need NULL in a key, use UNIQUE instead";
    wrong_index_name(name) = 1280 "42000" "Incorrect index name '{name}'";
    variable_in_view() = 1351 "HY000" "View's SELECT contains a variable or parameter";
    temporary_table_in_view(table) = 1352 "HY000"
        "View's SELECT refers to a temporary table '{table}'";
    view_not_merged() = 1354 "HY000"
        "View merge algorithm can't be used here for now (assumed undefined algorithm)";
    check_on_fixed_view(view) = 1368 "HY000" "CHECK OPTION on non-updatable view '{view}'";
    empty_prefix(column) = 1391 "HY000" "Key part '{column}' length cannot be 0";
    view_moved(from, to) = 1450 "HY000" "Changing schema from '{from}' to '{to}' is not allowed.";
    index_comment_too_long(index, limit) = 1688 "HY000"
        "Comment for index '{index}' is too long (max = {limit})";
    duplicate_index(index, database, table) = 1831 "HY000" "Duplicate index '{index}' defined on \
        the table '{database}.{table}'. This is deprecated and will be disallowed in a future \
        release.";
    json_key(column) = 3152 "42000" "JSON column '{column}' supports indexing only via generated \
        columns on a specified JSON path.";
    invisible_primary_key() = 3522 "HY000" "A primary key index cannot be invisible";
}
