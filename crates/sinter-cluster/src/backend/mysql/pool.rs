//! The connections to one server.
//!
//! A connection that has failed is closed, which also rolls back what it had begun.

use std::path::PathBuf;
use std::time::Duration;

use mysql::{Opts, OptsBuilder, SslOpts};
use parking_lot::{Condvar, Mutex};
use sinter_types::{Error, Result};

use super::connection::{Connection, Failure, Outcome, TIMEOUT, describe, is_disconnection};
use crate::backend::ServerUrl;
use crate::errors::server_unavailable;

/// A few nodes fit in the 151 connections that a server allows by default.
pub const CAPACITY: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// Keeps a firewall from forgetting an idle connection.
const KEEPALIVE_MILLISECONDS: u32 = 30_000;

pub struct Pool {
    address: String,
    options: Opts,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Connection>,
    lent: usize,
}

impl Pool {
    pub fn new(url: &ServerUrl, database: Option<&str>, timeout: Duration) -> Self {
        let access = &url.access;
        let tls = SslOpts::default().with_root_cert_path::<PathBuf>(access.tls_authorities.clone());
        let options = OptsBuilder::new()
            .ip_or_hostname(Some(&url.host))
            .tcp_port(url.port)
            .prefer_socket(false)
            .user(access.user.as_ref())
            .pass(access.password.as_ref())
            .db_name(database)
            .ssl_opts(access.uses_tls.then_some(tls))
            .tcp_connect_timeout(Some(CONNECT_TIMEOUT))
            .read_timeout(Some(timeout))
            .write_timeout(Some(timeout))
            .tcp_keepalive_time_ms(Some(KEEPALIVE_MILLISECONDS));
        let (state, returned) = Default::default();
        Self { address: url.to_string(), options: options.into(), state, returned }
    }

    pub fn run<T>(&self, work: impl FnMut(&mut Connection) -> Outcome<T>) -> Result<T> {
        self.attempt(work).map_err(|failure| self.explain(failure))
    }

    /// `work` runs again if it finds, before it could commit, that its connection had been closed.
    pub fn attempt<T>(&self, mut work: impl FnMut(&mut Connection) -> Outcome<T>) -> Outcome<T> {
        let mut connection = self.lend()?;
        let was_idle = connection.is_some();
        let mut outcome = self.work_on(&mut connection, &mut work);
        if was_idle && matches!(&outcome, Err(Failure::Driver(error)) if is_disconnection(error)) {
            outcome = self.work_on(&mut connection, &mut work);
        }
        let mut state = self.state.lock();
        // What broke this one may have left the others leading to a machine that is gone.
        let suspect = connection.is_none().then(|| std::mem::take(&mut state.idle));
        state.idle.extend(connection);
        state.lent -= 1;
        drop(state);
        self.returned.notify_one();
        drop(suspect);
        outcome
    }

    pub fn explain(&self, failure: Failure) -> Error {
        match failure {
            Failure::Refused(error) => error,
            Failure::Driver(error) | Failure::InDoubt(error) => {
                server_unavailable(&self.address, describe(&error))
            }
        }
    }

    /// A connection that is not the pool's.
    pub fn connect(&self) -> Outcome<Connection> {
        Ok(Connection::open(self.options.clone())?)
    }

    /// `None` is leave to open a connection.
    fn lend(&self) -> Result<Option<Connection>> {
        let mut state = self.state.lock();
        let is_full = |state: &mut State| state.lent >= CAPACITY;
        if is_full(&mut state) {
            self.returned.wait_while_for(&mut state, is_full, TIMEOUT);
        }
        if is_full(&mut state) {
            let cause = format!("all {CAPACITY} connections to it are busy");
            return Err(server_unavailable(&self.address, cause));
        }
        state.lent += 1;
        Ok(state.idle.pop())
    }

    /// Leaves a connection in `slot` only if it is fit for more work.
    fn work_on<T>(
        &self,
        slot: &mut Option<Connection>,
        work: impl FnOnce(&mut Connection) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut connection = slot.take().map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut connection);
        let is_fit = match &outcome {
            Ok(_) => true,
            Err(Failure::Refused(_)) => connection.roll_back().is_ok(),
            Err(_) => false,
        };
        *slot = is_fit.then_some(connection);
        outcome
    }
}
