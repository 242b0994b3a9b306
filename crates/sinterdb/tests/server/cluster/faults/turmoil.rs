//! Clients keep working through every kind of fault, and are never told what is not so.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rustix::process::Signal;
use sinter_cluster::backend::{Item, Scan};
use sinter_cluster::format::{Cell, keys};
use sinter_cluster::servers::{Census, Contacts};

use super::load::{Load, TABLES};
use super::*;

const CLIENTS: u64 = 6;
const WRITES_BETWEEN_FAULTS: u64 = 15;

struct Scene<'a> {
    nodes: [Server; 2],
    cluster: Arc<Cluster>,
    /// The last is a spare.
    servers: [StorageServer; 3],
    load: &'a Load,
}

/// Also when the test fails, for else its clients would never end.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "needs real servers"]
fn nothing_is_lost_or_doubled_while_nodes_and_servers_die_and_partitions_move() {
    let (load, servers) = (&Load::default(), [(); 3].map(|()| StorageServer::start()));
    let cluster = cluster_on(&servers[..2], 9);
    let nodes = [(); 2].map(|()| Server::start_on(&cluster));
    let mut scene = Scene { nodes, cluster, servers, load };
    Load::create_tables(&mut scene.nodes[0].connect());
    scene.announce_nodes();
    thread::scope(|scope| {
        let _stop = StopOnDrop(&load.is_stopped);
        for client in 0..CLIENTS {
            scope.spawn(move || load.run_client(client as usize % 2, client));
        }
        scene.await_progress(&[0, 1]);
        scene.kill_node(0);
        scene.kill_server(1);
        scene.add_spare_under_fire();
        scene.pause_node(1);
        scene.kill_server(0);
        scene.drain_first_under_fire();
        scene.kill_node(1);
    });
    assert!(load.audits.load(Ordering::Relaxed) > 0);

    let mut connection = scene.nodes[0].connect();
    TABLES.iter().for_each(|table| assert_sound(&mut connection, table));
    let count = |table| connection.row(&format!("SELECT COUNT(*) FROM {table}")).parse::<usize>();
    let rows = TABLES.map(count).into_iter().map(Result::unwrap).sum();
    scene.await_clean_storage(rows);
    scene.nodes.iter().for_each(|node| load.verify(&mut node.connect()));
}

impl Scene<'_> {
    fn announce_nodes(&self) {
        *self.load.nodes.lock().unwrap() = self.nodes.iter().map(Server::driver_options).collect();
    }

    #[track_caller]
    fn await_progress(&self, nodes: &[usize]) {
        let done = |node: usize| self.load.done[node].load(Ordering::Relaxed);
        let goals = [0, 1].map(|node| done(node) + WRITES_BETWEEN_FAULTS);
        eventually("writes go on", || nodes.iter().all(|&node| done(node) >= goals[node]));
    }

    fn kill_node(&mut self, node: usize) {
        self.nodes[node].stop(Signal::KILL);
        self.await_progress(&[1 - node]);
        self.nodes[node].restart();
        self.announce_nodes();
        self.await_progress(&[0, 1]);
    }

    /// For so long that the other expels it.
    fn pause_node(&self, node: usize) {
        let address = self.nodes[node].address.to_string();
        let is_listed = || succeed(&mut self.cluster.command("status")).contains(&address);
        assert!(is_listed());
        self.nodes[node].signal(Signal::STOP);
        self.await_progress(&[1 - node]);
        eventually("the paused node is expelled", || !is_listed());
        self.nodes[node].signal(Signal::CONT);
        self.await_progress(&[0, 1]);
    }

    fn kill_server(&mut self, server: usize) {
        self.servers[server].kill();
        self.servers[server].restart();
        self.await_progress(&[0, 1]);
    }

    /// The command is killed in the middle of its moves.
    fn add_spare_under_fire(&mut self) {
        let mut add = self.command("add", 2);
        let mut first = add.stdout(Stdio::null()).spawn().unwrap();
        eventually("a move begins", || self.is_moving() || first.try_wait().unwrap().is_some());
        first.kill().unwrap();
        first.wait().unwrap();
        self.finish(add, [3, 3, 3]);
    }

    /// The server that is drained is killed in the middle of its moves.
    fn drain_first_under_fire(&mut self) {
        let mut drain = self.command("drain", 0);
        let mut first = drain.stdout(Stdio::null()).spawn().unwrap();
        eventually("a move begins", || self.is_moving() || first.try_wait().unwrap().is_some());
        self.servers[0].kill();
        first.wait().unwrap();
        self.servers[0].restart();
        self.finish(drain, [4, 5]);
        self.servers[0].kill();
        self.await_progress(&[0, 1]);
    }

    fn command(&self, action: &str, server: usize) -> Command {
        let mut command = self.cluster.command(action);
        command.arg("--").arg(self.servers[server].url(NAME));
        command
    }

    /// A server may take a moment to be ready, or to see that the command before is gone.
    fn finish<const N: usize>(&self, mut command: Command, counts: [usize; N]) {
        eventually("the command succeeds", || command.status().unwrap().success());
        let census = Census::take_sound(&self.contacts()).unwrap();
        let mut held: Vec<_> = census.seats.iter().map(|seat| seat.partitions().len()).collect();
        held.sort();
        assert_eq!(held, counts);
        self.await_progress(&[0, 1]);
    }

    fn contacts(&self) -> Contacts {
        Contacts::new(&self.cluster.urls.iter().map(|url| url.parse().unwrap()).collect::<Vec<_>>())
    }

    fn is_moving(&self) -> bool {
        Census::take(&self.contacts()).unwrap().manifest.moving.is_some()
    }

    /// Until there is one cell and one hint for each row, and no intent, outcome or past version.
    fn await_clean_storage(&self, rows: usize) {
        let link = self.contacts().open_link().unwrap();
        let items = |keys| {
            let (partitions, mut items, mut rest) = (&link.layout.partitions(), vec![], Some(keys));
            while let Some(keys) = rest {
                let scan = Scan { partitions, keys, reverse: false, limit: 1000 };
                let page = link.scan(&[scan]).unwrap().remove(0);
                items.extend(page.items);
                rest = page.rest;
            }
            items
        };
        let has_intent = |cell: &&Item| Cell::read(Some(&cell.stored)).unwrap().intent.is_some();
        let mut last = None;
        eventually("the garbage drains", || {
            let (hints, cells): (Vec<_>, Vec<_>) = items(vec![1]..vec![u8::MAX; 2])
                .into_iter()
                .partition(|it| it.stored.value.is_empty());
            let [outcomes, past] =
                [keys::OUTCOME, keys::PAST].map(|prefix| items(keys::starting_with(prefix)).len());
            let found =
                [cells.len(), hints.len(), cells.iter().filter(has_intent).count(), outcomes, past];
            if last.replace(found) != Some(found) {
                eprintln!("{rows} rows; cells, hints, intents, outcomes, past versions: {found:?}");
            }
            found == [rows, rows, 0, 0, 0]
        });
    }
}
