//! Sinter, a MySQL-compatible database for tables that are large, busy and always changing.
//!
//! A program can open a [`Database`] in its own process, and run SQL on it:
//!
//! ```
//! # let directory = tempfile::tempdir()?;
//! let database = sinterdb::Database::open(&directory)?;
//! let mut shop = database.connect("shop")?;
//! shop.execute("CREATE TABLE orders (id SERIAL, city VARCHAR(40), fare INT)", ())?;
//!
//! let mut transaction = shop.transaction()?;
//! transaction.execute("INSERT INTO orders (city, fare) VALUES (?, ?)", ("Oslo", 120))?;
//! transaction.commit()?;
//!
//! let orders: Vec<(u64, String)> = shop.query("SELECT id, city FROM orders WHERE fare > ?", [100])?;
//! assert_eq!(orders, [(1, "Oslo".to_owned())]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A schemaless table holds *entities*, which are any structs that serde can write and read:
//!
//! ```
//! # let directory = tempfile::tempdir()?;
//! # let database = sinterdb::Database::open(&directory)?;
//! #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
//! struct Entry {
//!     id: u64,
//!     user_id: u64,
//!     title: String,
//! }
//!
//! let mut feed = database.connect("feed")?;
//! feed.execute_script(
//!     "CREATE TABLE entries (id BIGINT PRIMARY KEY, body JSON) PROPERTIES = body;
//!      CREATE INDEX by_user ON entries (user_id)",
//! )?;
//! let entry = Entry { id: 1, user_id: 7, title: "Hello".to_owned() };
//! feed.put("entries", &entry)?;
//!
//! let newest = sinterdb::Lookup::index("by_user").equal(7).reverse().limit(20);
//! assert_eq!(feed.get_all::<Entry>("entries", &newest)?.entities, [entry]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Server`] is the same database with a listener for MySQL's drivers. The `sinter` binary is a
//! command line around it.

mod budget;
mod config;
mod database;
mod embedded;
mod error;
mod http;
mod keys;
mod listener;
mod port;
mod repair;
mod restore;
mod server;
mod session;
mod socket;
mod storage;

pub use config::{Config, LogFormat, Password};
pub use database::Database;
pub use embedded::{Connection, Lookup, Page, Transaction};
pub use error::StartError;
#[doc(hidden)]
pub use repair::repair;
#[doc(hidden)]
pub use restore::restore;
pub use server::Server;
pub use sinter_cluster::backend::ServerUrl;
pub use sinter_feed::Queue;
pub use sinter_search::SearchUrl;
pub use sinter_types::{Error, Outcome, Result};
