//! Accounts: who gets in, what they may do, and what is kept from them.

mod approval;
mod exposure;
mod history;
mod login;
mod objects;
mod privileges;
mod secrets;
mod undo;

use mysql::Conn;

use crate::support::{Server, server_error};

/// A connection with no current database.
fn log_in(server: &Server, user: &str, password: &str) -> mysql::Result<Conn> {
    Conn::new(server.driver_options().user(Some(user)).pass(Some(password)).db_name(None::<String>))
}

/// The server's refusal, as `code: message`.
#[track_caller]
fn refusal(outcome: mysql::Result<impl std::fmt::Debug>) -> String {
    let error = server_error(outcome);
    format!("{}: {}", error.code, error.message)
}
