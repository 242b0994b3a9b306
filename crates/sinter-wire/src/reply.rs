//! The server's replies: OK, ERR, EOF and result sets.
//!
//! A result set is a column count, the column definitions, an EOF, the rows and another EOF. A
//! client with `DEPRECATE_EOF` gets no first EOF, and for the second an OK with the EOF's marker.

use std::time::Duration;

use sinter_types::{
    Charset, ClientFile, Collation, DataType, Error, Outcome, PreparedStatement, Result,
    ResultColumn, ResultFormat, ResultSink, Status, Value,
};

use crate::flags::{Capabilities, StatusFlags};
use crate::parameters::TEXT_LENGTH;
use crate::payload::Put;
use crate::row::{NULL_MARKER, RowEncoding};
use crate::upload::Upload;
use crate::writer::PacketWriter;
use crate::{column, errors};

const OK: u8 = 0x00;
const EOF: u8 = 0xFE;
const ERR: u8 = 0xFF;

pub struct Replies<'a> {
    pub writer: PacketWriter<'a>,
    /// Empty until the client has named its own.
    pub capabilities: Capabilities,
}

impl<'a> Replies<'a> {
    pub fn new(writer: PacketWriter<'a>) -> Self {
        Self { writer, capabilities: Capabilities::empty() }
    }

    pub fn ok(&mut self, status: Status) -> Result<()> {
        self.outcome(OK, &Outcome::default(), status)
    }

    pub fn error(&mut self, error: &Error, results: Option<Charset>) -> Result<()> {
        self.writer.packet(|out| {
            out.push(ERR);
            out.put_u16(error.code());
            if self.capabilities.contains(Capabilities::PROTOCOL_41) {
                out.push(b'#');
                out.extend_from_slice(error.sql_state().as_bytes());
            }
            put_message(error.message(), results.unwrap_or(Charset::Utf8mb4), out);
        })
    }

    /// Ends a list of rows or fields.
    pub fn end_of_list(&mut self, status: Status) -> Result<()> {
        if self.capabilities.contains(Capabilities::DEPRECATE_EOF) {
            self.outcome(EOF, &Outcome::default(), status)
        } else {
            self.eof(status)
        }
    }

    /// The sink for the answers to one command.
    pub fn results(&mut self, encoding: RowEncoding) -> Results<'_, 'a> {
        Results { replies: self, encoding, open_format: None }
    }

    pub fn prepared(&mut self, statement: &PreparedStatement, status: Status) -> Result<()> {
        let columns = statement.columns.len().try_into().map_err(|_| errors::too_many_columns())?;
        let parameters =
            statement.parameter_count.try_into().map_err(|_| errors::too_many_parameters())?;
        self.writer.packet(|out| {
            out.push(OK);
            out.put_u32(statement.id);
            out.put_u16(columns);
            out.put_u16(parameters);
            out.push(0);
            out.put_u16(status.warnings);
        })?;
        let collation = statement.format.collation;
        if parameters > 0 {
            let placeholder = ResultColumn {
                name: "?".to_owned(),
                data_type: DataType::varchar(TEXT_LENGTH, Collation::default()),
                nullable: true,
                origin: None,
            };
            self.definitions(
                std::iter::repeat_n(&placeholder, parameters.into()),
                collation,
                status,
            )?;
        }
        if columns > 0 {
            self.definitions(&statement.columns, collation, status)?;
        }
        Ok(())
    }

    /// One entry of the answer to COM_FIELD_LIST. Its default value is given as NULL.
    pub fn listed_field(
        &mut self,
        column: &ResultColumn,
        results: Option<Collation>,
    ) -> Result<()> {
        self.writer.packet(|out| {
            column::write_definition(column, results, out);
            out.push(NULL_MARKER);
        })
    }

    fn definitions<'c>(
        &mut self,
        columns: impl IntoIterator<Item = &'c ResultColumn>,
        results: Option<Collation>,
        status: Status,
    ) -> Result<()> {
        for column in columns {
            self.writer.packet(|out| column::write_definition(column, results, out))?;
        }
        if self.capabilities.contains(Capabilities::DEPRECATE_EOF) {
            Ok(())
        } else {
            self.eof(status)
        }
    }

    fn outcome(&mut self, marker: u8, outcome: &Outcome, status: Status) -> Result<()> {
        self.writer.packet(|out| {
            out.push(marker);
            out.put_length_encoded(outcome.affected_rows);
            out.put_length_encoded(outcome.last_insert_id);
            out.put_u16(StatusFlags::from(status).bits());
            out.put_u16(status.warnings);
            if !outcome.info.is_empty() {
                out.put_counted(outcome.info.as_bytes());
            }
        })
    }

    fn eof(&mut self, status: Status) -> Result<()> {
        self.writer.packet(|out| {
            out.push(EOF);
            out.put_u16(status.warnings);
            out.put_u16(StatusFlags::from(status).bits());
        })
    }
}

/// A message shows the code point of a character that the client's character set lacks.
fn put_message(message: &str, charset: Charset, out: &mut Vec<u8>) {
    for character in message.chars() {
        match u32::from(character) {
            _ if charset.contains(character) => {
                out.extend_from_slice(&charset.encode(character.encode_utf8(&mut [0; 4])));
            }
            code @ ..=0xFFFF => out.extend_from_slice(format!("\\{code:04X}").as_bytes()),
            _ => out.push(b'?'),
        }
    }
}

pub struct Results<'r, 'a> {
    replies: &'r mut Replies<'a>,
    encoding: RowEncoding,
    /// Set from a result set's columns until its end.
    open_format: Option<ResultFormat>,
}

impl ResultSink for Results<'_, '_> {
    fn columns(
        &mut self,
        columns: &[ResultColumn],
        format: &ResultFormat,
        status: Status,
    ) -> Result<()> {
        self.open_format = Some(format.clone());
        self.replies.writer.packet(|out| out.put_length_encoded(columns.len() as u64))?;
        self.replies.definitions(columns, format.collation, status)
    }

    fn row(&mut self, columns: &[ResultColumn], values: &[Value]) -> Result<()> {
        let Some(format) = &self.open_format else {
            return Err(sinter_types::errors::internal("a row outside a result set"));
        };
        self.replies.writer.packet(|out| self.encoding.write(columns, values, format, out))
    }

    fn request_file(
        &mut self,
        name: &str,
        max_bytes: usize,
        timeout: Duration,
    ) -> Result<Box<dyn ClientFile + '_>> {
        if !self.replies.capabilities.contains(Capabilities::LOCAL_FILES) {
            return Err(errors::local_files_disabled());
        }
        Ok(Box::new(Upload::request(name, &mut self.replies.writer, max_bytes, timeout)?))
    }

    fn finish(&mut self, outcome: &Outcome, status: Status) -> Result<()> {
        match self.open_format.take() {
            Some(_) => self.replies.end_of_list(status),
            None => self.replies.outcome(OK, outcome, status),
        }
    }
}
