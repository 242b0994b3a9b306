//! A queue, as the server's configuration names it: `events=nats://user:password@host:4222`.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, de};
use sinter_types::{Error, Result};
use url::Url;

use crate::errors::bad_queue;
use crate::queue::{Broker, Queue};
use crate::sink;

impl FromStr for Queue {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        let (name, url) = (text.split_once('=').filter(|(name, _)| is_name(name)))
            .ok_or_else(|| bad_queue("its name has only letters, digits and underscores"))?;
        let url =
            Url::parse(url).map_err(|error| bad_queue(format_args!("'{name}' has {error}")))?;
        let (broker, default_port) = match url.scheme() {
            "nats" => (Broker::Nats, 4222),
            "kafka" => (Broker::Kafka, 9092),
            _ => return Err(bad_queue(format_args!("'{name}' is of another kind"))),
        };
        let host = url.host_str().filter(|_| matches!(url.path(), "" | "/"));
        let host =
            host.ok_or_else(|| bad_queue(format_args!("'{name}' has a path, or no host")))?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let queue = Self {
            name: name.to_owned(),
            broker,
            address: format!("{host}:{}", url.port().unwrap_or(default_port)),
            user: Some(url.username()).filter(|it| !it.is_empty()).map(decoded),
            password: url.password().map(decoded),
            options: url.query_pairs().into_owned().collect(),
        };
        sink::check_options(&queue).map(|()| queue)
    }
}

impl<'de> Deserialize<'de> for Queue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(|error: Error| de::Error::custom(error.message()))
    }
}
