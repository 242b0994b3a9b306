//! The errors of a node's membership.

sinter_types::mysql_errors! {
    expelled() = 9110 "08S01"
        "This node was silent for too long, and has lost its locks and transactions; connect again";
    too_many_nodes(limit) = 9111 "HY000" "A cluster can have at most {limit} nodes";
}
