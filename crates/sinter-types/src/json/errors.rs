crate::mysql_errors! {
    key_too_long() = 3151 "22032" "The JSON object contains a key name that is too long.";
    invalid_argument(argument, function, reason, position) = 3141 "22032"
        "Invalid JSON text in argument {argument} to function {function}: \"{reason}\" at position {position}.";
    invalid_path(position)
        = 3143 "42000" "Invalid JSON path expression. The error is around character position {position}.";
    path_has_wildcard()
        = 3149 "42000" "In this situation, path expressions may not contain the * and ** tokens or an array range.";
    vacuous_path() = 3153 "42000" "The path expression '$' is not allowed in this context.";
    too_deep() as JSON_TOO_DEEP = 3157 "22032" "The JSON document exceeds the maximum depth.";
    not_an_array_cell() = 3165 "42000" "A path expression is not a path to a cell in an array.";
    invalid_binary() = 3142 "22032" "The JSON binary value contains invalid data.";
}
