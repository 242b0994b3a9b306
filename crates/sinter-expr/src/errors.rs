//! The errors and warnings of expressions.

pub use sinter_sql::errors::collation_mismatch;
pub use sinter_types::errors::{
    incorrect_value, json_from_binary, misplaced_aggregate, no_database, operand_columns,
    precision_too_big, scale_above_precision, scale_too_big, truncated_value, undecodable,
};
use sinter_types::{Charset, Error, excerpt};

sinter_types::mysql_errors! {
    unknown_order_column(name) = 1054 "42S22" "Unknown column '{name}' in 'order clause'";
    too_big_to_uncompress(limit) = 1256 "HY000"
        "Uncompressed data size too large; the maximum size is {limit} (probably, length of uncompressed data was corrupted)";
    corrupt_compressed_data() = 1259 "HY000" "ZLIB: Input data corrupted";
    group_concat_cut(row) = 1260 "HY000" "Row {row} was cut by GROUP_CONCAT()";
    column_out_of_range(column)
        = 1264 "22003" "Out of range value for column '{column}' at row 1";
    two_collations(first, second, operation)
        = 1267 "HY000" "Illegal mix of collations {first} and {second} for operation '{operation}'";
    three_collations(first, second, third, operation) = 1270 "HY000"
        "Illegal mix of collations {first}, {second}, {third} for operation '{operation}'";
    many_collations(operation)
        = 1271 "HY000" "Illegal mix of collations for operation '{operation}'";
    result_too_long(function, limit) = 1301 "HY000"
        "Result of {function}() was larger than max_allowed_packet ({limit}) - truncated";
    unknown_function(database, name) = 1305 "42000" "FUNCTION {database}.{name} does not exist";
    division_by_zero() = 1365 "22012" "Division by 0";
    wrong_value_for_function(kind, value, function)
        = 1411 "HY000" "Incorrect {kind} value: '{value:.128}' for function {function}";
    temporal_overflow(field) = 1441 "22008" "Datetime function: {field} field overflow";
    wrong_value(kind, value) = 1525 "HY000" "Incorrect {kind} value: '{value:.128}'";
    wrong_argument_count(function) = 1582 "42000"
        "Incorrect parameter count in the call to native function '{function}'";
    wrong_parameters(function)
        = 1583 "42000" "Incorrect parameters in the call to native function '{function}'";
    ignored_option(name) = 1618 "HY000" "<{name}> option ignored";
    out_of_range(kind, expression) = 1690 "22003" "{kind} value is out of range in '{expression:.192}'";
    invalid_logarithm() = 3020 "2201E" "Invalid argument for logarithm";
    null_member_name() = 3158 "22032" "JSON documents may not contain NULL member names.";
    unequal_binary_operands()
        = 3513 "HY000" "Binary operands of bitwise operators must be of equal length";
    binary_aggregate_too_long() = 3514 "HY000"
        "Aggregate bitwise functions cannot accept arguments longer than 511 bytes; consider using the SUBSTRING() function";
    conversion_failed(excerpt, from, to)
        = 3854 "HY000" "Cannot convert string '{excerpt}' from {from} to {to}";
    unconvertible_parameter(from, to)
        = 3988 "HY000" "Conversion from collation {from} into {to} impossible for parameter";
}

pub fn cannot_convert(bytes: &[u8], from: Charset, to: Charset) -> Error {
    conversion_failed(excerpt(bytes), from, to)
}
