//! Moves that are cut short, and servers that join.

use sinter_cluster::backend::Kvrocks;
use sinter_cluster::errors::MOVED;

use super::super::process::{Process, eventually};
use super::super::relay::{Fault, Relay};
use super::super::servers::{change, owners};
use super::super::*;
use super::{Pair, ask, hash_of, start, url_of};

/// Also for the server to notice that a mover is gone.
fn wait_for_migration(source: &Process) {
    let says = |words, text| ask::<String>(source, words).contains(text);
    eventually(|| {
        !says(&["CLIENT", "LIST"], "sinter-move")
            && !says(&["CLUSTER", "INFO"], "migrating_state: start")
    });
}

#[test]
#[ignore = "starts real servers"]
fn a_move_survives_a_crash_of_the_mover_at_any_step() {
    let pair = Pair::start();
    let (servers, urls) = (pair.prepared(), pair.urls());
    let (mut from, mut stages) = (0, String::new());
    let relays = urls.each_ref().map(Relay::to);
    for side in [0, 1] {
        for passing in 0.. {
            let to = 1 - from;
            let mut expected = change(&*servers[from], 2 * passing);
            relays[[from, to][side]].fail_after(passing, Fault::LoseRequest);
            let [source, target] = [from, to].map(|it| relays[it].url(&urls[it]));
            let mover = Kvrocks::new(&source).unwrap();
            let is_done = mover.hand_over(ONE, &target, &[], &mut |_| ()).is_ok();
            relays.iter().for_each(Relay::heal);
            wait_for_migration(&pair.0[from]);

            match owners(&servers, &expected)[..] {
                [] => stages.push('-'),
                [owner] => {
                    stages.push(if owner == from { 's' } else { 't' });
                    expected = change(&*servers[owner], 2 * passing + 1);
                }
                _ => panic!("two owners after {passing} requests"),
            }
            servers[from].hand_over(ONE, &urls[to], &urls, &mut |_| ()).unwrap();
            assert_eq!(owners(&servers, &expected), [to], "after {passing} requests");
            from = to;
            if is_done {
                break;
            }
        }
    }
    assert!(['s', '-', 't'].iter().all(|&stage| stages.contains(stage)), "{stages}");
}

/// Left alone, Kvrocks has two writable copies of the slot after the first of these.
#[test]
#[ignore = "starts real servers"]
fn a_restart_right_after_the_migration_leaves_one_owner() {
    for restarted in [0, 1] {
        let mut pair = Pair::start();
        let (servers, urls) = (pair.prepared(), pair.urls());
        commit(&*servers[0], batch(ONE, [put("3", "to be deleted")]));
        let mut expected = contents(&*servers[0], ONE);
        let slot: u16 = ask(&pair.0[0], &["CLUSTER", "KEYSLOT", &hash_of(&pair.0[0], ONE)]);
        let target = servers[1].survey().unwrap().instance;
        ask::<()>(&pair.0[0], &["CLUSTERX", "MIGRATE", &slot.to_string(), &target]);
        wait_for_migration(&pair.0[0]);
        assert_eq!(owners(&servers, &expected), [0; 0]);

        pair.0[restarted].restart(&[]);
        if restarted == 0 {
            assert_eq!(owners(&servers, &expected), [0]);
            expected = change(&*servers[0], 0);
        }
        assert!(matches!(verdict(&*servers[1], Batch::new(ONE)), Verdict::Failed(_)));
        servers[0].hand_over(ONE, &urls[1], &urls, &mut |_| ()).unwrap();
        assert_eq!(owners(&servers, &expected), [1]);
    }
}

#[test]
#[ignore = "starts real servers"]
fn a_move_is_refused_while_another_runs_and_to_where_it_is() {
    let pair = Pair::start();
    let ([source, target], urls) = (pair.prepared(), pair.urls());
    let hand_over =
        |partition, to: usize| source.hand_over(partition, &urls[to], &urls, &mut |_| ());
    assert!(hand_over(ONE, 0).unwrap_err().message().ends_with("two servers of one cluster"));
    assert_eq!(hand_over(MISSING, 1).unwrap_err().code(), MOVED);
    let mut refusals = Vec::new();
    source.hand_over(ONE, &urls[1], &urls, &mut |_| refusals.push(hand_over(ONE, 1))).unwrap();
    assert!(
        refusals.pop().unwrap().unwrap_err().message().ends_with("another move of it is running")
    );
    assert_eq!(target.survey().unwrap().partitions, [ONE]);
}

#[test]
#[ignore = "starts real servers"]
fn a_new_server_joins_and_another_cluster_stays_where_it_is() {
    let (pair, third) = (Pair::start(), start(&[]));
    let [first, _] = pair.prepared();
    let others = pair.urls().map(|url| ServerUrl { name: "other".into(), ..url });
    let neighbour = Kvrocks::new(&others[0]).unwrap();
    neighbour.prepare(&PARTITIONS, &others).unwrap();
    let (theirs, ours) = (change(&neighbour, 1), change(&*first, 2));

    let all = [&pair.urls()[..], &[url_of(&third)]].concat();
    let newcomer = pair.connect(&url_of(&third));
    let instance = newcomer.survey().unwrap().instance;
    newcomer.prepare(&[], &all).unwrap();
    assert!(newcomer.replace_label(None, "label").unwrap());
    first.hand_over(ONE, &url_of(&third), &all, &mut |_| ()).unwrap();
    assert_eq!(contents(&*newcomer, ONE), ours);
    assert_eq!(newcomer.survey().unwrap().instance, instance);
    assert_eq!(contents(&neighbour, ONE), theirs);

    neighbour.erase().unwrap();
    assert_eq!(neighbour.survey().unwrap().partitions, []);
    assert_eq!(first.survey().unwrap().partitions.len(), PARTITIONS.len() - 1);

    let stranger = start(&[]);
    pair.connect(&url_of(&stranger)).prepare(&[], &[url_of(&stranger)]).unwrap();
    let error = pair.connect(&url_of(&stranger)).prepare(&[], &all).unwrap_err();
    assert!(error.message().ends_with("are nodes of different Kvrocks clusters"), "{error}");
}
