//! What a statement can get wrong before any name in it is looked up.

pub use sinter_types::errors::{too_many_parameters, too_many_tables, wrong_usage};

sinter_types::mysql_errors! {
    syntax(near, line) = 1064 "42000" "You have an error in your SQL syntax; check the manual \
        that corresponds to your MySQL server version for the right syntax to use near \
        '{near:.80}' at line {line}";
    empty_query() = 1065 "42000" "Query was empty";
    name_too_long(name) = 1059 "42000" "Identifier name '{name:.100}' is too long";
    wrong_database_name(name) = 1102 "42000" "Incorrect database name '{name:.100}'";
    wrong_table_name(name) = 1103 "42000" "Incorrect table name '{name:.100}'";
    unknown_charset(name) = 1115 "42000" "Unknown character set: '{name:.64}'";
    derived_table_needs_alias() = 1248 "42000" "Every derived table must have its own alias";
    collation_mismatch(collation, charset) = 1253 "42000"
        "COLLATION '{collation}' is not valid for CHARACTER SET '{charset}'";
    unknown_collation(name) = 1273 "HY000" "Unknown collation: '{name:.64}'";
    conflicting_declarations(first, second) = 1302 "HY000"
        "Conflicting declarations: '{first}' and '{second}'";
    unknown_function(name) = 1305 "42000" "FUNCTION {name} does not exist";
    undeclared_variable(name) = 1327 "42000" "Undeclared variable: {name}";
    illegal_double(text) = 1367 "22007" "Illegal double '{text:.192}' value found during parsing";
    float_cast_too_precise(precision) = 1426 "42000"
        "Too-big precision {precision} specified for 'CAST'. Maximum is 53.";
    too_deep(limit) = 1436 "HY000"
        "Thread stack overrun: the statement nests more than {limit} levels deep";
    size_out_of_range(column) = 1439 "42000"
        "Display width out of range for column '{column}' (max = 4294967295)";
    queries_too_deep() = 1473 "HY000" "Too high level of nesting for select";
    unknown_explain_format(name) = 1791 "HY000" "Unknown EXPLAIN format name: '{name}'";
    unknown_algorithm(name) = 1800 "HY000" "Unknown ALGORITHM '{name}'";
    unknown_lock_type(name) = 1801 "HY000" "Unknown LOCK type '{name}'";
    table_function_needs_alias() = 3667 "42000" "Every table function must have an alias.";
    empty_values_row() = 3942 "HY000" "Each row of a VALUES clause must have at least one \
        column, unless when used as source in an INSERT statement.";
    default_in_values() = 3943 "HY000" "A VALUES clause cannot use DEFAULT values, unless used \
        as a source in an INSERT statement.";
    misplaced_into() = 3954 "HY000" "Misplaced INTO clause, INTO is not allowed inside \
        subqueries, and must be placed at end of UNION clauses.";
}
