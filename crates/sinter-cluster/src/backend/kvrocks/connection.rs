//! One connection to a server. It never reconnects, so all that it hears is from one run of that.

use std::fmt::Display;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use redis::io::tcp::TcpSettings;
use redis::{
    Client, Cmd, ConnectionAddr, FromRedisValue, IntoConnectionInfo, RedisConnectionInfo,
    RedisError, ServerError, TlsCertificates, Value, cmd,
};
use sinter_types::{Error, Result};

use super::errors::unsafe_settings;
use crate::backend::ServerUrl;
use crate::errors::{bad_url, server_unavailable};

/// For connecting, and for each silence of the server.
pub const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Endpoint {
    pub url: ServerUrl,
    client: Client,
}

impl Endpoint {
    pub fn new(url: &ServerUrl) -> Result<Arc<Self>> {
        let ServerUrl { host, port, access, .. } = url.clone();
        if access.user.is_some() {
            return Err(bad_url("Kvrocks has no users: write kvrocks://:PASSWORD@HOST"));
        }
        let address = match access.uses_tls {
            true => ConnectionAddr::TcpTls { host, port, insecure: false, tls_params: None },
            false => ConnectionAddr::Tcp(host, port),
        };
        let mut login = RedisConnectionInfo::default().set_skip_set_lib_name();
        if let Some(password) = access.password {
            login = login.set_password(password);
        }
        let info = address.into_connection_info().map_err(bad_url)?.set_redis_settings(login);
        let info = info.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = match access.tls_authorities {
            Some(path) => {
                let unreadable = |error| bad_url(format!("{}: {error}", path.display()));
                let root_cert = Some(fs::read(&path).map_err(unreadable)?);
                Client::build_with_tls(info, TlsCertificates { client_tls: None, root_cert })
            }
            None => Client::open(info),
        };
        Ok(Arc::new(Self { url: url.clone(), client: client.map_err(bad_url)? }))
    }

    pub fn unavailable(&self, cause: impl Display) -> Error {
        server_unavailable(&self.url, cause)
    }

    /// An error in the reply is an error here too.
    pub fn decode<T: FromRedisValue>(&self, reply: Value) -> Result<T> {
        match reply {
            Value::ServerError(error) => Err(self.unavailable(describe(&error))),
            // The library's message would quote the reply, which may hold rows.
            reply => T::from_redis_value(reply).map_err(|_| self.unavailable("its reply is wrong")),
        }
    }

    fn explain(&self, error: RedisError) -> Error {
        match error.is_timeout() {
            true => self.unavailable(format!("no answer in {} seconds", TIMEOUT.as_secs())),
            false => self.unavailable(error),
        }
    }
}

pub fn describe(error: &ServerError) -> String {
    format!("{} {}", error.code(), error.details().unwrap_or_default())
}

pub struct Connection {
    pub endpoint: Arc<Endpoint>,
    inner: redis::Connection,
    /// Replies that are still to be read.
    owed: usize,
}

impl Connection {
    pub fn open(endpoint: &Arc<Endpoint>) -> Result<Self> {
        let inner = endpoint.client.get_connection_with_timeout(TIMEOUT).and_then(|inner| {
            inner.set_read_timeout(Some(TIMEOUT))?;
            inner.set_write_timeout(Some(TIMEOUT))?;
            Ok(inner)
        });
        let inner = inner.map_err(|error| endpoint.explain(error))?;
        let mut connection = Self { endpoint: Arc::clone(endpoint), inner, owed: 0 };
        if endpoint.url.is_replica {
            connection.ask::<()>(&cmd("READONLY"))?;
        }
        Ok(connection)
    }

    pub fn to(url: &ServerUrl) -> Result<Self> {
        Self::open(&Endpoint::new(url)?)
    }

    pub fn url(&self) -> &ServerUrl {
        &self.endpoint.url
    }

    /// After any failure it is not.
    pub fn is_fit(&self) -> bool {
        self.owed == 0
    }

    pub fn send<'c>(&mut self, commands: impl IntoIterator<Item = &'c Cmd>) -> Result<()> {
        let mut packed = Vec::new();
        for command in commands {
            command.write_packed_command(&mut packed);
            self.owed += 1;
        }
        self.inner.send_packed_command(&packed).map_err(|error| self.endpoint.explain(error))
    }

    /// The reply may be an error that the server gave.
    pub fn receive(&mut self) -> Result<Value> {
        let reply = self.inner.recv_response().map_err(|error| self.endpoint.explain(error))?;
        self.owed -= 1;
        Ok(reply)
    }

    pub fn request(&mut self, command: &Cmd) -> Result<Value> {
        self.send([command])?;
        self.receive()
    }

    pub fn ask<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T> {
        let reply = self.request(command)?;
        self.endpoint.decode(reply)
    }

    /// Empty until the server has been given one.
    pub fn node_id(&mut self) -> Result<String> {
        match self.request(cmd("CLUSTERX").arg("MYID"))? {
            Value::ServerError(error) if describe(&error).contains("not enabled") => {
                Err(unsafe_settings(self.url(), "cluster-enabled yes"))
            }
            reply => self.endpoint.decode(reply),
        }
    }

    pub fn setting(&mut self, name: &str) -> Result<Option<String>> {
        let found: Vec<(String, String)> = self.ask(cmd("CONFIG").arg("GET").arg(name))?;
        Ok(found.into_iter().next().map(|(_, value)| value))
    }
}
