//! Events as SHOW BINLOG EVENTS describes them.

use sinter_types::GtidSet;

use super::{CHECKSUM_BYTES, HEADER_BYTES, Source, TYPE_AT, kind};

pub struct Listed {
    pub start: u64,
    pub end: u64,
    pub kind: &'static str,
    pub info: String,
}

impl Listed {
    /// `event` is one of our own.
    pub fn of(event: &[u8], start: u64, source: &Source) -> Self {
        let body = &event[HEADER_BYTES..event.len() - CHECKSUM_BYTES];
        let number = |at: usize, width: usize| {
            let bytes = body.iter().skip(at).take(width);
            bytes.rfold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        let text = |at: usize, length: usize| {
            String::from_utf8_lossy(
                body.get(at..body.len().min(at.saturating_add(length))).unwrap_or_default(),
            )
        };
        let rows = |name| {
            let flags = if number(6, 1) & 1 == 1 { " flags: STMT_END_F" } else { "" };
            (name, format!("table_id: {}{flags}", number(0, 6)))
        };
        let (kind, info) = match event[TYPE_AT] {
            kind::FORMAT_DESCRIPTION => {
                ("Format_desc", format!("Server ver: {}, Binlog ver: 4", source.version))
            }
            kind::PREVIOUS_GTIDS => {
                let count = number(40, 8).saturating_sub(1);
                ("Previous_gtids", GtidSet::first(source.uuid, count).to_string())
            }
            kind::GTID => {
                ("Gtid", format!("SET @@SESSION.GTID_NEXT= '{}:{}'", source.uuid, number(17, 8)))
            }
            kind::QUERY => {
                let (at, length) = (13 + number(11, 2) as usize, number(8, 1) as usize);
                let (database, sql) = (text(at, length), text(at + length + 1, usize::MAX));
                let is_used = !database.is_empty() && event[HEADER_BYTES - 2] == 0;
                let database = database.replace('`', "``");
                ("Query", if is_used { format!("use `{database}`; {sql}") } else { sql.into() })
            }
            kind::TABLE_MAP => {
                let first = number(8, 1) as usize;
                let (database, table) =
                    (text(9, first), text(11 + first, number(10 + first, 1) as usize));
                ("Table_map", format!("table_id: {} ({database}.{table})", number(0, 6)))
            }
            kind::WRITE_ROWS => rows("Write_rows"),
            kind::UPDATE_ROWS => rows("Update_rows"),
            kind::DELETE_ROWS => rows("Delete_rows"),
            kind::XID => ("Xid", format!("COMMIT /* xid={} */", number(0, 8))),
            _ => ("Rotate", format!("{};pos={}", text(8, usize::MAX), number(0, 8))),
        };
        Self { start, end: start + event.len() as u64, kind, info }
    }
}
