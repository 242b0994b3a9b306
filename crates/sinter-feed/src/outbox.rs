//! The messages that a broker has yet to acknowledge.
//!
//! They go in *waves*, each after the one before is wholly acknowledged. Unless the sink keeps order
//! by itself, no two messages of a wave are of one row. So a message that is refused is never overtaken
//! by a later one of its key.

use foldhash::HashSet;
use sinter_types::Result;

use crate::Queue;
use crate::sink::{self, Message, Sink};

const FULL_MESSAGES: usize = 1000;
const FULL_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Outbox {
    messages: Vec<Message>,
    bytes: usize,
    sink: Option<Box<dyn Sink>>,
}

impl Outbox {
    pub fn add(&mut self, messages: Vec<Message>) {
        self.bytes += messages.iter().flat_map(|it| &it.value).map(Vec::len).sum::<usize>();
        self.messages.extend(messages);
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.messages.len() >= FULL_MESSAGES || self.bytes >= FULL_BYTES
    }

    /// After a failure it keeps what was not acknowledged, so that trying again repeats no more.
    pub fn deliver(&mut self, queue: &Queue, may_go_on: impl Fn() -> Result<()>) -> Result<()> {
        while !self.messages.is_empty() {
            may_go_on()?;
            let mut sink = self.sink.take().map_or_else(|| sink::connect(queue), Ok)?;
            let outcomes = sink.send(&self.messages[..self.first_wave(sink.keeps_order())]);
            let mut are_taken = outcomes.iter().map(Result::is_ok);
            self.messages.retain(|_| are_taken.next() != Some(true));
            outcomes.into_iter().collect::<Result<()>>()?;
            self.sink = Some(sink);
        }
        self.bytes = 0;
        Ok(())
    }

    fn first_wave(&self, may_share_lanes: bool) -> usize {
        let mut lanes = HashSet::default();
        let mut all = self.messages.iter().map(|it| Some((&it.topic, it.lane.as_ref()?)));
        let first_clash =
            all.position(|lane| lane.is_none_or(|lane| !may_share_lanes && !lanes.insert(lane)));
        first_clash.unwrap_or(self.messages.len()).max(1)
    }
}
