//! What only a cluster does. These tests need storage servers.

mod commands;
mod faults;
mod ids;
mod locks;
mod nodes;
mod reads;
mod search;
mod upkeep;
mod writes;

use mysql::Conn;

use crate::support::Server;

/// Of a new cluster, with a connection to each.
fn two_nodes() -> ([Server; 2], [Conn; 2]) {
    let first = Server::start();
    let second = first.start_peer();
    let connections = [first.connect(), second.connect()];
    ([first, second], connections)
}
