//! Databases on a MySQL or MariaDB server, each standing for a server, and the tests that are only
//! for them.

mod faults;
mod own_servers;

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use sinter_cluster::backend::{MySql, Server, ServerUrl};

use super::{PARTITIONS, Rig};

/// The first kind of test is given [`Databases`], and the second the kind of server to start.
macro_rules! on_both {
    (faults: $faults:tt, own_servers: $own_servers:tt) => {
        on_both!(on_mysql, "SINTER_TEST_MYSQL", "mysql", $faults, $own_servers);
        on_both!(on_mariadb, "SINTER_TEST_MARIADB", "mariadb", $faults, $own_servers);
    };
    ($name:ident, $variable:literal, $kind:literal, [$($fault:ident,)*], [$($own:ident,)*]) => {
        mod $name {
            $(#[test]
            #[ignore = "needs real servers"]
            fn $fault() {
                super::faults::$fault(&super::Databases::on($variable));
            })*
            $(#[test]
            #[ignore = "starts real servers"]
            fn $own() {
                super::own_servers::$own($kind);
            })*
        }
    };
}

on_both! {
    faults: [
        a_read_is_one_request_and_a_write_two,
        a_stale_connection_fails_nothing,
        only_an_unanswered_commit_is_unknown,
        a_statement_that_is_refused_leaves_no_half_batch,
        a_silent_client_loses_its_locks_and_names_the_server,
        a_value_beyond_the_largest_packet_fails_alone,
        a_move_survives_a_crash_at_any_step,
        a_mover_that_was_given_up_for_dead_does_no_harm,
        a_range_deleted_during_a_move_stays_deleted,
        a_move_is_not_done_if_its_target_has_gone_back,
        a_partition_cannot_move_to_its_own_server,
    ],
    own_servers: [
        unsafe_settings_are_named,
        odd_session_defaults_change_nothing,
        a_killed_server_is_named_and_comes_back,
        logins_and_certificates_are_verified,
        a_promoted_replica_is_refused_until_it_starts_an_epoch,
    ]
}

pub struct Databases([ServerUrl; 3]);

impl Databases {
    /// `variable` holds the URL of a server, with an account that may do anything.
    pub fn on(variable: &str) -> Self {
        let url = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
        let (url, test): (ServerUrl, u32) = (url.parse().unwrap(), rand::random());
        Self(
            [0, 1, 2]
                .map(|it| ServerUrl { name: format!("{}_{test}_{it}", url.name), ..url.clone() }),
        )
    }

    /// The first holds `PARTITIONS`.
    fn three_prepared(&self) -> [Box<dyn Server>; 3] {
        let servers = self.0.each_ref().map(|url| self.connect(url));
        for (server, partitions) in servers.iter().zip([&PARTITIONS[..], &[], &[]]) {
            server.prepare(partitions, &self.0).unwrap();
        }
        servers
    }

    /// Items and journal entries, also of partitions that are not served.
    fn count_rows(&self, server: usize) -> usize {
        let count = |table| format!("(SELECT COUNT(*) FROM {}.{table})", self.0[server].name);
        let sum = format!("SELECT {} + {}", count("sinter_items"), count("sinter_journal"));
        self.administrator().query_first(sum).unwrap().unwrap()
    }

    fn administrator(&self) -> Conn {
        administrator(&self.0[0])
    }
}

fn administrator(url: &ServerUrl) -> Conn {
    let ServerUrl { host, port, access, .. } = url.clone();
    let options = OptsBuilder::new().ip_or_hostname(Some(host)).tcp_port(port);
    Conn::new(options.prefer_socket(false).user(access.user).pass(access.password)).unwrap()
}

impl Rig for Databases {
    fn urls(&self) -> [ServerUrl; 2] {
        [self.0[0].clone(), self.0[1].clone()]
    }

    fn connect(&self, url: &ServerUrl) -> Box<dyn Server> {
        Box::new(MySql::new(url))
    }
}

impl Drop for Databases {
    fn drop(&mut self) {
        for url in &self.0 {
            self.administrator()
                .query_drop(format!("DROP DATABASE IF EXISTS {}", url.name))
                .unwrap();
        }
    }
}
