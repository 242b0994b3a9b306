//! One client's conversation: a login, then commands until either side hangs up.
//!
//! A command that fails gets an ERR and the conversation goes on. A failure to log in or to read a
//! packet gets an ERR too, but ends it.

use std::net::TcpStream;

use sinter_types::replication::DumpRequest;
use sinter_types::{Collation, Error, Interrupt, Result, quote_identifier};

use crate::flags::Capabilities;
use crate::login::{Handshake, Request};
use crate::payload::{Fields, decode_name};
use crate::reader::{PacketReader, Patience};
use crate::reply::Replies;
use crate::row::RowEncoding;
use crate::session::{Keys, Session};
use crate::statements::Statements;
use crate::transport::Transport;
use crate::writer::PacketWriter;
use crate::{dump, errors};

/// The first byte of a client's packet.
mod command {
    pub const QUIT: u8 = 0x01;
    pub const INIT_DB: u8 = 0x02;
    pub const QUERY: u8 = 0x03;
    pub const FIELD_LIST: u8 = 0x04;
    pub const STATISTICS: u8 = 0x09;
    pub const PROCESS_KILL: u8 = 0x0C;
    pub const PING: u8 = 0x0E;
    pub const CHANGE_USER: u8 = 0x11;
    pub const BINLOG_DUMP: u8 = 0x12;
    pub const REGISTER_REPLICA: u8 = 0x15;
    pub const STMT_PREPARE: u8 = 0x16;
    pub const STMT_EXECUTE: u8 = 0x17;
    pub const STMT_SEND_LONG_DATA: u8 = 0x18;
    pub const STMT_CLOSE: u8 = 0x19;
    pub const STMT_RESET: u8 = 0x1A;
    pub const SET_OPTION: u8 = 0x1B;
    pub const STMT_FETCH: u8 = 0x1C;
    pub const BINLOG_DUMP_GTID: u8 = 0x1E;
    pub const RESET_CONNECTION: u8 = 0x1F;
}

/// Serves the client on `socket` until it quits, or returns why the conversation broke off.
pub fn serve(socket: &TcpStream, keys: &dyn Keys, session: impl Session) -> Result<()> {
    let transport = Transport::new(socket);
    let replies = Replies::new(PacketWriter::new(&transport));
    let mut connection = Connection { session, replies, statements: Statements::default() };
    let ended = connection.converse(&mut PacketReader::new(&transport), keys);
    if let Err(error) = &ended
        && error.code() != errors::READ_FAILED
    {
        hang_up(connection.replies, error);
    }
    transport.close();
    ended
}

/// Tells a client, in place of the greeting, why it gets no session.
pub fn refuse(socket: &TcpStream, reason: &Error) {
    hang_up(Replies::new(PacketWriter::new(&Transport::new(socket))), reason);
}

fn hang_up(mut replies: Replies<'_>, reason: &Error) {
    // The client may be gone already.
    let _ = replies.error(reason, None).and_then(|()| replies.writer.flush());
}

struct Connection<'a, S> {
    session: S,
    replies: Replies<'a>,
    statements: Statements,
}

impl<'a, S: Session> Connection<'a, S> {
    fn converse(&mut self, reader: &mut PacketReader<'a>, keys: &dyn Keys) -> Result<()> {
        let mut handshake = Handshake::new(reader, &mut self.replies, keys);
        let request = handshake.greet(&self.session)?;
        handshake.authenticate(request, &mut self.session)?;
        loop {
            let writer = &mut self.replies.writer;
            writer.flush()?;
            if self.session.is_released() {
                return Ok(());
            }
            writer.set_timeout(self.session.write_timeout())?;
            writer.sequence = 0;
            let patience = Patience::Silence(self.session.wait_timeout());
            match reader.read(&mut writer.sequence, self.session.max_allowed_packet(), patience)? {
                [command::QUIT, ..] => return Ok(()),
                [command::CHANGE_USER, body @ ..] => {
                    let request =
                        Request::read_change_user(Fields::new(body), self.replies.capabilities)?;
                    self.statements = Statements::default();
                    Handshake::new(reader, &mut self.replies, keys)
                        .authenticate(request, &mut self.session)?;
                }
                packet => {
                    if let Err(error) = self.run(Fields::new(packet)) {
                        self.replies.error(&error, self.session.result_charset())?;
                    }
                }
            }
        }
    }

    fn run(&mut self, mut fields: Fields<'_>) -> Result<()> {
        match fields.u8().map_err(|_| errors::unknown_command())? {
            command::QUERY => self.query(fields.rest()),
            command::STMT_PREPARE => self.prepare(fields.rest()),
            command::STMT_EXECUTE => self.execute(fields),
            command::STMT_SEND_LONG_DATA => self.add_long_data(fields),
            command::STMT_CLOSE => {
                self.close_statement(fields.u32()?);
                Ok(())
            }
            command::STMT_RESET => {
                self.statements.get(fields.u32()?)?.reset();
                self.ok()
            }
            command::STMT_FETCH => {
                let id = fields.u32()?;
                self.statements.get(id)?;
                Err(errors::no_open_cursor(id))
            }
            command::PING => self.ok(),
            command::INIT_DB => {
                let name = decode_name(fields.rest(), self.session.client_charset())?;
                self.session.use_database(&name)?;
                self.ok()
            }
            command::RESET_CONNECTION => {
                self.statements = Statements::default();
                self.session.reset();
                self.ok()
            }
            command::PROCESS_KILL => {
                self.session.kill(fields.u32()?.into())?;
                self.ok()
            }
            command::STATISTICS => {
                let line = self.session.statistics();
                self.replies.writer.packet(|out| out.extend_from_slice(line.as_bytes()))
            }
            command::SET_OPTION => self.set_option(fields.u16()?),
            command::FIELD_LIST => self.list_fields(fields),
            command::REGISTER_REPLICA => {
                self.session.register_replica(dump::read_replica(fields)?)?;
                self.ok()
            }
            command::BINLOG_DUMP => self.dump(&dump::read_by_position(fields)?),
            command::BINLOG_DUMP_GTID => self.dump(&dump::read_by_gtids(fields)?),
            _ => Err(errors::unknown_command()),
        }
    }

    fn dump(&mut self, request: &DumpRequest) -> Result<()> {
        self.session.dump(request, &mut self.replies.writer)?;
        self.replies.end_of_list(self.session.status())
    }

    fn ok(&mut self) -> Result<()> {
        self.replies.ok(self.session.status())
    }

    fn query(&mut self, sql: &[u8]) -> Result<()> {
        let multi_statements = self.replies.capabilities.contains(Capabilities::MULTI_STATEMENTS);
        self.session.query(sql, multi_statements, &mut self.replies.results(RowEncoding::Text))
    }

    fn prepare(&mut self, sql: &[u8]) -> Result<()> {
        let prepared = self.session.prepare(sql)?;
        self.statements.add(&prepared);
        let sent = self.replies.prepared(&prepared, self.session.status());
        sent.inspect_err(|_| self.close_statement(prepared.id))
    }

    fn execute(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let id = fields.u32()?;
        // A server may decline to open a cursor. The client sees that and reads the rows at once.
        let (_cursor_flags, _iterations) = (fields.u8()?, fields.u32()?);
        let parameters = self.statements.get(id)?.read_parameters(fields)?;
        self.session.execute(id, parameters, &mut self.replies.results(RowEncoding::Binary))
    }

    fn add_long_data(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let (id, position) = (fields.u32()?, fields.u16()?);
        // The client expects no reply. Its execution will tell it of an unknown statement.
        if let Ok(statement) = self.statements.get(id) {
            let max_bytes = self.session.max_allowed_packet();
            statement.add_long_data(position.into(), fields.rest(), max_bytes);
        }
        Ok(())
    }

    fn close_statement(&mut self, id: u32) {
        if self.statements.remove(id) {
            self.session.close_statement(id);
        }
    }

    fn set_option(&mut self, option: u16) -> Result<()> {
        match option {
            0 => self.replies.capabilities.insert(Capabilities::MULTI_STATEMENTS),
            1 => self.replies.capabilities.remove(Capabilities::MULTI_STATEMENTS),
            _ => return Err(errors::unknown_command()),
        }
        self.replies.end_of_list(self.session.status())
    }

    /// Lists those columns of a table whose names match a LIKE pattern.
    fn list_fields(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let charset = self.session.client_charset();
        let table = decode_name(fields.nul_terminated()?, charset)?;
        let pattern = decode_name(fields.rest(), charset)?;
        let select = format!("SELECT * FROM {}", quote_identifier(&table));
        let prepared = self.session.prepare(&charset.encode(&select))?;
        self.session.close_statement(prepared.id);
        for column in &prepared.columns {
            let names = Collation::Utf8mb3GeneralCi;
            if pattern.is_empty()
                || names.like(&column.name, &pattern, Some('\\'), &Interrupt::default())?
            {
                self.replies.listed_field(column, prepared.format.collation)?;
            }
        }
        self.replies.end_of_list(self.session.status())
    }
}
