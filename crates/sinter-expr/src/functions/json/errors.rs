pub use sinter_types::errors::invalid_default;

sinter_types::mysql_errors! {
    deprecated_merge() = 1287 "HY000"
        "'JSON_MERGE' is deprecated and will be removed in a future release. Please use JSON_MERGE_PRESERVE/JSON_MERGE_PATCH instead";
    wrong_type(argument, function)
        = 3064 "HY000" "Incorrect type for argument {argument} in function {function}.";
    not_a_document(argument, function) = 3146 "22032"
        "Invalid data type for JSON data in argument {argument} to function {function}; a JSON string or JSON type is required.";
    neither_one_nor_all(function) = 3154 "42000"
        "The oneOrAll argument to {function} may take these values: 'one' or 'all'.";
    not_a_number(kind, column) = 3156 "22018"
        "Invalid JSON value for CAST to {kind} from column {column} at row 1";
    missing_column_value(column) = 3665 "22035" "Missing value for JSON_TABLE column '{column}'";
    not_a_scalar(column) = 3666 "2203F"
        "Can't store an array or an object in the scalar JSON_TABLE column '{column}'";
    column_out_of_range(column) = 3669 "22003"
        "Value is out of range for JSON_TABLE's column '{column}'";
    no_value() = 3966 "22035" "No value was found by 'json_value' on the specified path.";
    many_values()
        = 3967 "22034" "More than one value was found by 'json_value' on the specified path.";
}
