//! Why a backup cannot be taken or restored.

sinter_types::mysql_errors! {
    unusable(path, cause) = 9410 "HY000" "{path}: {cause}";
    damaged(path, how) = 9411 "HY000" "The backup is damaged: {path} {how}";
    foreign_directory(path)
        = 9412 "HY000" "{path} is not empty, and holds no backups: choose a new or empty directory";
    other_server(path)
        = 9413 "HY000" "{path} holds the backups of another server: choose a new or empty directory";
    no_backup(path, which) = 9414 "HY000" "{path} has no {which}";
    after_last(time)
        = 9415 "HY000" "The last backup is of {time}. To reach a later time, take another first";
    not_in_log(time)
        = 9416 "HY000" "No backup has the log of that time. The next after it is of {time}";
    underivable(table)
        = 9417 "HY000" "The backups lack the rows of {table} at that moment. Either an earlier backup is \
        missing, or a schema change rewrote the table and none was taken while it had that form";
    not_empty()
        = 9418 "HY000" "There are databases here already: restore into a new directory or cluster";
    nodes_are_running() = 9419 "HY000" "Nodes are running on this cluster: stop them first";
}
