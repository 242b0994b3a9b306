//! Clients that move money and contest names, and remember what they were told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::support::Sql;

const ACCOUNTS: u64 = 20;
const OPENING_BALANCE: i64 = 1000;
const NAMES: u64 = 12;
/// Duplicate, lock timeout, deadlock, killed, server down, partition on the move, node expelled.
const EXPECTED_ERRORS: [u16; 8] = [1062, 1205, 1213, 1317, 9100, 9101, 9110, 9131];

/// Each has one secondary index.
pub const TABLES: [&str; 3] = ["accounts", "transfers", "claims"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Told {
    Done,
    Refused,
    /// The connection closed instead.
    Nothing,
}

#[derive(Default)]
pub struct Load {
    /// How to reach each node.
    pub nodes: Mutex<Vec<OptsBuilder>>,
    pub is_stopped: AtomicBool,
    /// Acknowledged writes, by node.
    pub done: [AtomicU64; 2],
    pub audits: AtomicU64,
    last_id: AtomicU64,
    /// Whether the row with that id must be there, must not, or may be.
    transfers: Mutex<BTreeMap<u64, Told>>,
    claims: Mutex<BTreeMap<u64, Told>>,
    /// Those that are known to be taken.
    held_names: Mutex<BTreeSet<u64>>,
    /// How often each code was given, with one of its messages.
    errors: Mutex<BTreeMap<u16, (u64, String)>>,
}

struct Client<'a> {
    load: &'a Load,
    node: usize,
    connection: Option<Conn>,
}

impl Load {
    pub fn create_tables(connection: &mut Conn) {
        connection.run("CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT, KEY (balance))");
        connection.run(
            "CREATE TABLE transfers (id BIGINT PRIMARY KEY, payer INT, payee INT, amount INT,
                FOREIGN KEY (payer) REFERENCES accounts (id))",
        );
        connection.run("CREATE TABLE claims (id BIGINT PRIMARY KEY, name INT UNIQUE)");
        let rows: Vec<_> = (0..ACCOUNTS).map(|id| format!("({id}, {OPENING_BALANCE})")).collect();
        connection.run(&format!("INSERT INTO accounts VALUES {}", rows.join(",")));
    }

    pub fn run_client(&self, node: usize, seed: u64) {
        let (mut client, mut random) =
            (Client { load: self, node, connection: None }, StdRng::seed_from_u64(seed));
        while !self.is_stopped.load(Ordering::Relaxed) {
            let id = self.last_id.fetch_add(1, Ordering::Relaxed);
            match random.random_range(0..10) {
                0 => client.audit(),
                1..=4 => client.contest(id, random.random_range(0..NAMES)),
                _ => client.transfer(id, &mut random),
            }
        }
    }

    pub fn verify(&self, connection: &mut Conn) {
        let errors = self.errors.lock().unwrap();
        eprintln!("errors: {errors:#?}");
        assert!(errors.keys().all(|code| EXPECTED_ERRORS.contains(code)));
        assert!(errors.contains_key(&1062) && errors.contains_key(&9100));

        for (table, told) in [("transfers", &self.transfers), ("claims", &self.claims)] {
            let ids: Vec<u64> = connection.query(format!("SELECT id FROM {table}")).unwrap();
            let (ids, told) = (BTreeSet::from_iter(ids), told.lock().unwrap());
            for (id, told) in told.iter().filter(|(_, told)| **told != Told::Nothing) {
                assert_eq!(ids.contains(id), *told == Told::Done, "{table} {id} was {told:?}");
            }
            assert!(ids.iter().all(|id| told.contains_key(id)));
        }
        let mut balances = vec![OPENING_BALANCE; ACCOUNTS as usize];
        let transfers = connection.query("SELECT payer, payee, amount FROM transfers").unwrap();
        for (payer, payee, amount) in transfers as Vec<(usize, usize, i64)> {
            balances[payer] -= amount;
            balances[payee] += amount;
        }
        let stored: Vec<i64> =
            connection.query("SELECT balance FROM accounts ORDER BY id").unwrap();
        assert_eq!(stored, balances);
        let names = "SELECT COUNT(*) - COUNT(DISTINCT name + 0) FROM claims IGNORE INDEX (name)";
        assert_eq!(connection.row(names), "0");
    }
}

impl Client<'_> {
    fn transfer(&mut self, id: u64, random: &mut StdRng) {
        let [payer, payee] = [(); 2].map(|()| random.random_range(0..ACCOUNTS));
        let amount = random.random_range(1..100);
        let steps = [
            "BEGIN".to_owned(),
            format!("UPDATE accounts SET balance = balance - {amount} WHERE id = {payer}"),
            format!("UPDATE accounts SET balance = balance + {amount} WHERE id = {payee}"),
            format!("INSERT INTO transfers VALUES ({id}, {payer}, {payee}, {amount})"),
        ];
        let told = match steps.iter().all(|sql| self.send(sql).0 == Told::Done) {
            true => self.write("COMMIT"),
            false => Told::Refused,
        };
        if told == Told::Refused {
            self.roll_back();
        }
        self.load.transfers.lock().unwrap().insert(id, told);
    }

    /// Takes the name if it is free, and gives it up again.
    fn contest(&mut self, id: u64, name: u64) {
        let mut told = self.write(&format!("INSERT INTO claims VALUES ({id}, {name})"));
        if told == Told::Done {
            assert!(self.load.held_names.lock().unwrap().insert(name), "{name} was given twice");
            thread::sleep(Duration::from_millis(20));
            self.load.held_names.lock().unwrap().remove(&name);
        }
        if told != Told::Refused {
            told = match (told, self.write(&format!("DELETE FROM claims WHERE id = {id}"))) {
                (Told::Done, Told::Done) => Told::Refused,
                (Told::Done, Told::Refused) => Told::Done,
                _ => Told::Nothing,
            };
        }
        self.load.claims.lock().unwrap().insert(id, told);
    }

    fn audit(&mut self) {
        let opening = ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "BEGIN"];
        if opening.iter().all(|sql| self.send(sql).0 == Told::Done)
            && let (Told::Done, total) = self.send("SELECT SUM(balance) FROM accounts")
        {
            assert_eq!(total, Some(ACCOUNTS as i64 * OPENING_BALANCE));
            self.load.audits.fetch_add(1, Ordering::Relaxed);
        }
        self.roll_back();
    }

    fn roll_back(&mut self) {
        if self.send("ROLLBACK").0 != Told::Done {
            self.connection = None;
        }
    }

    fn write(&mut self, sql: &str) -> Told {
        let (told, _) = self.send(sql);
        self.load.done[self.node].fetch_add((told == Told::Done).into(), Ordering::Relaxed);
        told
    }

    /// Also returns the result's first value.
    fn send(&mut self, sql: &str) -> (Told, Option<i64>) {
        let options = || self.load.nodes.lock().unwrap()[self.node].clone();
        self.connection = self.connection.take().or_else(|| Conn::new(options()).ok());
        let told = match self.connection.as_mut().map(|connection| connection.query_first(sql)) {
            Some(Ok(value)) => return (Told::Done, value),
            Some(Err(mysql::Error::MySqlError(error))) => {
                let mut errors = self.load.errors.lock().unwrap();
                errors.entry(error.code).or_insert((0, error.message)).0 += 1;
                Told::Refused
            }
            Some(Err(_)) => {
                self.connection = None;
                Told::Nothing
            }
            None => Told::Refused,
        };
        thread::sleep(Duration::from_millis(10));
        (told, None)
    }
}
