//! Kafka, through librdkafka. The options of a queue's URL are that library's properties.

use std::time::Duration;

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;
use rdkafka::message::{DeliveryResult, Header, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer, ProducerContext};
use rdkafka::{ClientConfig, ClientContext};
use sinter_types::Result;

use super::{Message, PATIENCE, Sink};
use crate::{Queue, errors};

/// A poll lasts this long even when its report has come.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub struct Kafka(BaseProducer<Reports>);

#[derive(Default)]
struct Reports {
    /// By the place of each message among those that were sent together.
    deliveries: Mutex<Vec<(usize, Option<KafkaError>)>>,
    /// It tells more than a message's timeout does.
    last_trouble: Mutex<Option<String>>,
}

impl Kafka {
    pub fn connect(queue: &Queue) -> Result<Self> {
        let producer = configuration(queue).create_with_context(Reports::default());
        producer.map(Self).map_err(|error| errors::unreachable(&queue.name, error))
    }

    fn enqueue(&self, place: usize, message: &Message) -> Result<(), KafkaError> {
        let id = OwnedHeaders::new().insert(Header { key: "id", value: Some(&message.id) });
        let mut record = BaseRecord::with_opaque_to(&message.topic, place).headers(id);
        (record.key, record.payload) = (message.key.as_ref(), message.value.as_ref());
        // Without a key, only one partition can keep them in order.
        record.partition = message.key.is_none().then_some(0);
        self.0.send(record).map_err(|(error, _)| error)
    }
}

impl Sink for Kafka {
    fn keeps_order(&self) -> bool {
        true
    }

    fn send(&mut self, messages: &[Message]) -> Vec<Result<()>> {
        let (reports, mut failures) = (self.0.context(), Vec::new());
        for (place, message) in messages.iter().enumerate() {
            failures.push(self.enqueue(place, message).err());
            if failures[place].is_some() {
                break;
            }
        }
        let expected = failures.iter().filter(|failure| failure.is_none()).count();
        // The library reports on each message, at the latest when its time is out.
        while reports.deliveries.lock().len() < expected {
            self.0.poll(POLL_INTERVAL);
        }
        reports.deliveries.lock().drain(..).for_each(|(place, failure)| failures[place] = failure);
        let trouble =
            reports.last_trouble.lock().take().map(|it| format!("; {it}")).unwrap_or_default();
        let outcome = |(message, failure): (&Message, Option<KafkaError>)| match failure {
            None => Ok(()),
            Some(error) => Err(errors::not_taken(&message.topic, format!("{error}{trouble}"))),
        };
        messages.iter().zip(failures).map(outcome).collect()
    }
}

impl ClientContext for Reports {
    /// A feed logs what holds it up, once.
    fn log(&self, _: RDKafkaLogLevel, _: &str, _: &str) {}

    fn error(&self, _: KafkaError, reason: &str) {
        self.last_trouble.lock().get_or_insert_with(|| reason.to_owned());
    }
}

impl ProducerContext for Reports {
    type DeliveryOpaque = usize;

    fn delivery(&self, result: &DeliveryResult<'_>, place: usize) {
        self.deliveries.lock().push((place, result.as_ref().err().map(|(error, _)| error.clone())));
    }
}

pub fn check_options(queue: &Queue) -> Result<()> {
    configuration(queue).create_native_config().map(drop).map_err(|error| {
        // Its own text would quote the value, which may be a secret.
        let property = if let KafkaError::ClientConfig(_, _, name, _) = &error { name } else { "" };
        errors::bad_queue(format_args!("'{}' has a wrong property '{property}'", queue.name))
    })
}

fn configuration(queue: &Queue) -> ClientConfig {
    let mut config = ClientConfig::new();
    config
        .set("bootstrap.servers", &queue.address)
        .set("client.id", "sinter")
        .set("linger.ms", "1");
    // Keys go to the same partitions as with Java's client.
    config.set("partitioner", "murmur2_random");
    if let Some((user, password)) = queue.user.as_ref().zip(queue.password.as_ref()) {
        config.set("security.protocol", "sasl_ssl").set("sasl.mechanism", "PLAIN");
        config.set("sasl.username", user).set("sasl.password", password);
    }
    config.extend(queue.options.iter().cloned());
    // Last, because no option may weaken what an acknowledgement means, or keep one from coming.
    config
        .set("enable.idempotence", "true")
        .set("acks", "all")
        .set("delivery.report.only.error", "false");
    config.set("enable.gapless.guarantee", "true");
    config.set("message.timeout.ms", PATIENCE.as_millis().to_string());
    config
}
