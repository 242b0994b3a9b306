//! Sinter, a MySQL-compatible database for tables that are large, busy and always changing.
//!
//! This crate joins the protocol, the engine and the store into a [`Server`]. The `sinter` binary
//! is a command line around it, and a program can run one in its own process just as well: give
//! [`Server::start`] a [`Config`], connect any MySQL driver to [`Server::address`], and end with
//! [`Server::stop`].

mod config;
mod error;
mod keys;
mod listener;
mod server;
mod session;

pub use config::{Config, Password};
pub use error::StartError;
pub use server::Server;
