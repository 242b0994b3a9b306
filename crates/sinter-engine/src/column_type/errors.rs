//! What a written type can get wrong.

pub use sinter_types::errors::{precision_too_big, scale_above_precision, scale_too_big};

sinter_types::mysql_errors! {
    wrong_column_specifier(column) = 1063 "42000" "Incorrect column specifier for column '{column}'";
    column_too_long(column, limit) = 1074 "42000"
        "Column length too big for column '{column}' (max = {limit}); use BLOB or TEXT instead";
    too_many_set_members(column) = 1097 "HY000" "Too many strings for column {column} and SET";
    type_converted(column, from, to) = 1246 "HY000"
        "Converting column '{column}' from {from} to {to}";
    duplicate_member(column, member, kind) = 1291 "HY000"
        "Column '{column}' has duplicated value '{member:.64}' in {kind}";
    comma_in_set_member(member) = 1367 "22007"
        "Illegal set '{member:.192}' value found during parsing";
    width_out_of_range(column, limit) = 1439 "42000"
        "Display width out of range for column '{column}' (max = {limit})";
    invalid_year_width() = 1818 "HY000" "Invalid display width. Use YEAR instead.";
    invalid_size(column) = 3013 "HY000" "Invalid size for column '{column}'.";
    too_many_enum_members(column) = 3504 "HY000" "Too many enumeration values for column {column}.";
    member_too_long(column) = 3505 "HY000" "Too long enumeration/set value for column {column}.";
}
