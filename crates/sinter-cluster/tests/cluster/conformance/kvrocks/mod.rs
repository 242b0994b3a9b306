//! Kvrocks servers of a test's own, and the tests that are only for them. They start in no cluster,
//! so `prepare` forms one.

mod faults;
mod moves;
mod settings;

use redis::{FromRedisValue, RedisResult};
use sinter_cluster::backend::{Kvrocks, Partition, Server, ServerUrl};

use super::Rig;
use super::process::Process;

pub struct Pair([Process; 2]);

impl Pair {
    pub fn start() -> Self {
        Self([start(&[]), start(&[])])
    }
}

impl Rig for Pair {
    fn urls(&self) -> [ServerUrl; 2] {
        self.0.each_ref().map(url_of)
    }

    fn connect(&self, url: &ServerUrl) -> Box<dyn Server> {
        Box::new(Kvrocks::new(url).unwrap())
    }
}

fn start(flags: &[&str]) -> Process {
    Process::start("kvrocks", flags)
}

fn url_of(process: &Process) -> ServerUrl {
    format!("kvrocks://127.0.0.1:{}/test", process.port).parse().unwrap()
}

#[track_caller]
fn ask<T: FromRedisValue>(process: &Process, words: &[&str]) -> T {
    let reply = || -> RedisResult<T> {
        let mut connection = redis::Client::open(("127.0.0.1", process.port))?.get_connection()?;
        redis::Cmd::new().arg(words).query(&mut connection)
    };
    reply().unwrap()
}

fn hash_of(process: &Process, partition: Partition) -> String {
    ask::<Vec<String>>(process, &["KEYS", &format!("sinter:*:test:{partition}")]).remove(0)
}
