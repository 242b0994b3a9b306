//! Settings, passwords, TLS and replicas.

use sinter_cluster::backend::Kvrocks;
use sinter_cluster::errors::{NOT_ADOPTED, SERVER_UNAVAILABLE};
use tempfile::TempDir;

use super::super::process::{certificate, eventually, free_port};
use super::super::*;
use super::{ask, start, url_of};

fn client(url: &str) -> Kvrocks {
    Kvrocks::new(&url.parse().unwrap()).unwrap()
}

#[test]
#[ignore = "starts real servers"]
fn each_unsafe_setting_is_named() {
    let flags = "--cluster-enabled no --persist-cluster-nodes-enabled no \
        --rocksdb.write_options.sync no --rocksdb.write_options.disable_wal yes \
        --lua-strict-key-accessing no --use-rsid-psync no --migrate-type raw-key-value \
        --migrate-speed 4096";
    let flags: Vec<_> = flags.split_whitespace().collect();
    let process = start(&flags);
    let server = Kvrocks::new(&url_of(&process)).unwrap();
    let error = server.check_settings().unwrap_err();
    for flag in flags.iter().filter_map(|word| word.strip_prefix("--")) {
        assert!(error.message().contains(flag), "{flag} is missing from: {error}");
    }
    assert!(server.survey().unwrap_err().message().ends_with("It needs: cluster-enabled yes"));
}

#[test]
#[ignore = "starts real servers"]
fn a_password_is_needed_and_a_certificate_verified() {
    let directory = TempDir::new().unwrap();
    let [[own, key], [other, _]] = ["127.0.0.1", "elsewhere"]
        .map(|host| certificate(directory.path(), host).map(|path| path.display().to_string()));
    let ports = [free_port(), free_port()];
    let _processes = ports.map(|port| {
        let flags = format!(
            "--requirepass s3cret --tls-port {port} --tls-auth-clients no \
             --tls-cert-file {own} --tls-key-file {key} --tls-ca-cert-file {own}"
        );
        start(&flags.split_whitespace().collect::<Vec<_>>())
    });
    let texts = ports.map(|port| format!("kvrocks://:s3cret@127.0.0.1:{port}/test?tls-ca={own}"));
    let urls = texts.each_ref().map(|text| text.parse().unwrap());
    let servers = texts.each_ref().map(|text| client(text));
    servers[0].prepare(&[ONE], &urls).unwrap();
    servers[1].prepare(&[], &urls).unwrap();
    commit(&servers[0], batch(ONE, [put("a", "1")]));
    servers[0].hand_over(ONE, &urls[1], &urls, &mut |_| ()).unwrap();
    assert_eq!(value(&servers[1], ONE, "a").unwrap(), b"1");

    let authorities = format!("tls-ca={own}");
    for (right, wrong) in [
        (":s3cret@", ":s3cret2@"),
        (":s3cret@", ""),
        ("@127.0.0.1", "@localhost"),
        (&authorities, &format!("tls-ca={other}")),
        (&authorities, "tls=on"),
    ] {
        let error = client(&texts[1].replace(right, wrong)).survey().unwrap_err();
        assert_eq!(error.code(), SERVER_UNAVAILABLE, "{wrong}: {error}");
        assert!(!error.message().contains("s3cret"), "{error}");
    }
}

#[test]
#[ignore = "starts real servers"]
fn a_replica_is_read_and_once_promoted_awaits_a_new_epoch() {
    let (mut primary, replica) = (start(&[]), start(&[]));
    let [old, heir] = [&primary, &replica].map(|it| Kvrocks::new(&url_of(it)).unwrap());
    old.prepare(&[ONE], &[url_of(&primary)]).unwrap();
    assert!(old.replace_label(None, "label").unwrap());
    let (version, _) = commit(&old, batch(ONE, [put("a", "1")]));

    let (old_id, new_id) = (old.survey().unwrap().instance, "f".repeat(40));
    let nodes = format!(
        "{old_id} 127.0.0.1 {} master - 0-16383\n{new_id} 127.0.0.1 {} slave {old_id}",
        primary.port, replica.port
    );
    ask::<()>(&replica, &["CLUSTERX", "SETNODEID", &new_id]);
    for process in [&primary, &replica] {
        ask::<()>(process, &["CLUSTERX", "SETNODES", &nodes, "2"]);
    }
    let reader = Kvrocks::new(&ServerUrl { is_replica: true, ..url_of(&replica) }).unwrap();
    eventually(|| reader.get(&[address(ONE, "a")]).is_ok_and(|(found, _)| found[0].is_some()));
    assert!(heir.check_settings().unwrap_err().message().ends_with("it is a replica"));

    primary.kill();
    let nodes = format!("{new_id} 127.0.0.1 {} master - 0-16383", replica.port);
    ask::<()>(&replica, &["CLUSTERX", "SETNODES", &nodes, "3"]);
    let survey = heir.survey().unwrap();
    assert_eq!(
        (survey.instance, survey.label.unwrap(), survey.partitions),
        (new_id, "label".into(), vec![ONE])
    );
    assert_eq!(heir.get(&[address(ONE, "a")]).unwrap_err().code(), NOT_ADOPTED);
    assert!(
        matches!(verdict(&heir, Batch::new(ONE)), Verdict::Failed(it) if it.code() == NOT_ADOPTED)
    );
    assert_eq!(heir.status(&[ONE]).unwrap()[0].version, version);

    heir.start_epoch().unwrap();
    assert_eq!(value(&heir, ONE, "a").unwrap(), b"1");
    assert!(commit(&heir, Batch::new(ONE)).0.epoch() > version.epoch());
}
