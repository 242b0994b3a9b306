//! `sinter cluster status`.

use std::io::{self, Write};

use sinter_cluster::backend::Partition;
use sinter_cluster::servers::{Census, Contacts, Move, ServerStatus};
use sinter_cluster::{Link, Node};

use super::output::{Failure, Outcome};

pub fn show(contacts: &Contacts) -> Outcome {
    let census = Census::take(contacts)?;
    let (mut out, mut problems) = (io::stdout().lock(), Vec::new());
    let mut servers = vec![["SERVER", "HOLDS", "STATE", "COUNT", "PARTITIONS"].map(String::from)];
    for ServerStatus { address, role, state, partitions, problem } in census.status() {
        problems.extend(problem);
        let count = partitions.as_ref().map_or("?".into(), |it| it.len().to_string());
        let runs = runs(&partitions.unwrap_or_default());
        servers.push([address, role.to_string(), state.into(), count, runs]);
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
    for node in Node::list(link)? {
        let silence = node.silence(link).as_secs();
        let seen = if node.is_expelled { "expelled".into() } else { format!("{silence} s ago") };
        rows.push([node.id.to_string(), node.address, node.catalog_version.to_string(), seen]);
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
fn runs(sorted: &[Partition]) -> String {
    let run = |run: &[Partition]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(Partition::to_string).collect(),
    };
    sorted.chunk_by(|left, right| right.0 - left.0 == 1).map(run).collect::<Vec<_>>().join(",")
}
