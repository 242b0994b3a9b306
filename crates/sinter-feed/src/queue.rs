//! A destination of feeds: a broker, and how to reach it.

use std::fmt;

/// Its debugging output has only the name, because all else may hold secrets.
#[derive(Clone, PartialEq, Eq)]
pub struct Queue {
    pub name: String,
    pub(crate) broker: Broker,
    /// `host:port`
    pub(crate) address: String,
    pub(crate) user: Option<String>,
    pub(crate) password: Option<String>,
    pub(crate) options: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Broker {
    Nats,
    Kafka,
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("name", &self.name).finish_non_exhaustive()
    }
}
