crate::mysql_errors! {
    out_of_range(column, row) = 1264 "22003" "Out of range value for column '{column}' at row {row}";
    truncated(column, row) = 1265 "01000" "Data truncated for column '{column}' at row {row}";
    too_long(column, row) = 1406 "22001" "Data too long for column '{column}' at row {row}";
    incorrect_value(kind, value, column, row) = 1366 "HY000"
        "Incorrect {kind} value: '{value:.128}' for column '{column}' at row {row}";
    incorrect_temporal(kind, value, column, row) = 1292 "22007"
        "Incorrect {kind} value: '{value:.128}' for column '{column}' at row {row}";
    skipped_timestamp(column, row) = 1299 "HY000"
        "Invalid TIMESTAMP value in column '{column}' at row {row}";
    invalid_json(reason, position, table, column) = 3140 "22032"
        "Invalid JSON text: \"{reason}\" at position {position} in value for column '{table}.{column}'.";
}
