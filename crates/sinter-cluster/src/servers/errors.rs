//! What can be wrong with a cluster's servers. Addresses here have no passwords in them.

sinter_types::mysql_errors! {
    unserved(partition) as UNSERVED = 9131 "HY000"
        "Partition {partition} is missing: no server of the cluster holds it";
    move_unfinished(partition, from, to) = 9131 "HY000"
        "Partition {partition} is between {from} and {to}: if nothing is moving it, run sinter cluster rebalance";
    held_twice(partition, first, second) as HELD_TWICE = 9132 "HY000"
        "Partition {partition} is held by both {first} and {second}";

    no_servers() = 9133 "HY000" "No storage server is named: give --store URL";
    mixed_backends(first, second) = 9133 "HY000"
        "{first} and {second} are of different kinds, and a cluster's servers are all of one";
    no_cluster(address) = 9133 "HY000"
        "{address} belongs to no cluster: make one with sinter cluster init, or use sinter cluster add";
    other_cluster(address, other) = 9133 "HY000"
        "{address} and {other} belong to different clusters";
    same_server(address, other) = 9133 "HY000" "{address} and {other} are the same server";
    not_a_member(address) = 9133 "HY000" "{address} is not a server of this cluster";
    unreadable_label(address) = 9133 "HY000"
        "{address} was set up by a version of Sinter that this one cannot follow";
    data_is_gone(address) = 9133 "HY000"
        "{address} is a server of this cluster, but no longer has the cluster's data";

    not_the_primary(address, member) = 9134 "HY000"
        "{address} is a copy of the server known as {member}, and may lack writes: if it was promoted, run sinter cluster promote";
    under_repair(address) = 9134 "HY000"
        "{address} was promoted, and is not used until sinter cluster promote has finished";
    missed_a_move(address, sign) = 9134 "HY000"
        "{address} has missed a move, and cannot take its primary's place. {sign}";
    primary_is_alive(address) = 9134 "HY000"
        "{address} still takes writes: stop it before its replica takes its place";

    init_unfinished() = 9135 "HY000"
        "The cluster is only half made: run the same sinter cluster init again";
    made_otherwise(address) = 9135 "HY000"
        "{address} already belongs to a cluster, with other servers or partitions than these";
    bad_partition_count(least, most) = 9135 "HY000"
        "--partitions must be from {least}, one for each server, to {most}";
    not_empty(address) = 9135 "HY000" "{address} already holds partitions";
    no_index_servers() = 9135 "HY000"
        "This cluster keeps its indexes with its rows: only sinter cluster init can part them";
    other_role(address, role) = 9135 "HY000" "{address} is already a server of {role}";
    last_server(address, role) = 9135 "HY000"
        "{address} is the last server of {role}: add another before you drain it";
    changed_meanwhile() = 9135 "HY000"
        "Another command is changing the cluster: run this one again when it has ended";
}

/// Whether a partition that is on the move would cause the error, which then passes by itself.
pub fn may_be_a_move(error: &sinter_types::Error) -> bool {
    [crate::errors::MOVED, UNSERVED, HELD_TWICE].contains(&error.code())
}
