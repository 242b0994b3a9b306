//! Errors of the history and of approval.

sinter_types::mysql_errors! {
    unknown_change(id) = 9002 "HY000" "Unknown schema change {id}";
    wrong_state(id, state, wanted) = 9003 "HY000" "Schema change {id} is {state}, not {wanted}";
    cut_short() = 9004 "HY000" "The server stopped before the change took effect";
}
