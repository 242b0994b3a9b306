//! Signing in to the console with an SQL account.
//!
//! The page sends its token in a header. No cookie is set, because a browser would also send that
//! to every other port of the host.

use std::collections::HashMap;
use std::time::Instant;

use hyper::header::AUTHORIZATION;
use hyper::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use sinter_engine::{Engine, Session, Ticket};
use sinter_types::errors::internal;
use sinter_types::limits::{MAX_SIGN_INS_PER_ACCOUNT, SIGN_IN_LIFETIME};
use sinter_types::login::{Login, Proof};

use super::answer::Refusal;
use super::{Caller, rows};

/// By token.
#[derive(Default)]
pub struct SignIns(Mutex<HashMap<String, SignIn>>);

struct SignIn {
    ticket: Ticket,
    time: Instant,
}

#[derive(Deserialize)]
struct Credentials {
    user: String,
    password: String,
}

impl SignIns {
    pub fn sign_in(&self, engine: &Engine, body: &[u8], caller: Caller) -> Result<Value, Refusal> {
        let Credentials { user, password } = serde_json::from_slice(body).map_err(|_| {
            Refusal::new(StatusCode::BAD_REQUEST, "Expected JSON with a user and a password")
        })?;
        let proof = if password.is_empty() {
            Proof::NoPassword
        } else {
            Proof::Password(password.as_bytes())
        };
        let mut session = open(engine, caller)?;
        let login = Login { user, tls: caller.tls, ..Login::default() };
        session.log_in(&login, proof).map_err(|error| unauthorized(error.message()))?;

        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(internal)?;
        let token = hex::encode(secret);
        let account = rows::value(&mut session, "SELECT CURRENT_USER()")?;
        self.keep(token.clone(), session.ticket());
        Ok(json!({ "token": token, "account": account }))
    }

    pub fn sign_out(&self, headers: &HeaderMap) -> Value {
        self.0.lock().remove(token(headers));
        json!({})
    }

    /// With the privileges that the account has now.
    pub fn session<'e>(
        &self,
        engine: &'e Engine,
        headers: &HeaderMap,
        caller: Caller,
    ) -> Result<Session<'e>, Refusal> {
        let ticket =
            self.0.lock().get(token(headers)).filter(|it| it.holds()).map(|it| it.ticket.clone());
        let ticket = ticket.ok_or_else(|| unauthorized("Sign in to go on"))?;
        let mut session = open(engine, caller)?;
        session.redeem(&ticket).map_err(|error| unauthorized(error.message()))?;
        Ok(session)
    }

    fn keep(&self, token: String, ticket: Ticket) {
        let mut sign_ins = self.0.lock();
        let is_own = |it: &SignIn| it.ticket.account() == ticket.account();
        let own: Vec<_> = sign_ins.values().filter(|it| is_own(it)).map(|it| it.time).collect();
        let displaced = own.iter().min().filter(|_| own.len() >= MAX_SIGN_INS_PER_ACCOUNT);
        sign_ins.retain(|_, it| it.holds() && !(is_own(it) && displaced == Some(&it.time)));
        sign_ins.insert(token, SignIn { ticket, time: Instant::now() });
    }
}

impl SignIn {
    fn holds(&self) -> bool {
        self.time.elapsed() < SIGN_IN_LIFETIME
    }
}

fn open(engine: &Engine, caller: Caller) -> Result<Session<'_>, Refusal> {
    let session = engine.connect(caller.address, None);
    let mut session =
        session.map_err(|error| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, error))?;
    session.leave_out_of_statistics();
    Ok(session)
}

fn token(headers: &HeaderMap) -> &str {
    let header = headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
    header.and_then(|header| header.strip_prefix("Bearer ")).unwrap_or_default()
}

fn unauthorized(message: &str) -> Refusal {
    Refusal::new(StatusCode::UNAUTHORIZED, message)
}
