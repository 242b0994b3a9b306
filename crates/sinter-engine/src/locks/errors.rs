//! The errors of table locks and named locks.

sinter_types::mysql_errors! {
    locked_for_reading(alias) = 1099 "HY000"
        "Table '{alias}' was locked with a READ lock and can't be updated";
    not_locked(alias) = 1100 "HY000" "Table '{alias}' was not locked with LOCK TABLES";
    tables_are_locked() = 1192 "HY000"
        "Can't execute the given command because you have active locked tables or an active \
         transaction";
    conflicting_read_lock() = 1223 "HY000"
        "Can't execute the query because you have a conflicting read lock";
    named_lock_deadlock() = 3058 "HY000"
        "Deadlock found when trying to get user-level lock; try rolling back \
         transaction/releasing locks and restarting lock acquisition.";
}
