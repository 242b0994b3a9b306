//! Errors that a store raises.

sinter_types::mysql_errors! {
    /// The caller must roll the whole transaction back.
    deadlock() as DEADLOCK
        = 1213 "40001" "Deadlock found when trying to get lock; try restarting transaction";
    overtaken() = 1213 "40001" "Deadlock found when trying to get lock; try restarting transaction \
        (a session of another node came first)";
    lock_wait_timeout() as LOCK_WAIT_TIMEOUT
        = 1205 "HY000" "Lock wait timeout exceeded; try restarting transaction";
    lock_not_available() as LOCK_NOT_AVAILABLE = 3572 "HY000"
        "Statement aborted because lock(s) could not be acquired immediately and NOWAIT is set.";
    definition_changed() as DEFINITION_CHANGED
        = 1412 "HY000" "Table definition has changed, please retry transaction";
    transaction_too_large(limit_bytes) = 1197 "HY000"
        "Transaction required more than {limit_bytes} bytes of storage; commit in smaller steps";
    /// The disk or the storage library failed.
    storage(cause) = 1030 "HY000" "Got error '{cause}' from storage engine";
    /// Stored bytes do not follow their format.
    damaged(what) = 1030 "HY000" "Got error 'damaged {what}' from storage engine";
    /// The client must get no answer: its connection is closed.
    outcome_unknown(cause) as OUTCOME_UNKNOWN
        = 9102 "08007" "The outcome of the commit is unknown: {cause}";
    log_trimmed() as LOG_TRIMMED
        = 1236 "HY000" "The changes that were asked for have been purged from the binary log";
    /// The statement can run without the index, if it has yet to send a row.
    index_unavailable(index, cause) as INDEX_UNAVAILABLE
        = 9300 "HY000" "Index '{index}' cannot be used now: {cause}";
    /// The caller looks at the index's mark again.
    mark_moved() as MARK_MOVED = 9301 "HY000" "Another writer is at work on the index";
    parent_removed(key)
        = 1452 "23000" "Cannot add a child row: its parent by '{key}' was removed during the load";
    shutting_down() = 1053 "08S01" "Server shutdown in progress";
}
