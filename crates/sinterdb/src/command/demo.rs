//! `sinter demo`.

use std::thread;
use std::time::Duration;

use clap::Args;
use sinterdb::{Config, Connection};

use super::output::Outcome;
use super::serve;

const SAMPLE: &str = include_str!("demo.sql");
const PAUSE: Duration = Duration::from_millis(10);

/// Each is given a number that rises with the rounds. None reads a column that a suggestion drops.
const LOAD: [&str; 5] = [
    "SELECT id, city, state, fare FROM orders WHERE id = CRC32(?) % 100000 + 1",
    "SELECT id, fare FROM orders WHERE rider_id = CRC32(?) % 5000 ORDER BY id DESC LIMIT 10",
    "SELECT COUNT(*) FROM orders WHERE city = 'Oslo' AND fare > ? % 60",
    "INSERT INTO orders (rider_id, city, fare, note) VALUES (CRC32(?) % 5000, 'Lisbon', 14.50, '')",
    "UPDATE orders SET state = 'done' WHERE id = 99950 + ?",
];

const SUGGESTIONS: &str = "
The database `rides` has 100,000 orders, and more are coming in. Try:

  USE rides;
  ALTER TABLE orders MODIFY id BIGINT AUTO_INCREMENT;   -- instant, at any size
  ALTER TABLE orders DROP tip;
  UNDO SCHEMA CHANGE @@sinter_last_schema_change;       -- the tips are back
  SELECT id, city, fare, note FROM orders WHERE MATCH (note) AGAINST ('umbrella') AND fare > 50 LIMIT 5;

Sign in to the console as root, with no password. Ctrl-C stops the server and removes its data.
";

#[derive(Args)]
pub struct DemoFlags {
    /// The address for MySQL clients
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:0")]
    listen: String,
}

impl DemoFlags {
    pub fn run(self) -> Outcome {
        let directory = tempfile::Builder::new().prefix("sinter-demo-").tempdir()?;
        let (data, listen) = (directory.path().into(), self.listen);
        let config = Config { data, listen, drain: 0, ..Config::default() };
        let (server, mut signals) = serve::start(&config)?;
        let mut rides = server.database().connect("rides")?;
        rides.execute_script(SAMPLE)?;
        serve::announce(&server, &config, SUGGESTIONS);
        for round in (0..).take_while(|_| signals.pending().next().is_none()) {
            keep_busy(&mut rides, round);
        }
        drop(rides);
        Ok(server.stop()?)
    }
}

fn keep_busy(rides: &mut Connection, round: u64) {
    for sql in LOAD {
        // The user may do anything to the table. The console shows what then fails.
        let _ = rides.execute(sql, [round]);
    }
    thread::sleep(PAUSE);
}
