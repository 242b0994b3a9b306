//! What a constraint or an index says of a row that it refuses.

use crate::elements::errors::invalid_element;

sinter_types::mysql_errors! {
    row_is_referenced(details) as ROW_IS_REFERENCED = 1451 "23000"
        "Cannot delete or update a parent row: a foreign key constraint fails{details}";
    no_parent_row(details) as NO_PARENT_ROW = 1452 "23000"
        "Cannot add or update a child row: a foreign key constraint fails{details}";
    cascade_makes_duplicate(parent, record, child, key) = 1761 "23000"
        "Foreign key constraint for table '{parent}', record '{record:.192}' would lead to a \
         duplicate entry in table '{child}', key '{key}'";
    cascade_too_deep(limit) = 3008 "HY000"
        "Foreign key cascade delete/update exceeds max depth of {limit}.";
    check_violated(name) as CHECK_VIOLATED = 3819 "HY000" "Check constraint '{name}' is violated.";
    outside_view(view) as OUTSIDE_VIEW = 1369 "HY000" "CHECK OPTION failed '{view}'";
}

sinter_types::mysql_errors! {
    truncated_for_index(index, row) = 3751 "01000"
        "Data truncated for functional index '{index}' at row {row}";
    out_of_range_for_index(index, row) = 3752 "22003"
        "Value is out of range for functional index '{index}' at row {row}";
    too_long_for_index(index) = 3907 "22001" "Data too long for functional index '{index}'.";
}

/// Words an error about the value of a hidden column as one about its index.
pub fn blame_index(error: sinter_types::Error, index: &str, row: u64) -> sinter_types::Error {
    match error.code() {
        1264 | 1690 => out_of_range_for_index(index, row),
        1265 | 1292 => truncated_for_index(index, row),
        1366 | 3156 => invalid_element(index),
        1406 => too_long_for_index(index),
        _ => error,
    }
}
