//! Requests to OpenSearch. While it does not answer, all but one at a time fail at once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value as Json;
use ureq::Agent;
use ureq::http::{Method, Request};
use ureq::tls::{RootCerts, TlsConfig};

use super::SearchUrl;

/// For what takes no work, so that a statement soon learns of an outage.
pub const QUICK: Duration = Duration::from_secs(3);
pub const PATIENT: Duration = Duration::from_secs(30);
/// After no answer, nothing is sent for this long.
const SILENCE: Duration = Duration::from_secs(1);
const MAX_ANSWER_BYTES: u64 = 256 << 20;
const IDLE_CONNECTIONS: usize = 32;

pub struct Client {
    url: SearchUrl,
    agent: Agent,
    /// Until when requests are held back, and why.
    outage: Mutex<Option<(Instant, String)>>,
}

pub enum Body<'a> {
    None,
    Json(&'a Json),
    Lines(&'a str),
}

pub struct Failure {
    /// `None` if there was no answer.
    pub status: Option<u16>,
    pub message: String,
}

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn in_answer(what: impl std::fmt::Display) -> Self {
        Self { status: Some(200), message: format!("OpenSearch answered: {what}") }
    }

    /// Reads the `error` of an answer, or of one of its items.
    pub fn refusal(status: u16, answer: &Json) -> Self {
        let error = &answer["error"];
        let cause = Some(&error["root_cause"][0]).filter(|it| it.is_object()).unwrap_or(error);
        let words = [cause["type"].as_str(), cause["reason"].as_str(), cause.as_str()];
        let words: Vec<_> = words.into_iter().flatten().collect();
        Self {
            status: Some(status),
            message: format!("OpenSearch answered {status}: {}", words.join(": ")),
        }
    }
}

/// `None` in place of a 404.
pub fn unless_missing<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Failure { status: Some(404), .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Client {
    pub fn new(url: SearchUrl) -> Self {
        #[expect(
            deprecated,
            reason = "the provider with post-quantum key exchange is slow to build"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .proxy(None)
            .max_redirects(0)
            .timeout_connect(Some(QUICK))
            .max_idle_connections(IDLE_CONNECTIONS)
            .max_idle_connections_per_host(IDLE_CONNECTIONS);
        Self { url, agent: config.build().into(), outage: Mutex::default() }
    }

    /// Fails unless every shard has done its part.
    pub fn send(&self, method: Method, path: &str, body: Body, timeout: Duration) -> Outcome<Json> {
        if let Some((until, message)) = &mut *self.outage.lock() {
            if Instant::now() < *until {
                return Err(Failure { status: None, message: message.clone() });
            }
            *until = Instant::now() + timeout;
        }
        let reply = self.exchange(method, path, body, timeout);
        let reply = reply.map_err(|cause| format!("OpenSearch does not answer: {cause}"));
        *self.outage.lock() = reply.as_ref().err().map(|it| (Instant::now() + SILENCE, it.clone()));
        let (status, bytes) = reply.map_err(|message| Failure { status: None, message })?;
        let answer = serde_json::from_slice::<Json>(&bytes);
        if !(200..300).contains(&status) {
            return Err(Failure::refusal(status, &answer.unwrap_or_default()));
        }
        let answer = answer.map_err(Failure::in_answer)?;
        if answer["timed_out"] == true || answer["_shards"]["failed"].as_u64() > Some(0) {
            return Err(Failure::in_answer("some shards failed"));
        }
        Ok(answer)
    }

    fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Body,
        timeout: Duration,
    ) -> Result<(u16, Vec<u8>), ureq::Error> {
        let mut request =
            Request::builder().method(method).uri(format!("{}/{path}", self.url.base));
        if let Some(authorization) = &self.url.authorization {
            request = request.header("authorization", authorization);
        }
        let json;
        let (kind, text) = match body {
            Body::None => ("application/json", ""),
            Body::Json(body) => {
                json = body.to_string();
                ("application/json", json.as_str())
            }
            Body::Lines(lines) => ("application/x-ndjson", lines),
        };
        let request =
            self.agent.configure_request(request.header("content-type", kind).body(text)?);
        let mut response = self.agent.run(request.timeout_global(Some(timeout)).build())?;
        let bytes = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), bytes))
    }
}
