sinter_types::mysql_errors! {
    deprecated_merge() = 1287 "HY000"
        "'JSON_MERGE' is deprecated and will be removed in a future release. Please use JSON_MERGE_PRESERVE/JSON_MERGE_PATCH instead";
    wrong_type(argument, function)
        = 3064 "HY000" "Incorrect type for argument {argument} in function {function}.";
    not_a_document(argument, function) = 3146 "22032"
        "Invalid data type for JSON data in argument {argument} to function {function}; a JSON string or JSON type is required.";
    neither_one_nor_all(function) = 3154 "42000"
        "The oneOrAll argument to {function} may take these values: 'one' or 'all'.";
    no_value() = 3966 "22035" "No value was found by 'json_value' on the specified path.";
    many_values()
        = 3967 "22034" "More than one value was found by 'json_value' on the specified path.";
}
