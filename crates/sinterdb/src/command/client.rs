//! The connection of a command that speaks to a running server.

use std::env;
use std::path::PathBuf;

use clap::Args;
use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder, SslOpts};
use sinter_cluster::backend::{Kind, ServerUrl};
use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_store::transfer::Channel;
use sinter_types::{Error, Result};

use super::output::{Failure, Outcome};
use super::shared::read_config;

const DEFAULT_URL: &str = "mysql://root@127.0.0.1:3306";
/// No flag gives it, because every user of a machine can read its command lines.
const PASSWORD: &str = "SINTER_PASSWORD";
const KEEPALIVE_MILLISECONDS: u32 = 30_000;
const SYNTAX_ERROR: u16 = 1064;

#[derive(Args)]
pub struct ClientFlags {
    /// mysql://USER[:PASSWORD]@HOST:PORT[?tls=on|tls-ca=FILE]. SINTER_PASSWORD also gives the
    /// password [default: mysql://root@127.0.0.1:3306]
    #[arg(long, env = "SINTER_URL", value_name = "URL", hide_env_values = true)]
    url: Option<String>,
    /// A TOML file that has the key `url`
    #[arg(long, env = "SINTER_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct Client(Conn);

impl ClientFlags {
    pub fn connect(self) -> Outcome<Client> {
        let configured = self.config.as_deref().map(read_config).transpose()?.and_then(|it| it.url);
        let url: ServerUrl = match (self.url, configured) {
            (None, Some(url)) => url,
            (given, _) => given.as_deref().unwrap_or(DEFAULT_URL).parse()?,
        };
        if url.kind != Kind::MySql {
            return Err(Failure("--url names a running Sinter, and starts with mysql://".into()));
        }
        let (access, place) = (url.access, format!("{}:{}", url.host, url.port));
        let verified = SslOpts::default().with_root_cert_path::<PathBuf>(access.tls_authorities);
        // As MySQL's clients do: a server's own certificate still keeps the rows from onlookers.
        let unverified = SslOpts::default().with_danger_accept_invalid_certs(true);
        let is_local = url.host.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback());
        let options = OptsBuilder::new()
            .ip_or_hostname(Some(url.host))
            .tcp_port(url.port)
            .prefer_socket(false)
            .user(access.user.or_else(|| Some("root".into())))
            .pass(access.password.or_else(|| env::var(PASSWORD).ok()))
            .ssl_opts(if access.uses_tls {
                Some(verified)
            } else {
                (!is_local).then_some(unverified)
            })
            .tcp_keepalive_time_ms(Some(KEEPALIVE_MILLISECONDS))
            .init(vec!["SET NAMES utf8mb4, autocommit = 1"]);
        let connection = Conn::new(options).map_err(|error| match error {
            mysql::Error::MySqlError(refusal) => Failure(refusal.message),
            other => Failure(format!("cannot connect to {place}: {}", cause(&other))),
        });
        connection.map(Client)
    }
}

impl Channel for Client {
    fn call(
        &mut self,
        step: &str,
        argument: &[u8],
        receive: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let statement = self.0.prep(format!("{step} ?")).map_err(|error| match error {
            mysql::Error::MySqlError(refusal) if refusal.code == SYNTAX_ERROR => {
                Error::new(SYNTAX_ERROR, "42000", "The server is not Sinter".into())
            }
            other => translate(other),
        })?;
        for row in self.0.exec_iter(statement, (argument,)).map_err(translate)? {
            if let Some(mysql::Value::Bytes(piece)) = row.map_err(translate)?.as_ref(0) {
                receive(piece)?;
            }
        }
        Ok(())
    }

    fn execute(&mut self, sql: &str) -> Result<()> {
        self.0.query_drop(sql).map_err(translate)
    }
}

fn translate(error: mysql::Error) -> Error {
    match error {
        mysql::Error::MySqlError(refusal) => Error::new(refusal.code, "HY000", refusal.message),
        other => {
            let message = format!("The connection to the server is lost: {}", cause(&other));
            Error::new(OUTCOME_UNKNOWN, "08007", message)
        }
    }
}

fn cause(error: &mysql::Error) -> String {
    match error {
        mysql::Error::IoError(cause) => cause.to_string(),
        mysql::Error::CodecError(cause) => cause.to_string(),
        mysql::Error::DriverError(mysql::DriverError::CouldNotConnect(Some((_, cause, _)))) => {
            cause.clone()
        }
        mysql::Error::DriverError(cause) => cause.to_string(),
        mysql::Error::TlsError(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
