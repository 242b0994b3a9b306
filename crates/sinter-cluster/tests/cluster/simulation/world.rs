//! All that the actors of one run share.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sinter_cluster::Timestamp;
use sinter_cluster::backend::{Backend, Batch, Key, Marks, Memory, Partition, Verdict, Write};
use sinter_cluster::format::{Record, keys};
use sinter_store::format::log;
use sinter_store::{Change, ChangeRecord};
use sinter_types::limits::THREAD_STACK_BYTES;

use super::audit::Audit;
use super::dice::Dice;
use super::history::History;
use super::invariant::{Checked, Invariant, Violation};
use super::safeguard::Safeguard;
use super::scheduler::Scheduler;
use super::schema::LAYOUT;
use super::theme::Theme;
use super::weather::{Fault, Weather};

/// Steps that only read are many, and a fault at one tells less.
const READ_RARITY: u32 = 6;

pub struct World {
    pub scheduler: Scheduler,
    /// Stands for the start of virtual time.
    pub origin: Instant,
    pub dice: Dice,
    pub memory: Memory,
    pub weather: Mutex<Weather>,
    pub history: Mutex<History>,
    pub theme: Theme,
    pub dropped: Option<Safeguard>,
    pub report: Mutex<Report>,
    is_tracing: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Of all batches, with their times and verdicts.
    pub trace: u64,
    /// How often each kind of fault and of work occurred.
    pub tally: BTreeMap<String, usize>,
    /// The first one ends the run.
    pub violation: Option<Violation>,
    pub is_over: bool,
}

/// An actor unwinds with this when its node crashes, or the run ends.
pub struct Halt;

impl World {
    pub fn new(seed: u64, dropped: Option<Safeguard>) -> Arc<Self> {
        Arc::new(Self {
            scheduler: Scheduler::new(),
            origin: Instant::now(),
            theme: dropped.and_then(Safeguard::theme).unwrap_or(Theme::of_seed(seed)),
            dice: Dice::new(seed),
            memory: Memory::new(&LAYOUT.partitions()),
            weather: Mutex::new(Weather::fair()),
            history: Mutex::default(),
            dropped,
            report: Mutex::default(),
            is_tracing: std::env::var_os("SINTER_TRACE").is_some(),
        })
    }

    pub fn spawn(self: &Arc<Self>, name: String, act: impl FnOnce() + Send + 'static) {
        let world = Arc::clone(self);
        let thread = thread::Builder::new().name(name).stack_size(THREAD_STACK_BYTES);
        self.scheduler.adopt(thread.spawn(move || world.live(act)).unwrap());
    }

    /// Does an actor's work, from its first turn to its last.
    pub fn live(&self, act: impl FnOnce()) {
        self.scheduler.await_turn();
        if catch_unwind(AssertUnwindSafe(act)).is_err_and(|cause| !cause.is::<Halt>()) {
            let name = thread::current().name().unwrap_or_default().to_owned();
            self.fail(Invariant::NodesStaySound, format!("{name} panicked"));
        }
        self.scheduler.hand_on();
    }

    /// Mostly the run's own.
    pub fn any_theme(&self) -> Theme {
        if self.dice.one_in(3) { Theme::of_seed(self.dice.roll(0..u64::MAX)) } else { self.theme }
    }

    pub fn is_calm(&self) -> bool {
        self.weather.lock().is_calm
    }

    pub fn is_over(&self) -> bool {
        self.report.lock().is_over
    }

    pub fn drops(&self, safeguard: Safeguard) -> bool {
        self.dropped == Some(safeguard)
    }

    pub fn strikes(&self, fault: Fault, is_writing: bool) -> bool {
        let odds = self.weather.lock().odds.get(&fault).copied();
        let rarity = if is_writing { 1 } else { READ_RARITY };
        let strikes = odds.is_some_and(|odds| self.dice.one_in(odds * rarity));
        if strikes {
            self.count(&format!("{fault:?}"));
        }
        strikes
    }

    pub fn count(&self, event: &str) {
        self.trace(|| event.to_owned());
        *self.report.lock().tally.entry(event.to_owned()).or_default() += 1;
    }

    pub fn trace(&self, line: impl FnOnce() -> String) {
        if self.is_tracing && !self.is_over() {
            let (now, actor) = (self.scheduler.now(), thread::current());
            println!("{:.4} {}: {}", now.as_secs_f64(), actor.name().unwrap_or_default(), line());
        }
    }

    pub fn check(&self, check: impl FnOnce(&mut History) -> Checked) {
        if let Err(Violation { invariant, detail }) = check(&mut self.history.lock()) {
            self.fail(invariant, detail);
        }
    }

    pub fn fail(&self, invariant: Invariant, detail: String) {
        let mut report = self.report.lock();
        if !std::mem::replace(&mut report.is_over, true) {
            let detail = format!("at {:.4?}, {detail}", self.scheduler.now());
            report.violation = Some(Violation { invariant, detail });
        }
    }

    /// A batch reaches its partition. `transaction` is the one that its node's client was in.
    pub fn deliver(&self, mut batch: Batch, transaction: i64) -> (Verdict, Marks) {
        self.dropped.inspect(|safeguard| safeguard.strip(&mut batch));
        let (mut verdicts, marks) = self.memory.write(std::slice::from_ref(&batch));
        let verdict = verdicts.remove(0);
        self.trace(|| format!("{verdict:?} at {}: {}", batch.partition, describe(&batch)));
        self.add_to_trace(&batch, &verdict);
        match verdict {
            Verdict::Committed { stamp, .. } => self.note_applied(&batch, stamp, transaction),
            Verdict::Fenced => self.count("fenced batch"),
            Verdict::Expired => self.count("expired batch"),
            _ => {}
        }
        (verdict, marks)
    }

    pub fn deliver_late(self: &Arc<Self>, batch: Batch, transaction: i64) {
        let longest = *self.dice.pick(&[100, 4000, 20_000]);
        let (world, delay) = (Arc::clone(self), self.dice.milliseconds(0..longest));
        self.history.lock().busy_until(self.scheduler.now() + delay);
        self.spawn("network".into(), move || {
            world.scheduler.sleep(delay);
            if matches!(world.deliver(batch, transaction).0, Verdict::Committed { .. }) {
                world.count("late batch that landed");
            }
        });
    }

    pub fn delete_range(&self, partition: Partition, keys: &Range<Key>) {
        self.memory.delete_range(&[partition], keys).unwrap();
        self.count("deleted range");
        self.check(|history| {
            history.busy_until(self.scheduler.now());
            Audit::new(&self.memory, history).after_deleting(keys)
        });
    }

    pub fn is_reachable(&self, partition: Partition) -> bool {
        let until = self.weather.lock().outages.get(&partition).copied();
        until.unwrap_or(Duration::ZERO) <= self.scheduler.now()
    }

    fn note_applied(&self, batch: &Batch, stamp: Timestamp, transaction: i64) {
        let record = batch.decision.as_ref().map(|value| self.record(value));
        self.check(|history| {
            history.note_batch(batch, self.scheduler.now());
            let Some(record) = record else {
                return Audit::new(&self.memory, history).after_batch(batch, Vec::new());
            };
            let is_schema_change = matches!(record.change, Change::Schema(_));
            let changed = history.note_decision(batch, record, stamp, transaction)?;
            let audit = Audit::new(&self.memory, history);
            if is_schema_change { audit.all_rows() } else { audit.after_batch(batch, changed) }
        });
        if batch.decision.is_some() && thread::current().name() == Some("schema change") {
            self.count("step of a job that was taken over");
        }
    }

    fn record(&self, value: &[u8]) -> ChangeRecord {
        let bytes = match Record::read(value).unwrap() {
            Record::Whole(bytes) => bytes.to_vec(),
            Record::Chunked { attempt, count } => {
                self.count("record in chunks");
                let chunks = Vec::from_iter((0..count).map(|it| keys::chunk_address(attempt, it)));
                let chunks = self.memory.get(&chunks).unwrap().0.into_iter();
                Vec::from_iter(chunks.map(|it| it.expect("a chunk is missing").value)).concat()
            }
        };
        log::read_record(0, &bytes).unwrap()
    }

    fn add_to_trace(&self, batch: &Batch, verdict: &Verdict) {
        let (mut report, mut hasher) = (self.report.lock(), DefaultHasher::new());
        (report.trace, self.scheduler.now(), std::mem::discriminant(verdict)).hash(&mut hasher);
        batch.puts().for_each(|put| put.hash(&mut hasher));
        report.trace = hasher.finish();
    }
}

fn describe(batch: &Batch) -> String {
    let writes = batch.writes.iter().map(|write| match write {
        Write::Put(key, value) => {
            format!("put {} = {}", hex::encode(key), value[..value.len().min(200)].escape_ascii())
        }
        Write::Delete(key) => format!("delete {}", hex::encode(key)),
    });
    format!("{:?} {:?} {}", batch.admission, batch.raise, Vec::from_iter(writes).join("; "))
}
