//! The errors of sessions, queries and writes.

pub use sinter_types::errors::{
    misplaced_aggregate, no_database, operand_columns, too_many_columns, too_many_tables,
    wrong_usage,
};

pub mod window;

sinter_types::mysql_errors! {
    too_many_connections() = 1040 "08004" "Too many connections";
    null_not_allowed(column) = 1048 "23000" "Column '{column}' cannot be null";
    unknown_database(name) = 1049 "42000" "Unknown database '{name}'";
    bad_table(name) = 1051 "42S02" "Unknown table '{name}'";
    ambiguous_column(name, clause) = 1052 "23000" "Column '{name}' in {clause} is ambiguous";
    unknown_column(name, clause) = 1054 "42S22" "Unknown column '{name}' in '{clause}'";
    column_not_in_group_by(number, clause, column) = 1055 "42000"
        "Expression #{number} of {clause} is not in GROUP BY clause and contains nonaggregated \
         column '{column}' which is not functionally dependent on columns in GROUP BY clause; \
         this is incompatible with sql_mode=only_full_group_by";
    cannot_group_on(name) = 1056 "42000" "Can't group on '{name}'";
    duplicate_column(name) = 1060 "42S21" "Duplicate column name '{name}'";
    duplicate_alias(name) = 1066 "42000" "Not unique table/alias: '{name}'";
    target_in_subquery(table) = 1093 "HY000" "You can't specify target table '{table}' for update in FROM clause";
    unknown_thread(id) = 1094 "HY000" "Unknown thread id: {id}";
    no_tables() = 1096 "HY000" "No tables used";
    unknown_table_in(table, place) = 1109 "42S02" "Unknown table '{table}' in {place}";
    column_given_twice(name) = 1110 "42000" "Column '{name}' specified twice";
    value_count_mismatch(row) = 1136 "21S01" "Column count doesn't match value count at row {row}";
    ungrouped_column(number, clause, column) = 1140 "42000"
        "In aggregated query without GROUP BY, expression #{number} of {clause} contains \
         nonaggregated column '{column}'; this is incompatible with sql_mode=only_full_group_by";
    unknown_table(database, name) = 1146 "42S02" "Table '{database}.{name}' doesn't exist";
    more_than_one_row() = 1172 "42000" "Result consisted of more than one row";
    unknown_key(name, table) = 1176 "42000" "Key '{name}' doesn't exist in table '{table}'";
    index_failed_midway(cause) = 9302 "HY000" "The result is incomplete; run the statement again. {cause}";
    different_column_counts() = 1222 "21000" "The used SELECT statements have a different number of columns";
    subquery_has_several_rows() = 1242 "21000" "Subquery returns more than 1 row";
    unknown_statement(name, command) = 1243 "HY000" "Unknown prepared statement handler ({name}) given to {command}";
    values_function_deprecated() = 1287 "HY000"
        "'VALUES function' is deprecated and will be removed in a future release. Please use an \
         alias (INSERT INTO ... VALUES (...) AS alias) and replace VALUES(col) in the ON \
         DUPLICATE KEY UPDATE clause with alias.col instead";
    not_updatable(table, statement) = 1288 "HY000" "The target table {table} of the {statement} is not updatable";
    not_preparable() = 1295 "HY000" "This command is not supported in the prepared statement protocol yet";
    unknown_savepoint(name) = 1305 "42000" "SAVEPOINT {name} does not exist";
    no_data() = 1329 "02000" "No data - zero rows fetched, selected, or processed";
    wrong_kind(name, kind) = 1347 "HY000" "'{name}' is not {kind}";
    column_not_updatable(column) = 1348 "HY000" "Column '{column}' is not updatable";
    column_list_mismatch() = 1353 "HY000"
        "In definition of view, derived table or common table expression, SELECT list and column \
         names list have different column counts";
    invalid_view(view) = 1356 "HY000"
        "View '{view}' references invalid table(s) or column(s) or function(s) or \
         definer/invoker of view lack rights to use them";
    no_default(column) = 1364 "HY000" "Field '{column}' doesn't have a default value";
    join_view_updated_twice(view) = 1393 "HY000"
        "Can not modify more than one base table through a join view '{view}'";
    join_view_deleted(view) = 1395 "HY000" "Can not delete from join view '{view}'";
    stack_overrun() = 1436 "HY000" "Thread stack overrun: the statement nests too many queries and joins";
    unknown_definer(user, host) = 1449 "HY000"
        "The user specified as a definer ('{user}'@'{host}') does not exist";
    too_many_prepared_statements(limit) = 1461 "42000" "Can't create more than max_prepared_stmt_count statements (current value: {limit})";
    view_recursion(database, view) = 1462 "HY000" "`{database}`.`{view}` contains view recursion";
    ids_exhausted() = 1467 "HY000" "Failed to read auto-increment value from storage engine";
    not_insertable(table) = 1471 "HY000"
        "The target table {table} of the INSERT is not insertable-into";
    too_many_queries(limit) = 1473 "HY000" "Too high level of nesting for select: more than {limit} queries";
    logging_changed_in_transaction()
        = 1694 "HY000" "Cannot modify @@session.sql_log_bin inside a transaction";
    transaction_in_progress() = 1568 "25001" "Transaction characteristics can't be changed while a transaction is in progress";
    read_only_transaction() = 1792 "25006" "Cannot execute statement in a READ ONLY transaction.";
    snapshot_ignored() = 138 "HY000"
        "InnoDB: WITH CONSISTENT SNAPSHOT was ignored because this phrase can only be used with \
         REPEATABLE READ isolation level.";
    aggregate_in_order_by(number) = 3029 "HY000"
        "Expression #{number} of ORDER BY contains aggregate function and applies to the result \
         of a non-aggregated query";
    column_not_in_distinct(number, column) = 3065 "HY000"
        "Expression #{number} of ORDER BY clause is not in SELECT list, references column \
         '{column}' which is not in SELECT list; this is incompatible with DISTINCT";
    aggregate_not_in_distinct(number) = 3066 "HY000"
        "Expression #{number} of ORDER BY clause is not in SELECT list, contains aggregate \
         function; this is incompatible with DISTINCT";
    generated_column_assigned(column, table) = 3105 "HY000" "The value specified for generated column '{column}' in table '{table}' is not allowed.";
    unresolved_locked_table(name) = 3568 "HY000" "Unresolved table name `{name}` in locking clause.";
    table_locked_twice(name) = 3569 "HY000" "Table `{name}` appears in multiple locking clauses.";
    recursion_without_union(name) = 3573 "HY000" "Recursive Common Table Expression '{name}' should contain a UNION";
    recursion_without_anchor(name) = 3574 "HY000"
        "Recursive Common Table Expression '{name}' should have one or more non-recursive query \
         blocks followed by one or more recursive ones";
    aggregate_in_recursion(name) = 3575 "HY000"
        "Recursive Common Table Expression '{name}' can contain neither aggregation nor window \
         functions in recursive query block";
    recursion_in_outer_join(name) = 3576 "HY000"
        "In recursive query block of Recursive Common Table Expression '{name}', the recursive \
         table must neither be in the right argument of a LEFT JOIN, nor be forced to be \
         non-first with join order hints";
    misplaced_recursion(name) = 3577 "HY000"
        "In recursive query block of Recursive Common Table Expression '{name}', the recursive \
         table must be referenced only once, and not in any subquery";
    grouping_of_no_key(number) = 3602 "HY000" "Argument #{number} of GROUPING function is not in GROUP BY";
    recursion_too_deep(rounds) = 3636 "HY000"
        "Recursive query aborted after {rounds} iterations. Try increasing \
         @@cte_max_recursion_depth to a larger value.";
    default_is_expression() = 3773 "HY000" "DEFAULT function cannot be used with default value expressions";
    too_many_rollup_keys(limit) = 6034 "HY000" "'ROLLUP' is supported with maximum {limit} elements in the GROUP BY list";
}
