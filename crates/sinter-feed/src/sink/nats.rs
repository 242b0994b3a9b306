//! NATS JetStream. A stream drops a message whose `Nats-Msg-Id` it has lately seen.

use async_nats::ConnectOptions;
use async_nats::jetstream::context::PublishError;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{self, Context};
use sinter_types::Result;
use sinter_types::errors::internal;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, timeout_at};

use super::{Message, PATIENCE, Sink};
use crate::{Queue, errors};

pub struct JetStream {
    context: Context,
    /// Its thread answers the server's pings while the feed waits.
    runtime: Runtime,
}

impl JetStream {
    pub fn connect(queue: &Queue) -> Result<Self> {
        let runtime =
            Builder::new_multi_thread().worker_threads(1).thread_name("nats").enable_all().build();
        let (runtime, options) = (runtime.map_err(internal)?, options(queue)?);
        let context =
            runtime.block_on(async { options.connect(&queue.address).await.map(jetstream::new) });
        Ok(Self {
            context: context.map_err(|error| errors::unreachable(&queue.name, error))?,
            runtime,
        })
    }
}

impl Sink for JetStream {
    fn keeps_order(&self) -> bool {
        false
    }

    fn send(&mut self, messages: &[Message]) -> Vec<Result<()>> {
        self.runtime.block_on(async {
            let (deadline, mut pending, mut outcomes) =
                (Instant::now() + PATIENCE, Vec::new(), Vec::new());
            for message in messages {
                let publishing = publication(message)
                    .map(|it| self.context.send_publish(message.topic.clone(), it));
                pending.push(match publishing {
                    Some(publishing) => Some(timeout_at(deadline, publishing).await),
                    None => None,
                });
            }
            for (message, sent) in messages.iter().zip(pending) {
                let acknowledged = match sent {
                    None => Ok(Ok(())),
                    Some(Ok(Ok(answer))) => {
                        timeout_at(deadline, answer.into_future()).await.map(|it| it.map(drop))
                    }
                    Some(unsent) => unsent.map(|it| it.map(drop)),
                };
                let cause = |error: PublishError| error.to_string();
                let outcome =
                    acknowledged.map_or(Err("no answer".to_owned()), |it| it.map_err(cause));
                outcomes.push(outcome.map_err(|cause| errors::not_taken(&message.topic, cause)));
            }
            outcomes
        })
    }
}

/// No stream is compacted by key, so a message without a value is not sent.
fn publication(message: &Message) -> Option<PublishMessage> {
    let publication =
        PublishMessage::build().message_id(&message.id).payload(message.value.clone()?.into());
    Some(message.key.iter().fold(publication, |it, key| it.header("Sinter-Key", key.as_str())))
}

pub fn options(queue: &Queue) -> Result<ConnectOptions> {
    let mut options = ConnectOptions::new().name("Sinter").connection_timeout(PATIENCE);
    options = match (queue.user.clone(), queue.password.clone()) {
        (Some(user), Some(password)) => options.user_and_password(user, password),
        (Some(token), None) => options.token(token),
        (None, _) => options,
    };
    queue.options.iter().try_fold(options, |options, (name, value)| {
        match (name.as_str(), value.as_str()) {
            ("tls", "on") => Ok(options.require_tls(true)),
            ("tls-ca", path) => Ok(options.require_tls(true).add_root_certificates(path.into())),
            _ => Err(errors::bad_queue(format_args!(
                "'{}' may have only tls=on and tls-ca=FILE",
                queue.name
            ))),
        }
    })
}
