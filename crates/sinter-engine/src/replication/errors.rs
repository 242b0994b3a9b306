//! Errors of the binary log and of feeds.

sinter_types::mysql_errors! {
    cannot_list(cause) = 1220 "HY000" "Error when executing command SHOW BINLOG EVENTS: {cause}";
    no_checksums() = 1236 "HY000"
        "Replica can not handle replication events with the checksum that source is configured to log";
    unknown_file() = 1373 "HY000" "Target log not found in binlog index";
    still_read(file) = 1867 "HY000"
        "file {file} was not purged because a reader or a feed has yet to finish it.";
    feed_exists(name) = 9200 "HY000" "Feed '{name}' already exists";
    unknown_feed(name) = 9201 "HY000" "Unknown feed '{name:.64}'";
    unknown_queue(name, known) = 9202 "HY000"
        "Unknown queue '{name:.64}'. Queues are named by the server's --queue option; it has {known}";
    wrong_feed_name(name, limit) = 9203 "42000"
        "Incorrect feed name '{name:.64}': it is part of each topic, so it may have up to {limit} \
         ASCII letters, digits, hyphens and underscores";
    too_many(what, limit) = 9204 "HY000" "Too many {what}: the limit is {limit}";
    feed_has_failed(name, file) = 9205 "HY000"
        "Feed '{name}' cannot go on: {file} was purged before the feed had sent it, at \
         sinter_binlog_space_limit or in a failover. Drop the feed, and create it again WITH SNAPSHOT";
}
