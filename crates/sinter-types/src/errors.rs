//! Errors that more than one crate raises or recognises. The rest stand beside their cause.

use crate::{Charset, Error};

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
}

/// For `bytes` of which [`Charset::decode`] could read only the first `valid`.
pub fn undecodable(charset: Charset, bytes: &[u8], valid: usize) -> Error {
    let shown = bytes.iter().skip(valid).take(3).map(|byte| format!("{byte:02X}"));
    invalid_string(charset, shown.collect::<String>())
}
