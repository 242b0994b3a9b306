//! Sending the log to a reader, as COM_BINLOG_DUMP and COM_BINLOG_DUMP_GTID ask.
//!
//! The reader's own thread makes each transaction when the socket has taken the one before. So a
//! slow reader costs nobody else anything.

use std::ops::{ControlFlow, Range};
use std::time::Duration;

use sinter_types::replication::{DumpRequest, DumpStart, EventSink};
use sinter_types::{GtidSet, Interrupt, Result, clock};

use crate::event::{self, Events, MAGIC};
use crate::{Binlog, FileNumber, Item, Listed, LogFile, Point, Reader, errors};

/// How soon a dump that waits notices an interrupt, or that its reader has gone.
const PATIENCE: Duration = Duration::from_millis(100);
const FIRST_OFFSET: u64 = MAGIC.len() as u64;

pub struct Dump<'a> {
    pub request: &'a DumpRequest,
    pub sink: &'a mut dyn EventSink,
    /// After so long a silence. `None` for no heartbeats.
    pub heartbeat: Option<Duration>,
    /// The reader expects one even before the first format description.
    pub expects_checksums: bool,
    pub interrupt: &'a Interrupt,
    /// Is told which file the dump is in, on entering it and while it waits. An error ends the dump.
    pub report: &'a dyn Fn(FileNumber) -> Result<()>,
}

/// A reader, and the events that it has to pass over.
struct Start<'a> {
    file: LogFile,
    reader: Reader,
    /// In the first file.
    offset: u64,
    known_transactions: &'a [Range<u64>],
}

impl Binlog {
    pub fn dump(&self, mut dump: Dump) -> Result<()> {
        let head = self.head(dump.interrupt)?;
        let start = match &dump.request.start {
            DumpStart::At { file, offset } => self.start_at(file, *offset, &head)?,
            DumpStart::Lacking(known) => self.start_lacking(known, &head)?,
        };
        let Start { file, mut reader, mut offset, known_transactions } = start;
        let mut own = Events::new(self.source());
        dump.begin_file(&file.start, offset, &mut own)?;
        // A reader that counts bytes must be told of those that it does not get.
        let mut has_skipped = offset.max(file.start.offset) < reader.point().offset;
        let mut last_sent = clock::now();
        loop {
            dump.interrupt.check()?;
            let before = *reader.point();
            match reader.next_item()? {
                Some(Item::Nothing) => {}
                Some(Item::Transaction(it)) if contains(known_transactions, it.number()) => {
                    has_skipped = true
                }
                Some(item) => {
                    if std::mem::take(&mut has_skipped) {
                        dump.beat(&before, &mut own)?;
                    }
                    dump.send_from(offset, &reader.events, &before)?;
                    if let Item::Rotation(_) = item {
                        offset = FIRST_OFFSET;
                        dump.begin_file(reader.point(), offset, &mut own)?;
                    }
                    last_sent = clock::now();
                }
                None if !dump.request.follows => return Ok(()),
                None => {
                    let is_due = dump.heartbeat.is_some_and(|it| clock::since(last_sent) >= it);
                    if std::mem::take(&mut has_skipped) || is_due {
                        dump.beat(&before, &mut own)?;
                        last_sent = clock::now();
                    }
                    dump.sink.flush()?;
                    (dump.report)(before.file)?;
                    reader.wait(dump.heartbeat.map_or(PATIENCE, |it| it.min(PATIENCE)))?;
                }
            }
        }
    }

    /// Visits the events of one file, from `offset` on. An empty name means the first file.
    pub fn list_events(
        &self,
        (file, offset): (&str, u64),
        interrupt: &Interrupt,
        visit: &mut dyn FnMut(FileNumber, Listed) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let head = self.head(interrupt)?;
        let Start { file, mut reader, offset, .. } =
            self.start_at(file, offset.max(FIRST_OFFSET), &head)?;
        let (number, mut header) = (file.start.file, Events::new(self.source()));
        header.set_header(&file.start);
        let mut list = |events: &Events, start: u64| -> Result<bool> {
            for (start, event) in events_from(offset, events, start, number)? {
                if visit(number, Listed::of(event, start, &header.source))?.is_break() {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let mut goes_on = list(&header, FIRST_OFFSET)?;
        while goes_on && reader.point().file == number && reader.point().offset < file.size {
            interrupt.check()?;
            let start = reader.point().offset;
            goes_on = match reader.next_item()? {
                None => false,
                Some(Item::Nothing) => true,
                Some(_) => list(&reader.events, start)?,
            };
        }
        Ok(())
    }

    fn start_at(&self, name: &str, offset: u64, head: &Point) -> Result<Start<'static>> {
        let is_named = |file: &LogFile| name.is_empty() || file.start.file.to_string() == name;
        let file = self.files(head)?.into_iter().find(is_named).ok_or_else(errors::unknown_file)?;
        if offset < FIRST_OFFSET {
            return Err(errors::before_start());
        }
        if offset > file.size {
            return Err(errors::past_end());
        }
        let is_at_head = (file.start.file, offset) == (head.file, head.offset);
        let point = match is_at_head {
            true => *head,
            false => self.ledger().checkpoint_in(&file, |point| point.offset <= offset)?,
        };
        Ok(Start { file, reader: self.reader_at(point), offset, known_transactions: &[] })
    }

    fn start_lacking<'a>(&self, known: &'a GtidSet, head: &Point) -> Result<Start<'a>> {
        let known_transactions = known.numbers_of(self.source().uuid);
        if known_transactions.last().is_some_and(|last| last.end - 1 > head.transactions) {
            return Err(errors::ahead_of_source());
        }
        let files = self.files(head)?;
        let missing =
            self.gtids_before(&files.first().map_or(*head, |it| it.start))?.without(known);
        let unbroken =
            known_transactions.first().filter(|it| it.start <= 1).map_or(0, |it| it.end - 1);
        let is_early = |point: &Point| point.transactions <= unbroken;
        let file =
            files.into_iter().rfind(|file| is_early(&file.start)).filter(|_| missing.is_empty());
        let file = file.ok_or_else(|| errors::purged_transactions(missing))?;
        let point =
            if is_early(head) { *head } else { self.ledger().checkpoint_in(&file, is_early)? };
        Ok(Start { file, reader: self.reader_at(point), offset: FIRST_OFFSET, known_transactions })
    }
}

impl Dump<'_> {
    fn begin_file(&mut self, start: &Point, offset: u64, own: &mut Events) -> Result<()> {
        (self.report)(start.file)?;
        own.set_announcement(start.file, offset);
        match std::mem::replace(&mut self.expects_checksums, true) {
            true => self.send(own),
            false => own.iter().try_for_each(|it| self.sink.event(&event::without_checksum(it))),
        }?;
        if offset > FIRST_OFFSET {
            own.set_format_description(start);
            self.send(own)?;
        }
        own.set_header(start);
        self.send_from(offset, own, &Point { offset: FIRST_OFFSET, ..*start })
    }

    fn beat(&mut self, point: &Point, own: &mut Events) -> Result<()> {
        own.set_heartbeat(point, self.request.takes_new_heartbeats);
        self.send(own)
    }

    fn send(&mut self, events: &Events) -> Result<()> {
        events.iter().try_for_each(|event| self.sink.event(event))
    }

    fn send_from(&mut self, offset: u64, events: &Events, start: &Point) -> Result<()> {
        events_from(offset, events, start.offset, start.file)?
            .try_for_each(|(_, it)| self.sink.event(it))
    }
}

/// Those at `offset` or later, each with its own. The first of `events` is at `start`.
fn events_from(
    offset: u64,
    events: &Events,
    start: u64,
    file: FileNumber,
) -> Result<impl Iterator<Item = (u64, &[u8])>> {
    let placed = move || {
        events.iter().scan(start, |next, event| {
            Some((std::mem::replace(next, *next + event.len() as u64), event))
        })
    };
    if (start + 1..start + events.size()).contains(&offset) && placed().all(|(at, _)| at != offset)
    {
        return Err(errors::within_event(file, offset));
    }
    Ok(placed().skip_while(move |(at, _)| *at < offset))
}

fn contains(ranges: &[Range<u64>], number: u64) -> bool {
    ranges.get(ranges.partition_point(|it| it.end <= number)).is_some_and(|it| it.contains(&number))
}
