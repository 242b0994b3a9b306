pub use crate::errors::{incorrect_value, truncated_value, undecodable};

crate::mysql_errors! {
    incorrect_year(value) = 1525 "HY000" "Incorrect YEAR value: '{value:.128}'";
    date_overflow() = 1441 "22008" "Datetime function: datetime field overflow";
    float_out_of_range(value) = 1690 "22003" "DOUBLE value is out of range in 'cast({value} as float)'";
    wrapped_to_signed() = 1105 "HY000"
        "Cast to signed converted positive out-of-range integer to its negative complement";
    wrapped_to_unsigned() = 1105 "HY000"
        "Cast to unsigned converted negative integer to its positive complement";
    invalid_json_for_cast(kind) = 3156 "22018"
        "Invalid JSON value for CAST to {kind} from column ? at row 1";
}
