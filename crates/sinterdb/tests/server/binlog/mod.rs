//! The binary log as a reader's packets show it. `tests/replication` has real followers.

mod copies;
mod feeds;
mod positions;
mod retention;

use mysql::Conn;

use crate::support::raw::Client;
use crate::support::{Server, Sql};

const QUERY: u8 = 2;
const ROTATE: u8 = 4;
const XID: u8 = 16;
const HEARTBEAT: u8 = 27;
const GTID: u8 = 33;
const STOPS_AT_END: u16 = 1;
const FIRST_FILE: &str = "binlog.000001";

type Event = Vec<u8>;

/// A dump that has been asked for.
struct Dump(Client);

impl Dump {
    fn at(server: &Server, file: &str, offset: u64, flags: u16) -> Self {
        let start =
            [&[0x12][..], &(offset as u32).to_le_bytes(), &flags.to_le_bytes(), &[9, 0, 0, 0]];
        Self::send(server, &[&start.concat(), file.as_bytes()].concat())
    }

    /// `known` has the first and the last number of each range.
    fn lacking(server: &Server, known: &[(u64, u64)]) -> Self {
        let uuid = uuid::Uuid::parse_str(&server.connect().row("SELECT @@server_uuid")).unwrap();
        let mut set =
            [&1_u64.to_le_bytes()[..], uuid.as_bytes(), &(known.len() as u64).to_le_bytes()]
                .concat();
        set.extend(
            known.iter().flat_map(|&(first, last)| [first, last + 1]).flat_map(u64::to_le_bytes),
        );
        let start = [
            &[0x1E, 1, 0, 9, 0, 0, 0, 0, 0, 0, 0][..],
            &4_u64.to_le_bytes(),
            &(set.len() as u32).to_le_bytes(),
        ];
        Self::send(server, &[start.concat(), set].concat())
    }

    fn send(server: &Server, command: &[u8]) -> Self {
        let mut client = server.connect_raw();
        client.ok("SET @source_binlog_checksum = 'CRC32', @source_heartbeat_period = 50000000");
        client.command(command);
        Self(client)
    }

    /// `None` at the end of the log.
    fn next(&mut self) -> Result<Option<Event>, u16> {
        match &self.0.packet()[..] {
            [0, event @ ..] => Ok(Some(event.to_vec())),
            [0xFF, low, high, ..] => Err(u16::from_le_bytes([*low, *high])),
            _ => Ok(None),
        }
    }

    /// Those that are in a file.
    fn events(mut self) -> Result<Vec<Event>, u16> {
        let mut events = Vec::new();
        while let Some(event) = self.next()? {
            events.extend((end_of(&event) != 0 && event[4] != HEARTBEAT).then_some(event));
        }
        Ok(events)
    }

    fn gtids(self) -> Result<Vec<u64>, u16> {
        let events = self.events()?.into_iter().filter(|event| event[4] == GTID);
        Ok(events.map(|event| u64::from_le_bytes(*event[36..].first_chunk().unwrap())).collect())
    }

    fn skip_to(&mut self, kind: u8) -> Event {
        std::iter::repeat_with(|| self.next().unwrap().unwrap())
            .find(|event| event[4] == kind)
            .unwrap()
    }
}

fn end_of(event: &[u8]) -> u64 {
    u32::from_le_bytes(*event[13..].first_chunk().unwrap()).into()
}

fn whole_log(server: &Server) -> Vec<Event> {
    Dump::at(server, "", 4, STOPS_AT_END).events().unwrap()
}

fn head(connection: &mut Conn) -> (String, u64) {
    let status = connection.row("SHOW BINARY LOG STATUS");
    let mut fields = status.split('|');
    (fields.next().unwrap().to_owned(), fields.next().unwrap().parse().unwrap())
}

fn files(connection: &mut Conn) -> Vec<String> {
    connection
        .rows("SHOW BINARY LOGS")
        .iter()
        .map(|row| row.split('|').next().unwrap().to_owned())
        .collect()
}

/// After the creation of `test`, which is the first transaction, the table's is the second.
fn start_with_table() -> (Server, Conn) {
    let server = Server::start();
    let mut connection = server.connect();
    connection.run("CREATE TABLE t (id INT PRIMARY KEY, note LONGTEXT)");
    (server, connection)
}
