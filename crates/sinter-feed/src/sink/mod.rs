//! Connections to brokers.

mod kafka;
mod nats;

use std::time::Duration;

use sinter_types::Result;

use crate::Queue;
use crate::queue::Broker;

/// A broker that says nothing for this long is taken to be down.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Message {
    pub topic: String,
    /// The same each time that it is sent.
    pub id: String,
    /// JSON. `None` for a table as a whole, or one without a primary key.
    pub key: Option<String>,
    /// `None` tells a compacted topic to forget the key.
    pub value: Option<Vec<u8>>,
    /// Messages that share it must arrive in order. One without must be in order with all.
    pub lane: Option<Vec<u8>>,
}

pub trait Sink {
    /// Whether a message that fails keeps the later ones of its key from being stored.
    fn keeps_order(&self) -> bool;

    /// Sends them side by side. Returns for each whether the broker has stored it, but may end at a
    /// failure.
    fn send(&mut self, messages: &[Message]) -> Vec<Result<()>>;
}

pub fn connect(queue: &Queue) -> Result<Box<dyn Sink>> {
    Ok(match queue.broker {
        Broker::Nats => Box::new(nats::JetStream::connect(queue)?),
        Broker::Kafka => Box::new(kafka::Kafka::connect(queue)?),
    })
}

pub fn check_options(queue: &Queue) -> Result<()> {
    match queue.broker {
        Broker::Nats => nats::options(queue).map(drop),
        Broker::Kafka => kafka::check_options(queue),
    }
}
