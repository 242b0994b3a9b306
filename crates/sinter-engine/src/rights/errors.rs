//! The ways to say no.

sinter_types::mysql_errors! {
    database_denied(account, database) = 1044 "42000"
        "Access denied for user {account} to database '{database}'";
    denied(user, host, uses_password) = 1045 "28000"
        "Access denied for user '{user:.48}'@'{host}' (using password: {uses_password})";
    not_own_thread(id) = 1095 "HY000" "You are not owner of thread {id}";
    table_denied(command, user, host, table) = 1142 "42000"
        "{command} command denied to user '{user}'@'{host}' for table '{table}'";
    column_denied(user, host, column, table) = 1143 "42000"
        "SELECT command denied to user '{user}'@'{host}' for column '{column}' in table '{table}'";
    not_for_tables() = 1144 "42000"
        "Illegal GRANT/REVOKE command; please consult the manual to see which privileges can be used";
    unknown_privilege() = 1149 "42000" "You have an error in your SQL syntax; check the manual \
        that corresponds to your MySQL server version for the right syntax to use";
    privilege_needed(choices) = 1227 "42000"
        "Access denied; you need (at least one of) the {choices} privilege(s) for this operation";
    plan_denied() = 1345 "HY000"
        "EXPLAIN/SHOW can not be issued; lacking privileges for underlying table";
    only_global(privilege) = 3619 "HY000" "Illegal privilege level specified for {privilege}";
}
