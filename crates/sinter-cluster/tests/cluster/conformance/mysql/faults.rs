//! What connections cost, and what comes of losing them.

use ::mysql::prelude::Queryable;
use sinter_cluster::backend::{Check, MySql};
use sinter_cluster::errors::{MOVED, SERVER_UNAVAILABLE};

use super::super::relay::{Fault, Relay};
use super::super::servers::{change, owners};
use super::super::*;
use super::Databases;

/// A client of the first server through a relay, and one that has a direct connection.
fn relayed(rig: &Databases) -> (Relay, MySql, Box<dyn Server>) {
    let [direct, _] = rig.prepared();
    let relay = Relay::to(&rig.0[0]);
    let client = MySql::new(&relay.url(&rig.0[0]));
    (relay, client, direct)
}

pub fn a_read_is_one_request_and_a_write_two(rig: &Databases) {
    let (relay, client, _) = relayed(rig);
    get(&client, ONE, "a");
    let checks =
        vec![Check::Unchanged("a".into(), None), Check::NoneNewer(range("a", "z"), Version(0))];
    let batches =
        PARTITIONS.map(|it| Batch { checks: checks.clone(), ..batch(it, [put([it.0 as u8], "")]) });
    assert_eq!(relay.count_requests(|| drop(client.write(&batches))), 2);
    assert_eq!(relay.count_requests(|| assert!(get(&client, ONE, [1]).is_some())), 1);
    let addresses = PARTITIONS.map(|it| address(it, [it.0 as u8]));
    assert_eq!(relay.count_requests(|| drop(client.get(&addresses).unwrap())), 1);
    let scan = Scan { partitions: &PARTITIONS, keys: everything(), reverse: true, limit: 2 };
    assert_eq!(relay.count_requests(|| drop(client.scan(&[scan.clone(), scan]).unwrap())), 1);
}

pub fn a_stale_connection_fails_nothing(rig: &Databases) {
    let (relay, client, _) = relayed(rig);
    client.status(&[ONE]).unwrap();
    relay.heal();
    commit(&client, batch(ONE, [put("a", "1")]));
    relay.heal();
    assert_eq!(value(&client, ONE, "a").unwrap(), b"1");

    let mut administrator = rig.administrator();
    let own = "SELECT id FROM information_schema.processlist WHERE db = ?";
    for id in administrator.exec::<u64, _, _>(own, (&rig.0[0].name,)).unwrap() {
        // One that was broken above may have ended by now.
        let _ = administrator.query_drop(format!("KILL {id}"));
    }
    commit(&client, batch(ONE, [put("a", "2")]));
}

pub fn only_an_unanswered_commit_is_unknown(rig: &Databases) {
    let (relay, client, direct) = relayed(rig);
    let mut endings = String::new();
    for fault in [Fault::LoseRequest, Fault::LoseReply] {
        // The lock, the large value and the commit.
        for passing in 0..4 {
            relay.heal();
            commit(&client, batch(ONE, [put("large", [0; 300_000]), delete("small")]));
            let checks = vec![Check::Unchanged("small".into(), None)];
            let writes = [put("large", [1; 300_000]), put("small", "")];
            let taking = Batch { checks, ..batch(ONE, writes) };
            relay.fail_after(passing, fault);
            let (verdicts, _) = client.write(&[taking.clone(), taking]);
            // This waits for a transaction that is still under way.
            commit(&*direct, Batch::new(ONE));
            let has_landed = get(&*direct, ONE, "small").is_some();
            assert_eq!(value(&*direct, ONE, "large").unwrap()[0] == 1, has_landed);
            endings.push(match (&verdicts[..], has_landed) {
                ([Verdict::Failed(_), Verdict::Failed(_)], false) => 'x',
                ([Verdict::Unknown(_), Verdict::Failed(_)], _) => '?',
                ([Verdict::Committed { .. }, Verdict::Conflict(0)], true) => '+',
                other => panic!("{fault:?} after {passing}: {other:?}"),
            });
        }
    }
    assert_eq!(endings, "xx?+xx?+");
}

pub fn a_statement_that_is_refused_leaves_no_half_batch(rig: &Databases) {
    let [server, _] = rig.prepared();
    let table = format!("{}.sinter_partitions", rig.0[0].name);
    rig.administrator().query_drop(format!("ALTER TABLE {table} ADD CHECK (fence <> 13)")).unwrap();
    let mut unlucky = batch(ONE, [put("a", "")]);
    unlucky.raise.fence = 13;
    assert!(matches!(verdict(&*server, unlucky), Verdict::Failed(_)));
    commit(&*server, batch(ONE, [put("b", "")]));
    assert_eq!(keys_of(&contents(&*server, ONE)), [b"b"]);
}

pub fn a_silent_client_loses_its_locks_and_names_the_server(rig: &Databases) {
    let (relay, client, direct) = relayed(rig);
    client.status(&[ONE]).unwrap();
    relay.fail_after(1, Fault::Hang);
    let Verdict::Unknown(error) = verdict(&client, batch(ONE, [put("a", "")])) else {
        panic!("a commit without an answer must be unknown");
    };
    assert_eq!(error.code(), SERVER_UNAVAILABLE);
    let address = relay.url(&rig.0[0]);
    assert_eq!(
        error.message(),
        format!("Storage server {address} is unavailable: it did not answer in time")
    );
    commit(&*direct, batch(ONE, [put("b", "")]));
    relay.heal();
    assert_eq!(keys_of(&contents(&client, ONE)), [b"b"]);
}

pub fn a_value_beyond_the_largest_packet_fails_alone(rig: &Databases) {
    let [server, _] = rig.prepared();
    let limit = rig.administrator().query_first("SELECT @@max_allowed_packet").unwrap().unwrap();
    let (verdicts, _) =
        server.write(&[batch(ONE, [put("a", "")]), batch(ONE, [put("b", vec![0; limit])])]);
    let [Verdict::Committed { .. }, Verdict::Failed(error)] = &verdicts[..] else {
        panic!("{verdicts:?}");
    };
    assert!(error.message().contains(&format!("max_allowed_packet = {limit}")), "{error}");
    let largest = vec![7; limit - 1025];
    commit(&*server, batch(ONE, [put("c", &largest)]));
    assert!(value(&*server, ONE, "c").unwrap() == largest);
    assert!(contents(&*server, ONE)[1].stored.value == largest);
}

/// A mover dies at each of its requests in turn. The owner, if there is one, is then written to. If
/// that is the target, it even passes the partition on before the first move is resumed.
pub fn a_move_survives_a_crash_at_any_step(rig: &Databases) {
    let servers = rig.three_prepared();
    let relay = Relay::to(&rig.0[0]);
    let (mut from, mut stages) = (0, String::new());
    for passing in 0.. {
        let (to, third) = ((from + 1) % 3, (from + 2) % 3);
        let mut expected = change(&*servers[from], 2 * passing);
        relay.fail_after(passing, Fault::LoseRequest);
        let mut write_once = Some(|| expected = change(&*servers[from], 2 * passing + 5));
        let mut progress = |_| write_once.take().into_iter().for_each(|mut write| write());
        let mover = MySql::new(&relay.url(&rig.0[from]));
        let is_done = mover.hand_over(ONE, &relay.url(&rig.0[to]), &[], &mut progress).is_ok();
        relay.heal();

        let mut last = to;
        match owners(&servers, &expected)[..] {
            [] => stages.push('-'),
            [owner] => {
                stages.push(if owner == from { 's' } else { 't' });
                expected = change(&*servers[owner], 2 * passing + 1);
                if owner == to {
                    servers[to].hand_over(ONE, &rig.0[third], &[], &mut |_| ()).unwrap();
                    last = third;
                }
            }
            _ => panic!("two owners after {passing} requests"),
        }
        servers[from].hand_over(ONE, &rig.0[to], &[], &mut |_| ()).unwrap();
        assert_eq!(owners(&servers, &expected), [last], "after {passing} requests");
        assert_eq!(rig.count_rows(from), 0);
        from = last;
        if is_done {
            break;
        }
    }
    let mut stages: Vec<_> = stages.chars().collect();
    stages.dedup();
    assert_eq!(stages, ['s', '-', 't']);
}

pub fn a_mover_that_was_given_up_for_dead_does_no_harm(rig: &Databases) {
    let servers = rig.three_prepared();
    let move_to = |to: usize| servers[0].hand_over(ONE, &rig.0[to], &[], &mut |_| ());
    servers::fill(&*servers[0], 2);
    let mut expected = None;
    let overtaken = servers[0].hand_over(ONE, &rig.0[1], &[], &mut |_| {
        assert!(move_to(2).unwrap_err().message().ends_with("it is being moved already"));
        let lock = format!("sinter {} {ONE}", crc32fast::hash(rig.0[0].name.as_bytes()));
        let mut administrator = rig.administrator();
        let holder: u64 =
            administrator.exec_first("SELECT IS_USED_LOCK(?)", (lock,)).unwrap().unwrap();
        administrator.query_drop(format!("KILL {holder}")).unwrap();
        move_to(2).unwrap();
        expected = Some(change(&*servers[2], 0));
        // The first mover now finds nothing more to copy, and must not take that for the end.
    });
    assert!(overtaken.unwrap_err().message().ends_with("another move has taken its place"));
    assert_eq!(owners(&servers, &expected.unwrap()), [2]);

    // What it left at its target does not come back to life there.
    servers[2].delete_range(&[ONE], &range("0", "1")).unwrap();
    let expected = contents(&*servers[2], ONE);
    servers[2].hand_over(ONE, &rig.0[1], &[], &mut |_| ()).unwrap();
    assert_eq!(owners(&servers, &expected), [1]);
}

pub fn a_range_deleted_during_a_move_stays_deleted(rig: &Databases) {
    let [source, target] = rig.prepared();
    servers::fill(&*source, 2);
    let mut delete_once = Some(|| source.delete_range(&[ONE], &range("\0", "z")).unwrap());
    let mut progress = |_| delete_once.take().into_iter().for_each(|delete| delete());
    source.hand_over(ONE, &rig.0[1], &[], &mut progress).unwrap();
    assert!(keys_of(&contents(&*target, ONE)) == [&[][..], &[u8::MAX; 3070]]);
}

pub fn a_partition_cannot_move_to_its_own_server(rig: &Databases) {
    let [server, _] = rig.prepared();
    commit(&*server, batch(ONE, [put("a", "")]));
    let error = server.hand_over(ONE, &rig.0[0], &[], &mut |_| ()).unwrap_err();
    assert!(error.message().ends_with("the target serves it already"), "{error}");
    assert_eq!(server.hand_over(MISSING, &rig.0[1], &[], &mut |_| ()).unwrap_err().code(), MOVED);
    assert_eq!(contents(&*server, ONE).len(), 1);
}

/// The target is left as a promoted replica would be that has missed the end of the move.
pub fn a_move_is_not_done_if_its_target_has_gone_back(rig: &Databases) {
    let [source, _] = rig.prepared();
    let hand_over = || source.hand_over(ONE, &rig.0[1], &[], &mut |_| ());
    hand_over().unwrap();
    let table = format!("{}.sinter_partitions", rig.0[1].name);
    rig.administrator().query_drop(format!("UPDATE {table} SET stage = 1, version = 0")).unwrap();
    let error = hand_over().unwrap_err();
    assert!(error.message().ends_with("the target has lost it"), "{error}");
}
