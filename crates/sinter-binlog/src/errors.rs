//! Why a reader cannot have what it asks for. Readers branch on the code 1236.

sinter_types::mysql_errors! {
    unknown_file() = 1236 "HY000" "Could not find first log file name in binary log index file";
    before_start() = 1236 "HY000" "Client requested source to start replication from position < 4";
    past_end() = 1236 "HY000"
        "Client requested source to start replication from position > file size";
    within_event(file, offset) = 1236 "HY000"
        "Client requested source to start replication from position {offset} of '{file}', \
         where no event starts";
    purged_transactions(missing) = 1236 "HY000"
        "Cannot replicate because the source purged required binary logs. Replicate the missing \
         transactions from elsewhere, or provision a new replica from backup. The missing \
         transactions are '{missing:.200}'";
    source_is_another() = 1236 "HY000"
        "The source has begun a new binary log, because a failover may have lost transactions";
    ahead_of_source() = 1236 "HY000"
        "Replica has more GTIDs than the source has, using the source's SERVER_UUID. This may \
         indicate that the source was restored from a backup, or lost transactions in a failover.";
}
