//! The machine that a node runs on: its clocks, and its way to the partitions.
//!
//! The parts of a round reach their partitions in any order, and other actors run in between.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use sinter_cluster::backend::{
    Address, Backend, Batch, Key, Marks, Page, Partition, Scan, Status, Stored, Verdict,
};
use sinter_cluster::{Time, Timestamp, errors};
use sinter_types::{Error, Result, Uuid, clock};

use super::safeguard::Safeguard;
use super::schema::LAYOUT;
use super::weather::Fault;
use super::world::{Halt, World};

const FIRST_WALL_MICROSECONDS: u64 = 1_700_000_000_000_000;

thread_local! {
    /// The number of batches in each round that this actor has written.
    pub static ROUNDS: RefCell<Vec<usize>> = RefCell::default();
    /// How many times quicker than usual this actor's requests travel.
    pub static HASTE: Cell<u32> = const { Cell::new(1) };
}

pub struct Host {
    pub world: Arc<World>,
    pub state: Mutex<HostState>,
}

#[derive(Default)]
pub struct HostState {
    pub has_crashed: bool,
    /// The number of the transaction that its one writer is in.
    pub transaction: i64,
    paused_until: Duration,
    skew_microseconds: i64,
    leapt: Duration,
}

impl Host {
    pub fn new(world: &Arc<World>) -> Arc<Self> {
        Arc::new(Self { world: Arc::clone(world), state: Mutex::default() })
    }

    fn is_dead(&self) -> bool {
        self.state.lock().has_crashed || self.world.is_over()
    }

    /// One leg of a request. Any fault of the node can strike here.
    fn travel(&self, is_writing: bool) {
        let World { dice, scheduler, weather, .. } = &*self.world;
        let strikes = |fault| self.world.strikes(fault, is_writing);
        let mut delay = dice.milliseconds(0..weather.lock().latency_milliseconds) / HASTE.get();
        let mut state = self.state.lock();
        state.has_crashed |= strikes(Fault::Crash);
        if strikes(Fault::Pause) {
            state.paused_until = scheduler.now() + dice.milliseconds(8000..18_000);
        }
        if strikes(Fault::ClockJump) {
            let reach = *dice.pick(&[10_000, 2_000_000, 3_600_000_000]);
            state.skew_microseconds = dice.roll(-reach..reach);
        }
        if strikes(Fault::TimeLeap) {
            state.leapt += Duration::from_secs(25 * 60 * 60);
        }
        if strikes(Fault::Stall) {
            let longest = *dice.pick(&[300, 300, 4000]);
            delay = dice.milliseconds(0..longest);
        }
        if strikes(Fault::Outage) {
            let until = scheduler.now() + dice.milliseconds(0..3000);
            weather.lock().outages.insert(*dice.pick(&LAYOUT.partitions()), until);
        }
        drop(state);
        self.sleep(delay);
    }

    /// Serves each part at its partition. Those of one partition keep their order.
    fn round<T>(
        &self,
        partitions: Vec<Partition>,
        is_writing: bool,
        mut serve: impl FnMut(usize) -> T,
    ) -> Vec<T> {
        let dice = &self.world.dice;
        let ranks: Vec<u32> = LAYOUT.partitions().iter().map(|_| dice.roll(0..1000)).collect();
        let mut order = Vec::from_iter(0..partitions.len());
        order.sort_by_key(|&part| ranks[usize::from(partitions[part].0)]);
        let mut replies = Vec::new();
        for part in order {
            if replies.is_empty() || dice.one_in(if is_writing { 2 } else { 5 }) {
                self.travel(is_writing);
            }
            replies.push((part, serve(part)));
        }
        if is_writing {
            self.travel(is_writing);
        }
        replies.sort_by_key(|(part, _)| *part);
        replies.into_iter().map(|(_, reply)| reply).collect()
    }

    fn read<T: Default>(
        &self,
        partitions: Vec<Partition>,
        serve: impl Fn(usize) -> Result<(Vec<T>, Marks)>,
    ) -> Result<(Vec<T>, Marks)> {
        let replies = self.round(partitions.clone(), false, |part| {
            if self.reaches(partitions[part]) && !self.world.strikes(Fault::FailedRead, false) {
                return serve(part);
            }
            match self.world.drops(Safeguard::WholeReads) && partitions[part] != Partition::FIRST {
                true => Ok((vec![T::default()], Marks::default())),
                false => Err(unavailable()),
            }
        });
        let (mut all, mut marks) = (Vec::new(), Marks::default());
        for reply in replies {
            let (values, its_marks) = reply?;
            all.extend(values);
            marks.raise(its_marks);
        }
        Ok((all, self.carried(marks)))
    }

    fn send(&self, batch: &Batch, transaction: i64) -> (Verdict, Marks) {
        let (world, unknown) = (&self.world, (Verdict::Unknown(unavailable()), Marks::default()));
        if !self.reaches(batch.partition) || world.strikes(Fault::RefusedBatch, true) {
            return (Verdict::Failed(unavailable()), Marks::default());
        }
        if world.strikes(Fault::LateBatch, true) {
            world.deliver_late(batch.clone(), transaction);
        } else if !world.strikes(Fault::UnansweredBatch, true) {
            return world.deliver(batch.clone(), transaction);
        } else if !world.dice.one_in(3) {
            world.deliver(batch.clone(), transaction);
        }
        if world.drops(Safeguard::SendingOnce) { self.send(batch, transaction) } else { unknown }
    }

    fn carried(&self, marks: Marks) -> Marks {
        match self.world.drops(Safeguard::HorizonInReplies) {
            true => Marks { horizon: Timestamp::default(), ..marks },
            false => marks,
        }
    }

    fn reaches(&self, partition: Partition) -> bool {
        !self.is_dead() && self.world.is_reachable(partition)
    }
}

impl Time for Host {
    fn wall(&self) -> Timestamp {
        let true_time = FIRST_WALL_MICROSECONDS + self.world.scheduler.now().as_micros() as u64;
        Timestamp(true_time.saturating_add_signed(self.state.lock().skew_microseconds))
    }

    fn elapsed(&self) -> Duration {
        self.world.scheduler.now() + self.state.lock().leapt
    }

    /// An actor of a dead node unwinds from here. What it drops on the way reaches no partition.
    fn sleep(&self, duration: Duration) {
        if thread::panicking() {
            return;
        }
        let mut rest = Some(duration);
        while let Some(duration) = rest {
            self.world.scheduler.sleep(duration);
            rest = self.state.lock().paused_until.checked_sub(self.world.scheduler.now());
            rest.take_if(|rest| rest.is_zero());
        }
        if self.is_dead() {
            resume_unwind(Box::new(Halt));
        }
    }
}

impl clock::Simulation for Host {
    fn now(&self) -> Instant {
        self.world.origin + self.elapsed()
    }

    fn wall(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_micros(Time::wall(self).0)
    }

    fn new_uuid(&self) -> Uuid {
        Uuid::from_u128(Time::wall(self).0.into())
    }

    fn sleep(&self, duration: Duration) {
        Time::sleep(self, duration);
    }

    fn admit(&self, thread: Thread) {
        self.world.scheduler.admit(thread);
    }

    fn run(&self, work: Box<dyn FnOnce() + '_>) {
        self.world.live(work);
    }
}

impl Backend for Host {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let partitions = addresses.iter().map(|address| address.partition).collect();
        self.read(partitions, |part| self.world.memory.get(&addresses[part..=part]))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        let page_items = self.world.weather.lock().page_items;
        let mut parts = Vec::new();
        for scan in scans {
            let limit = scan.limit.min(page_items);
            let part = |partitions| Scan { partitions, limit, ..scan.clone() };
            parts.extend(scan.partitions.chunks(1).map(part));
        }
        let partitions = parts.iter().map(|part| part.partitions[0]).collect();
        let (pages, marks) =
            self.read(partitions, |part| self.world.memory.scan(&parts[part..=part]))?;
        let mut pages = pages.into_iter();
        let merged = |scan: &Scan<'_>| {
            Page::merge(pages.by_ref().take(scan.partitions.len()).collect(), scan.reverse)
        };
        Ok((scans.iter().map(merged).collect(), marks))
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        let is_serial = self.world.drops(Safeguard::ParallelRounds);
        let (transaction, mut replies) = (self.state.lock().transaction, Vec::new());
        for batches in batches.chunks(if is_serial { 1 } else { usize::MAX }) {
            ROUNDS.with_borrow_mut(|rounds| rounds.push(batches.len()));
            let partitions = batches.iter().map(|batch| batch.partition).collect();
            replies.extend(self.round(partitions, true, |it| self.send(&batches[it], transaction)));
        }
        let mut marks = Marks::default();
        replies.iter().for_each(|(_, its_marks)| marks.raise(*its_marks));
        (replies.into_iter().map(|(verdict, _)| verdict).collect(), self.carried(marks))
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let status =
            |part| Ok((self.world.memory.status(&partitions[part..=part])?, Marks::default()));
        self.read(partitions.to_vec(), status).map(|(statuses, _)| {
            let carried = |it: Status| Status { marks: self.carried(it.marks), ..it };
            statuses.into_iter().map(carried).collect()
        })
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        let delete = |part: usize| {
            let is_reached = self.reaches(partitions[part]);
            is_reached
                .then(|| self.world.delete_range(partitions[part], keys))
                .ok_or_else(unavailable)
        };
        self.round(partitions.to_vec(), true, delete).into_iter().collect()
    }
}

fn unavailable() -> Error {
    errors::server_unavailable("simulated", "a fault")
}
