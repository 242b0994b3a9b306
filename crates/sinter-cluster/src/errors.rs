//! Errors that only a cluster raises.

sinter_types::mysql_errors! {
    /// The address has no password in it.
    server_unavailable(address, cause) as SERVER_UNAVAILABLE
        = 9100 "HY000" "Storage server {address} is unavailable: {cause}";
    /// The server that was asked does not serve the partition, or not at this moment.
    moved(partition, address) as MOVED
        = 9101 "HY000" "Partition {partition} is not served by {address}";
    bad_url(cause) = 9130 "HY000" "A storage server's URL is wrong: {cause}";
    /// The client must get no answer: its connection is closed.
    outcome_unknown(cause) as OUTCOME_UNKNOWN
        = 9102 "08007" "The outcome of the commit is unknown: {cause}";
}
