//! How a server is reached: `mysql://user:password@host:port/name?tls=on`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, de};
use sinter_types::{Error, Result};
use url::{Host, Url};

use crate::errors::bad_url;

const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    MySql,
    Kvrocks,
}

/// It prints as the server's *address*, which has no user, password or option.
#[derive(Clone, PartialEq, Eq)]
pub struct ServerUrl {
    pub kind: Kind,
    /// An IPv6 address has no brackets here.
    pub host: String,
    pub port: u16,
    /// Keeps apart the clusters that share a server. It has only letters, digits and underscores.
    pub name: String,
    pub access: Access,
    /// The host and port of a replica, for the reads of a backfill.
    pub replica: Option<(String, u16)>,
    /// It is only read, and may refuse writes.
    pub is_replica: bool,
}

/// The part of a URL that the cluster never stores.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Access {
    pub user: Option<String>,
    pub password: Option<String>,
    /// With TLS, the server's certificate and name are verified.
    pub uses_tls: bool,
    /// A PEM file of authorities to trust.
    pub tls_authorities: Option<PathBuf>,
}

impl ServerUrl {
    pub fn replica_url(&self) -> Option<Self> {
        let (host, port) = self.replica.clone()?;
        Some(Self { host, port, replica: None, is_replica: true, ..self.clone() })
    }

    fn set_option(&mut self, option: &str, value: &str) -> Result<()> {
        match (option, value) {
            ("tls", "on") => self.access.uses_tls = true,
            ("tls-ca", path) => {
                self.access.uses_tls = true;
                self.access.tls_authorities = Some(path.into());
            }
            ("replica", place) => {
                let url = Url::parse(&format!("replica://{place}")).ok();
                let url = url.filter(|url| url.path().is_empty() && !place.contains('@'));
                let place = url.and_then(|url| Some((host_of(&url)?, url.port()?)));
                self.replica = Some(place.ok_or_else(|| bad_url("its replica is not HOST:PORT"))?);
            }
            _ => return Err(bad_url("its options may be tls=on, tls-ca=FILE, replica=HOST:PORT")),
        }
        Ok(())
    }
}

/// No error quotes the text: in a URL that is wrong, any part may belong to the password.
impl FromStr for ServerUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text).map_err(bad_url)?;
        let (kind, usual_port) = match url.scheme() {
            "mysql" => (Kind::MySql, 3306),
            "kvrocks" => (Kind::Kvrocks, 6666),
            _ => return Err(bad_url("it starts with neither mysql:// nor kvrocks://")),
        };
        if url.fragment().is_some() || url[url::Position::BeforePath..].contains('@') {
            return Err(bad_url("write / ? # , in a password as %2F %3F %23 %2C"));
        }
        let mut parsed = Self {
            kind,
            host: host_of(&url).ok_or_else(|| bad_url("it has no host"))?,
            port: url.port().unwrap_or(usual_port),
            name: name_of(&url)?,
            access: Access {
                user: decoded(url.username())?,
                password: decoded(url.password().unwrap_or_default())?,
                ..Access::default()
            },
            replica: None,
            is_replica: false,
        };
        url.query_pairs().try_for_each(|(option, value)| parsed.set_option(&option, &value))?;
        Ok(parsed)
    }
}

impl<'de> Deserialize<'de> for ServerUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parsed = String::deserialize(deserializer)?.parse();
        parsed.map_err(|error: Error| de::Error::custom(error.message()))
    }
}

fn host_of(url: &Url) -> Option<String> {
    match url.host()? {
        Host::Ipv6(address) => Some(address.to_string()),
        host => Some(host.to_string().to_lowercase()),
    }
}

fn name_of(url: &Url) -> Result<String> {
    let name = url.path().trim_matches('/');
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_plain || name.len() > MAX_NAME_BYTES {
        return Err(bad_url("the name after the host takes up to 64 letters, digits and _"));
    }
    Ok(if name.is_empty() { "sinter" } else { name }.to_owned())
}

fn decoded(part: &str) -> Result<Option<String>> {
    let text = percent_decode_str(part).decode_utf8();
    let text = text.map_err(|_| bad_url("its user or password is not UTF-8"))?;
    Ok((!text.is_empty()).then(|| text.into_owned()))
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, name, .. } = self;
        let scheme = match self.kind {
            Kind::MySql => "mysql",
            Kind::Kvrocks => "kvrocks",
        };
        match host.contains(':') {
            true => write!(f, "{scheme}://[{host}]:{port}/{name}"),
            false => write!(f, "{scheme}://{host}:{port}/{name}"),
        }
    }
}

impl fmt::Debug for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
