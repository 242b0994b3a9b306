//! Batches, as calls of `scripts/write.lua`.
//!
//! Kvrocks does not make a script's writes atomic, so the script makes one: an `HSET` of all that
//! its batches change, in which a delete is an empty value. An `HDEL` then tidies those away.
//!
//! The arguments are the keeper, what comes before and after the time in a log key, and the batches.
//! A batch is its number of further arguments, then:
//!
//! 1. Its admission and the marks to raise, in one.
//! 2. How many checks, puts and deletes it has, and whether it decides.
//! 3. For each check, its field, nothing and the version, if any; or its two bounds and the version.
//! 4. The field and value of each put, the field of each delete, and the log record.
//!
//! The reply is the heading and, if the keeper was right, a verdict for each batch: its version and
//! stamp, or the position of the check that failed, or [`FENCED`] or [`EXPIRED`].

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::LazyLock;

use redis::{Cmd, Script, Value, cmd};
use sinter_store::errors::damaged;
use sinter_types::Result;

use super::directory::Directory;
use super::layout::{bounds, field, marks_bytes, number, read_stored};
use super::pool::Failure;
use super::{Kvrocks, refusal};
use crate::backend::keys::{LOG, starting_with};
use crate::backend::{Batch, Check, Marks, Partition, Stored, Verdict, Write};

const TEXT: &str = include_str!("scripts/write.lua");
static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(TEXT));

const FENCED: i64 = -1;
const EXPIRED: i64 = -2;
/// Lua passes a command at most 8,000 arguments.
const MAX_FIELDS: usize = 3900;

type Answer = (Verdict, Marks);

/// Batches, with their places in the group.
type Placed<'b> = VecDeque<(usize, &'b Batch)>;

/// Batches of one partition that share a write.
struct Call<'b> {
    partition: Partition,
    hash: String,
    batches: Placed<'b>,
    /// Those that must wait for it.
    later: Placed<'b>,
}

impl Kvrocks {
    pub(super) fn write_group(&self, group: &[Batch]) -> Vec<Answer> {
        let mut waiting = BTreeMap::<_, Placed<'_>>::new();
        for (place, batch) in group.iter().enumerate() {
            waiting.entry(batch.partition).or_default().push_back((place, batch));
        }
        let directory = match self.directory(waiting.keys()) {
            Ok(directory) => directory,
            Err(error) => return vec![(Verdict::Failed(error), Marks::default()); group.len()],
        };
        let (mut calls, mut answers) = (Vec::new(), BTreeMap::new());
        for (partition, batches) in waiting {
            match directory.key(partition) {
                Ok(hash) => calls.push(Call::new(partition, hash, batches)),
                Err(error) => answers.extend(all_get(&batches, Verdict::Failed(error))),
            }
        }
        while !calls.is_empty() {
            let outcomes = self.run(&directory, &calls);
            for (call, outcome) in std::mem::take(&mut calls).into_iter().zip(outcomes) {
                if outcome.is_err() {
                    self.forget_directory();
                }
                calls.extend(call.conclude(outcome, &mut answers));
            }
        }
        answers.into_values().collect()
    }

    fn run(&self, directory: &Directory, calls: &[Call<'_>]) -> Vec<Result<Vec<Answer>, Failure>> {
        let job = |call: &Call<'_>| vec![call.command(directory, "EVALSHA", SCRIPT.get_hash())];
        let jobs: Vec<_> = calls.iter().map(job).collect();
        let outcomes = self.pool.exchange(&directory.node, &jobs, jobs.len());
        let answers = |(call, outcome): (&Call<'_>, Result<Vec<Value>, _>)| {
            let mut reply = outcome?.remove(0);
            if matches!(&reply, Value::ServerError(error) if error.code() == "NOSCRIPT") {
                let job = vec![call.command(directory, "EVAL", TEXT)];
                reply = self.pool.exchange(&directory.node, &[job], 1).remove(0)?.remove(0);
            }
            self.answers(directory, call, reply)
        };
        calls.iter().zip(outcomes).map(answers).collect()
    }

    fn answers(
        &self,
        directory: &Directory,
        call: &Call<'_>,
        reply: Value,
    ) -> Result<Vec<Answer>, Failure> {
        if let Some(error) = refusal(&reply, call.partition, self.url()) {
            return Err(Failure::Unsent(error));
        }
        // Any other error may have come after the write reached the disk.
        let values: Vec<Value> = self.endpoint.decode(reply).map_err(Failure::Lost)?;
        let mut values = values.into_iter();
        let heading = values.next().unwrap_or_default();
        let failure = if values.len() == 0 { Failure::Unsent } else { Failure::Lost };
        let marks = self.served(directory, call.partition, heading).map_err(failure)?.marks;
        let answer = |_| Ok((read_verdict(values.next())?, marks));
        call.batches.iter().map(answer).collect::<Result<_>>().map_err(Failure::Lost)
    }
}

fn all_get(batches: &Placed<'_>, verdict: Verdict) -> impl Iterator<Item = (usize, Answer)> {
    batches.iter().map(move |&(place, _)| (place, (verdict.clone(), Marks::default())))
}

fn read_verdict(value: Option<Value>) -> Result<Verdict> {
    let verdict = match value {
        Some(Value::Int(FENCED)) => Some(Verdict::Fenced),
        Some(Value::Int(EXPIRED)) => Some(Verdict::Expired),
        Some(Value::Int(position)) => position.try_into().ok().map(Verdict::Conflict),
        Some(Value::BulkString(mark)) => read_stored(mark)?
            .map(|Stored { version, stamp, .. }| Verdict::Committed { version, stamp }),
        _ => None,
    };
    verdict.ok_or_else(|| damaged("verdict"))
}

impl<'b> Call<'b> {
    /// The script checks against what is stored, so a call ends before a batch that checks what an
    /// earlier one writes.
    fn new(partition: Partition, hash: String, mut later: Placed<'b>) -> Self {
        let mut batches = Placed::from_iter(later.pop_front());
        let (mut written, mut fields, mut logs) = (BTreeSet::new(), 0, false);
        while let (Some(&(_, last)), Some(&(_, next))) = (batches.back(), later.front()) {
            written.extend(last.writes.iter().map(key_of));
            fields += last.writes.len() + 1;
            logs |= last.decision.is_some();
            let is_affected = |check| (logs && reads_log(check)) || reads_any(check, &written);
            if fields + next.writes.len() > MAX_FIELDS || next.checks.iter().any(is_affected) {
                break;
            }
            batches.extend(later.pop_front());
        }
        Self { partition, hash, batches, later }
    }

    fn command(&self, directory: &Directory, name: &str, script: &str) -> Cmd {
        let keeper = directory.keeper().map(|keeper| keeper.to_bytes()).unwrap_or_default();
        let mut command = cmd(name);
        command.arg((
            script,
            1,
            &self.hash,
            keeper,
            field(LOG),
            &self.partition.0.to_be_bytes()[..],
        ));
        self.batches.iter().for_each(|(_, batch)| add_batch(&mut command, batch));
        command
    }

    /// Returns the partition's next call. None follows one in doubt, which it might overtake.
    fn conclude(
        self,
        outcome: Result<Vec<Answer>, Failure>,
        answers: &mut BTreeMap<usize, Answer>,
    ) -> Option<Self> {
        let Self { partition, hash, batches, later } = self;
        let (verdict, error) = match outcome {
            Ok(given) => {
                answers.extend(batches.iter().map(|&(place, _)| place).zip(given));
                return (!later.is_empty()).then(|| Self::new(partition, hash, later));
            }
            Err(Failure::Unsent(error)) => (Verdict::Failed(error.clone()), error),
            Err(Failure::Lost(error)) => (Verdict::Unknown(error.clone()), error),
        };
        answers.extend(all_get(&batches, verdict).chain(all_get(&later, Verdict::Failed(error))));
        None
    }
}

fn key_of(write: &Write) -> &[u8] {
    let (Write::Put(key, _) | Write::Delete(key)) = write;
    key
}

fn reads_any(check: &Check, written: &BTreeSet<&[u8]>) -> bool {
    match check {
        Check::Unchanged(key, _) => written.contains(&key[..]),
        Check::NoneNewer(keys, _) => {
            written.range(&keys.start[..]..).next().is_some_and(|key| *key < &keys.end[..])
        }
    }
}

fn reads_log(check: &Check) -> bool {
    match check {
        Check::Unchanged(key, _) => key.starts_with(LOG),
        Check::NoneNewer(keys, _) => &keys.end[..] > LOG && keys.start < starting_with(LOG).end,
    }
}

fn add_batch(command: &mut Cmd, batch: &Batch) {
    let last_writes: BTreeMap<_, _> = batch.writes.iter().map(|it| (key_of(it), it)).collect();
    let (puts, deletes): (Vec<_>, Vec<_>) =
        last_writes.into_values().partition(|write| matches!(write, Write::Put(..)));
    let counts = [batch.checks.len(), puts.len(), deletes.len(), batch.decision.iter().len()];
    let admission = batch.admission.map_or([u64::MAX; 2], |it| [it.begun.0, it.schema_version]);

    command.arg(1 + counts.len() + 3 * counts[0] + 2 * counts[1] + counts[2] + counts[3]);
    command.arg([admission.map(number).concat(), marks_bytes(batch.raise)].concat()).arg(&counts);
    for check in &batch.checks {
        match check {
            Check::Unchanged(key, None) => command.arg(field(key)).arg("").arg(""),
            Check::Unchanged(key, Some(version)) => {
                command.arg(field(key)).arg("").arg(&number(version.0)[..])
            }
            Check::NoneNewer(keys, version) => {
                command.arg(&bounds(keys)).arg(&number(version.0)[..])
            }
        };
    }
    for write in puts.into_iter().chain(deletes) {
        match write {
            Write::Put(key, value) => command.arg(field(key)).arg(value),
            Write::Delete(key) => command.arg(field(key)),
        };
    }
    command.arg(&batch.decision);
}
