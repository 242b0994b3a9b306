//! The commands of replication. The answer to a dump is a packet for each event of the binary log.

use sinter_types::replication::{DumpRequest, DumpStart, EventSink, Replica};
use sinter_types::{GtidSet, Result, Uuid};

use crate::errors;
use crate::payload::Fields;
use crate::writer::PacketWriter;

const EVENT_MARKER: u8 = 0x00;
const STOPS_AT_END: u16 = 0x01;
const TAKES_NEW_HEARTBEATS: u16 = 0x02;
/// In the first and the last byte of a set's count of sources.
const TAGGED_FORMAT: u8 = 1;

pub fn read_replica(mut fields: Fields<'_>) -> Result<Replica> {
    let server_id = fields.u32()?;
    let host = String::from_utf8_lossy(fields.short_counted()?).into_owned();
    let (_user, _password) = (fields.short_counted()?, fields.short_counted()?);
    Ok(Replica { server_id, host, port: fields.u16()? })
}

pub fn read_by_position(mut fields: Fields<'_>) -> Result<DumpRequest> {
    let (offset, flags, server_id) = (fields.u32()?.into(), fields.u16()?, fields.u32()?);
    let name = fields.rest().split(|&byte| byte == 0).next().unwrap_or_default();
    let file = String::from_utf8_lossy(name).into_owned();
    Ok(request(DumpStart::At { file, offset }, flags, server_id))
}

pub fn read_by_gtids(mut fields: Fields<'_>) -> Result<DumpRequest> {
    let (flags, server_id, name_bytes) = (fields.u16()?, fields.u32()?, fields.u32()?);
    let (_file, _offset) = (fields.bytes(name_bytes as usize)?, fields.unsigned(8)?);
    let set_bytes = fields.u32()? as usize;
    let set = match fields.bytes(set_bytes)? {
        [] => GtidSet::default(),
        set => read_set(Fields::new(set))?,
    };
    Ok(request(DumpStart::Lacking(set), flags, server_id))
}

/// A reader without a server id is a tool, which waits for nothing.
fn request(start: DumpStart, flags: u16, server_id: u32) -> DumpRequest {
    let follows = flags & STOPS_AT_END == 0 && server_id != 0;
    DumpRequest { start, follows, takes_new_heartbeats: flags & TAKES_NEW_HEARTBEATS != 0 }
}

fn read_set(mut fields: Fields<'_>) -> Result<GtidSet> {
    let head: [u8; 8] = fields.array()?;
    let has_tags = head[7] == TAGGED_FORMAT;
    let sources =
        if has_tags { u64::from_le_bytes(head) << 8 >> 16 } else { u64::from_le_bytes(head) };
    let mut ranges = Vec::new();
    for _ in 0..sources {
        let server = Uuid::from_bytes(fields.array()?);
        // The lowest bit of a tag's length would mark a longer number.
        let tag_bytes = if has_tags { fields.u8()? >> 1 } else { 0 };
        let tag = String::from_utf8_lossy(fields.bytes(tag_bytes.into())?);
        for _ in 0..fields.unsigned(8)? {
            ranges.push(((server, tag.to_string()), fields.unsigned(8)?..fields.unsigned(8)?));
        }
    }
    Ok(ranges.into_iter().collect())
}

impl EventSink for PacketWriter<'_> {
    fn event(&mut self, event: &[u8]) -> Result<()> {
        self.packet(|out| {
            out.push(EVENT_MARKER);
            out.extend_from_slice(event);
        })
    }

    fn flush(&mut self) -> Result<()> {
        PacketWriter::flush(self)?;
        // All that a reader may send meanwhile is its goodbye.
        if self.transport.has_input() { Err(errors::write_failed()) } else { Ok(()) }
    }
}
