//! `sinter cluster status`.

use std::io::{self, Write};
use std::time::Duration;

use sinter_cluster::backend::Partition;
use sinter_cluster::servers::{Census, Contacts, Move};
use sinter_cluster::{Link, Node, NodeSummary};

use super::{Failure, Outcome};

pub fn show(contacts: &Contacts) -> Outcome {
    let census = Census::take(contacts)?;
    let (mut out, mut problems) = (io::stdout().lock(), Vec::new());
    let mut servers = vec![["SERVER", "HOLDS", "STATE", "COUNT", "PARTITIONS"].map(String::from)];
    for (member, seat) in census.members() {
        let health = census.health(member, seat).and_then(|()| member.require_repaired());
        let state = match health {
            _ if seat.survey.is_err() => "down",
            Err(_) => "refused",
            Ok(()) if member.is_draining => "draining",
            Ok(()) => "up",
        };
        problems.extend(health.err());
        let count = seat.survey.as_ref().map_or("?".into(), |it| it.partitions.len().to_string());
        let (address, role) = (member.address.clone(), member.role.to_string());
        servers.push([address, role, state.into(), count, runs(seat.partitions())]);
    }
    write_table(&mut out, &servers)?;
    if let Some(Move { partition, from, to }) = &census.manifest.moving {
        writeln!(out, "\nPartition {partition} is moving from {from} to {to}.")?;
        writeln!(out, "If no command is at work, sinter cluster rebalance goes on with it.")?;
    }
    match contacts.open_link().and_then(|link| node_rows(&link)) {
        Ok(nodes) if nodes.len() == 1 => writeln!(out, "\nNo node is running.")?,
        Ok(nodes) => writeln!(out).and_then(|()| write_table(&mut out, &nodes))?,
        Err(error) if problems.contains(&error) => {}
        Err(error) => problems.push(error),
    }
    let problems: Vec<_> = problems.iter().map(|error| error.message()).collect();
    if problems.is_empty() { Ok(()) } else { Err(Failure(problems.join("\nsinter: "))) }
}

fn node_rows(link: &Link) -> sinterdb::Result<Vec<[String; 4]>> {
    let mut rows = vec![["NODE", "ADDRESS", "CATALOG", "LAST SEEN"].map(String::from)];
    for NodeSummary { id, address, catalog_version, is_expelled, renewed } in Node::list(link)? {
        let silence = Duration::from_micros(link.time.wall().0.saturating_sub(renewed.0));
        let seen =
            if is_expelled { "expelled".into() } else { format!("{} s ago", silence.as_secs()) };
        rows.push([id.to_string(), address, catalog_version.to_string(), seen]);
    }
    Ok(rows)
}

fn write_table<const N: usize>(out: &mut impl Write, rows: &[[String; N]]) -> io::Result<()> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Such as `0-15,40`.
fn runs(partitions: &[Partition]) -> String {
    let mut sorted = partitions.to_vec();
    sorted.sort();
    let run = |run: &[Partition]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(Partition::to_string).collect(),
    };
    sorted.chunk_by(|left, right| right.0 - left.0 == 1).map(run).collect::<Vec<_>>().join(",")
}
