//! Errors that more than one crate raises or recognises. The rest stand beside their cause.

use std::fmt::Display;

use crate::Error;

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
    truncated_value(kind, value) = 1292 "22007" "Truncated incorrect {kind} value: '{value:.128}'";
    incorrect_value(kind, value) = 1292 "22007" "Incorrect {kind} value: '{value:.128}'";
    invalid_string(charset, shown) = 1300 "HY000" "Invalid {charset} character string: '{shown}'";
    json_from_binary() = 3144 "22032"
        "Cannot create a JSON value from a string with CHARACTER SET 'binary'.";
    no_database() = 1046 "3D000" "No database selected";
    invalid_default(column) = 1067 "42000" "Invalid default value for '{column}'";
    misplaced_aggregate() = 1111 "HY000" "Invalid use of group function";
    too_many_tables(limit) = 1116 "HY000" "Too many tables; MySQL can only use {limit} tables in a join";
    too_many_columns() = 1117 "42000" "Too many columns";
    wrong_usage(first, second) = 1221 "HY000" "Incorrect usage of {first} and {second}";
    operand_columns(count) = 1241 "21000" "Operand should contain {count} column(s)";
    too_many_parameters() = 1390 "HY000" "Prepared statement contains too many placeholders";
    scale_too_big(scale, column, limit) = 1425 "42000"
        "Too big scale {scale} specified for column '{column}'. Maximum is {limit}.";
    scale_above_precision(column) = 1427 "42000"
        "For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column '{column}').";
    precision_too_big(precision, column, limit) = 1426 "42000"
        "Too-big precision {precision} specified for '{column}'. Maximum is {limit}.";
}

/// For `bytes` of which [`Charset::decode`](crate::Charset::decode) could read only the first `valid`.
pub fn undecodable(charset: impl Display, bytes: &[u8], valid: usize) -> Error {
    let shown = bytes.iter().skip(valid).take(3).map(|byte| format!("{byte:02X}"));
    invalid_string(charset, shown.collect::<String>())
}
