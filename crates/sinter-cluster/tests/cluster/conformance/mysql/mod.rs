//! Databases on a MySQL or MariaDB server, each standing for a server.

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use sinter_cluster::backend::{MySql, Server, ServerUrl};

use super::Rig;

pub struct Databases([ServerUrl; 2]);

impl Databases {
    /// `variable` holds the URL of a server, with an account that may do anything.
    pub fn on(variable: &str) -> Self {
        let url = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
        let (url, test): (ServerUrl, u32) = (url.parse().unwrap(), rand::random());
        Self(
            [0, 1].map(|it| ServerUrl { name: format!("{}_{test}_{it}", url.name), ..url.clone() }),
        )
    }

    fn administrator(&self) -> Conn {
        let ServerUrl { host, port, access, .. } = self.0[0].clone();
        let options = OptsBuilder::new().ip_or_hostname(Some(host)).tcp_port(port);
        Conn::new(options.prefer_socket(false).user(access.user).pass(access.password)).unwrap()
    }
}

impl Rig for Databases {
    fn urls(&self) -> [ServerUrl; 2] {
        self.0.clone()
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
