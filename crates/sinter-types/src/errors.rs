//! Errors that more than one crate raises or recognises. The rest stand beside their cause.

crate::mysql_errors! {
    duplicate_entry(value, key) as DUPLICATE_ENTRY
        = 1062 "23000" "Duplicate entry '{value:.64}' for key '{key}'";
    /// A fault in Sinter itself, never in the client's input.
    internal(what) = 1815 "HY000" "Internal error: {what}";
    interrupted() as INTERRUPTED = 1317 "70100" "Query execution was interrupted";
    wrong_arguments(function) = 1210 "HY000" "Incorrect arguments to {function}";
    wrong_value_for_variable(variable, value)
        = 1231 "42000" "Variable '{variable}' can't be set to the value of '{value:.200}'";
    unknown_time_zone(name) = 1298 "HY000" "Unknown or incorrect time zone: '{name:.64}'";
    unsupported(feature) = 1235 "42000" "This version of Sinter doesn't yet support '{feature}'";
}
