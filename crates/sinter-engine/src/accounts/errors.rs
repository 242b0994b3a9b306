//! The errors of logging in, and of the statements about accounts.

sinter_types::mysql_errors! {
    no_such_account() = 1133 "42000" "Can't find any matching row in the user table";
    no_such_grant(user, host) = 1141 "42000"
        "There is no such grant defined for user '{user}' on host '{host}'";
    no_such_table_grant(user, host, table) = 1147 "42000"
        "There is no such grant defined for user '{user}' on host '{host}' on table '{table}'";
    cannot_revoke_all() = 1269 "HY000"
        "Can't revoke all privileges for one or more of the requested users";
    host_never_matches(host) = 1285 "HY000"
        "Sinter does not look up host names, so no client matches '{host}'; use an address";
    operation_failed(operation, accounts) = 1396 "HY000"
        "Operation {operation} failed for {accounts:.256}";
    grant_creates_no_user() = 1410 "42000" "You are not allowed to create a user with GRANT";
    name_too_long(name, part, limit) = 1470 "HY000"
        "String '{name:.70}' is too long for {part} name (should be no longer than {limit})";
    unknown_plugin(name) = 1524 "HY000" "Plugin '{name:.64}' is not loaded";
    password_refused(reason) = 1819 "HY000"
        "Your password does not satisfy the current policy requirements: {reason}";
    bad_hash() = 1827 "HY000" "The password hash doesn't have the expected format.";
    locked(user, host) = 3118 "HY000"
        "Access denied for user '{user}'@'{host}'. Account is locked.";
    insecure_transport() = 3159 "HY000"
        "Connections using insecure transport are prohibited while --require_secure_transport=ON.";
    missing(account) = 3162 "HY000" "Authorization ID {account} does not exist.";
    exists(account) = 3163 "HY000" "Authorization ID {account} already exists.";
    wrong_current_password() = 3891 "HY000"
        "Incorrect current password. Specify the correct password which has to be replaced.";
    current_password_of_other() = 3893 "HY000"
        "Do not specify the current password while changing it for other users.";
    too_many_failures(user, host, seconds) = 3955 "HY000" "Access denied for user \
        '{user:.48}'@'{host}'. It is blocked for {seconds} more seconds, after too many failed logins.";
    is_definer(account) = 4005 "HY000"
        "User {account} is referenced as a definer account in a view.";
    definer_needed(operation, account) = 4006 "HY000"
        "Operation {operation} failed for {account} as it is referenced as a definer account in a view.";
}
