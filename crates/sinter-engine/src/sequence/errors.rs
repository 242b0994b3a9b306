//! What can go wrong with a sequence.

sinter_types::mysql_errors! {
    exhausted(sequence) = 9050 "HY000" "Sequence '{sequence}' has run out";
    too_large_for(sequence, column) = 9050 "HY000"
        "Sequence '{sequence}' has run out of values that fit column '{column}'";
    out_of_range(what, sequence, low, high) = 9051 "22003"
        "{what} of sequence '{sequence}' must be between {low} and {high}";
    in_use(sequence, column, table) = 9052 "HY000"
        "Sequence '{sequence}' is used by the default of column '{column}' in table '{table}'";
    wrong_definition() = 9053 "HY000"
        "A sequence is permanent and empty, and has one BIGINT AUTO_INCREMENT column";
}
