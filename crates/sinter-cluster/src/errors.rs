//! Errors that only a cluster raises.

sinter_types::mysql_errors! {
    /// The address has no password in it.
    server_unavailable(address, cause) as SERVER_UNAVAILABLE
        = 9100 "HY000" "Storage server {address} is unavailable: {cause}";
    /// The server that was asked does not serve the partition, or not at this moment.
    moved(partition, address) as MOVED
        = 9101 "HY000" "Partition {partition} is not served by {address}";
    not_adopted(partition, address) as NOT_ADOPTED
        = 9103 "HY000" "Partition {partition} came to {address} by replication, and has not been adopted";
    unsafe_setting(address, name, value, needed)
        = 9104 "HY000" "Storage server {address} has {name} = {value}, but it must be {needed}";
    packet_too_small(address, limit, needed)
        = 9105 "HY000" "Storage server {address} has max_allowed_packet = {limit}, but a value needs {needed}";
    cannot_move(partition, from, to, cause)
        = 9106 "HY000" "Partition {partition} cannot move from {from} to {to}: {cause}";
    out_of_epochs() = 9107 "HY000" "A partition has used up its epochs";
    bad_url(cause) = 9130 "HY000" "A server's URL is wrong: {cause}";
}
