//! Why an array does not fit its multi-valued index.

sinter_types::mysql_errors! {
    array_is_not_json() = 3146 "22032" "Invalid data type for JSON data in argument 1 to function \
        cast_as_array; a JSON string or JSON type is required.";
    invalid_element(index) = 3903 "22018"
        "Invalid JSON value for CAST for functional index '{index}'.";
    too_many_elements(index, excess) = 3905 "HY000" "Exceeded max number of values per record for \
        multi-valued index '{index}' by {excess} value(s).";
    element_is_not_scalar(index) = 3908 "HY000"
        "Cannot store an array or an object in a scalar key part of the index '{index}'.";
}
