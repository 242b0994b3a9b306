//! Servers in memory, which a test can stop, copy and spoil.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use sinter_cluster::backend::{
    Address, Backend, Batch, Key, Marks, Memory, Page, Partition, Scan, Server, ServerUrl, Status,
    Stored, Survey, Verdict,
};
use sinter_cluster::errors::{moved, server_unavailable};
use sinter_cluster::servers::Contacts;
use sinter_types::errors::internal;
use sinter_types::{Error, Result};

/// Servers are told apart by port, so each has many names.
#[derive(Clone, Default)]
pub struct Rack {
    machines: Arc<RwLock<BTreeMap<u16, Machine>>>,
    /// So many more steps of administration succeed.
    pub steps_left: Arc<Mutex<Option<usize>>>,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

/// The port and the password of a scan or a write.
type Request = (u16, Option<String>);

#[derive(Clone, Default)]
pub struct Machine {
    pub instance: String,
    pub label: Option<String>,
    pub partitions: BTreeMap<Partition, Arc<Memory>>,
    /// On their way to another server.
    pub sealed: BTreeMap<Partition, Arc<Memory>>,
    pub epochs: usize,
    pub is_down: bool,
    pub is_unsafe: bool,
    pub loses_replies: bool,
}

struct Client {
    rack: Rack,
    url: ServerUrl,
}

pub fn url(port: u16) -> ServerUrl {
    format!("mysql://user:secret@rack:{port}/test").parse().unwrap()
}

impl Rack {
    pub fn contacts(&self, ports: &[u16]) -> Contacts {
        self.contacts_at(&ports.iter().copied().map(url).collect::<Vec<_>>())
    }

    pub fn contacts_at(&self, urls: &[ServerUrl]) -> Contacts {
        let rack = self.clone();
        let connect = move |url: &ServerUrl| -> Result<Box<dyn Server>> {
            Ok(Box::new(Client { rack: rack.clone(), url: url.clone() }))
        };
        Contacts::with_connector(urls, Arc::new(connect))
    }

    pub fn with<T>(&self, port: u16, work: impl FnOnce(&mut Machine) -> T) -> T {
        let new = || Machine { instance: port.to_string(), ..Machine::default() };
        work(self.machines.write().entry(port).or_insert_with(new))
    }

    pub fn counts(&self, ports: &[u16]) -> Vec<usize> {
        ports.iter().map(|&port| self.with(port, |machine| machine.partitions.len())).collect()
    }

    /// The copy shares its data with the original, as a replica that is never behind.
    pub fn copy(&self, from: u16, to: u16) {
        let copy =
            Machine { instance: format!("copy of {from}"), ..self.with(from, |it| it.clone()) };
        self.with(to, |machine| *machine = copy);
    }
}

impl Client {
    fn down(&self) -> Error {
        server_unavailable(&self.url, "it is down")
    }

    fn at<T>(&self, port: u16, work: impl FnOnce(&mut Machine) -> Result<T>) -> Result<T> {
        self.rack
            .with(port, |machine| if machine.is_down { Err(self.down()) } else { work(machine) })
    }

    fn step<T>(&self, port: u16, work: impl FnOnce(&mut Machine) -> T) -> Result<T> {
        if let Some(left) = &mut *self.rack.steps_left.lock() {
            *left = left.checked_sub(1).ok_or_else(|| internal("cut short"))?;
        }
        self.at(port, |machine| Ok(work(machine)))
    }

    fn on<T>(&self, partition: Partition, work: impl FnOnce(&Memory) -> Result<T>) -> Result<T> {
        self.at(self.url.port, |machine| {
            work(machine.partitions.get(&partition).ok_or_else(|| moved(partition, &self.url))?)
        })
    }

    fn note_request(&self) {
        self.rack.requests.lock().push((self.url.port, self.url.access.password.clone()));
    }
}

fn only<T>(marks: &mut Marks, (mut replies, more): (Vec<T>, Marks)) -> T {
    marks.raise(more);
    replies.remove(0)
}

impl Backend for Client {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let mut marks = Marks::default();
        let get = |address: &Address| {
            let reply = self.on(address.partition, |it| it.get(std::slice::from_ref(address)))?;
            Ok(only(&mut marks, reply))
        };
        Ok((addresses.iter().map(get).collect::<Result<_>>()?, marks))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        self.note_request();
        let (mut merged, mut marks) = (Vec::new(), Marks::default());
        for scan in scans {
            let mut pages = Vec::new();
            for &partition in scan.partitions {
                let part = Scan { partitions: &[partition], ..scan.clone() };
                pages.push(only(&mut marks, self.on(partition, |it| it.scan(&[part]))?));
            }
            merged.push(Page::merge(pages, scan.reverse));
        }
        Ok((merged, marks))
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        self.note_request();
        let mut marks = Marks::default();
        let loses_replies = self.rack.with(self.url.port, |machine| machine.loses_replies);
        let write = |batch: &Batch| match self
            .on(batch.partition, |it| Ok(it.write(std::slice::from_ref(batch))))
        {
            Ok(_) if loses_replies => Verdict::Unknown(self.down()),
            Ok(reply) => only(&mut marks, reply),
            Err(error) => Verdict::Failed(error),
        };
        (batches.iter().map(write).collect(), marks)
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let status = |&partition| Ok(self.on(partition, |it| it.status(&[partition]))?.remove(0));
        partitions.iter().map(status).collect()
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        partitions.iter().try_for_each(|&one| self.on(one, |it| it.delete_range(&[one], keys)))
    }
}

impl Server for Client {
    fn check_settings(&self) -> Result<()> {
        self.at(self.url.port, |machine| match machine.is_unsafe {
            true => Err(internal(format!("{} does not sync", self.url))),
            false => Ok(()),
        })
    }

    fn survey(&self) -> Result<Survey> {
        self.at(self.url.port, |Machine { instance, label, partitions, .. }| {
            let partitions = partitions.keys().copied().collect();
            Ok(Survey { instance: instance.clone(), label: label.clone(), partitions })
        })
    }

    fn prepare(&self, partitions: &[Partition], _: &[ServerUrl]) -> Result<()> {
        partitions.iter().try_for_each(|&partition| {
            self.step(self.url.port, |machine| {
                let new = || Arc::new(Memory::new(&[partition]));
                machine.partitions.entry(partition).or_insert_with(new);
            })
        })
    }

    fn replace_label(&self, old: Option<&str>, new: &str) -> Result<bool> {
        self.step(self.url.port, |machine| {
            (machine.label.as_deref() == old).then(|| machine.label = Some(new.into())).is_some()
        })
    }

    fn hand_over(
        &self,
        partition: Partition,
        to: &ServerUrl,
        _: &[ServerUrl],
        _: &mut dyn FnMut(u64),
    ) -> Result<()> {
        let sealed = self.step(self.url.port, |machine| {
            machine.sealed.extend(machine.partitions.remove_entry(&partition));
            machine.sealed.get(&partition).cloned()
        })?;
        self.step(to.port, |machine| machine.partitions.extend(sealed.map(|it| (partition, it))))?;
        self.step(self.url.port, |machine| drop(machine.sealed.remove(&partition)))
    }

    fn start_epoch(&self) -> Result<()> {
        self.step(self.url.port, |machine| machine.epochs += 1)
    }
}
