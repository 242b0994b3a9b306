//! `sinter cluster ...`. These commands speak to the storage servers, and need no running node.

use clap::{Args, Subcommand};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use sinter_cluster::servers::{Cluster, Contacts, Move, Progress, Role};

use super::output::{Outcome, say};
use super::shared::{SharedFlags, parse_urls};
use super::status;

#[derive(Subcommand)]
pub enum ClusterCommand {
    /// Make a cluster of empty servers. If it is cut short, run it again
    Init {
        /// How many parts the rows are spread over. It cannot be changed later [default: 64]
        #[arg(long, env = "SINTER_PARTITIONS", value_name = "COUNT")]
        partitions: Option<u16>,
        #[command(flatten)]
        shared: SharedFlags,
    },
    /// Show the servers, their partitions and the nodes. Fails if anything is wrong
    Status(SharedFlags),
    /// Add empty servers, and move their share of the partitions to them
    Add {
        #[command(flatten)]
        servers: Servers,
        /// They are to hold global indexes, like those of --index-store
        #[arg(long)]
        indexes: bool,
    },
    /// Move all partitions off servers, and take them out of the cluster
    Drain(Servers),
    /// Even out the partitions, and finish an add or a drain that was cut short
    Rebalance(SharedFlags),
    /// Use replicas that were promoted in place of their primaries, and repair what they lack
    Promote(Servers),
}

#[derive(Args)]
pub struct Servers {
    /// Without a user and password, those of the first --store are used
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
    #[command(flatten)]
    shared: SharedFlags,
}

impl ClusterCommand {
    pub fn run(self) -> Outcome {
        match self {
            Self::Init { partitions, shared } => init(shared, partitions),
            Self::Status(shared) => status::show(&contacts(shared)?),
            Self::Add { servers, indexes } => {
                add(servers, if indexes { Role::Indexes } else { Role::Rows })
            }
            Self::Drain(servers) => drain(servers),
            Self::Rebalance(shared) => rebalance(&mut Cluster::open(&contacts(shared)?)?),
            Self::Promote(servers) => promote(servers),
        }
    }
}

fn contacts(shared: SharedFlags) -> Outcome<Contacts> {
    Ok(Contacts::new(&shared.into_config()?.servers()))
}

fn init(shared: SharedFlags, partitions: Option<u16>) -> Outcome {
    let config = shared.into_config()?;
    let (contacts, partitions) =
        (Contacts::new(&config.servers()), partitions.unwrap_or(config.partitions));
    say(match Cluster::init(&contacts, config.index_store.len(), partitions)? {
        true => "The cluster is ready. Start nodes with sinter serve and the same --store.",
        false => "This cluster was made before, and is unchanged.",
    })
}

fn add(Servers { urls, shared }: Servers, role: Role) -> Outcome {
    let urls = parse_urls(&urls)?;
    let contacts = contacts(shared)?.expecting(&urls);
    let mut cluster = Cluster::open(&contacts)?;
    for url in &urls {
        cluster.add(url, role)?;
        say(&format!("Added {url}."))?;
    }
    match urls.iter().find(|url| !contacts.has_usual_login(url)) {
        None => rebalance(&mut cluster),
        Some(url) => say(&format!(
            "{url} has a login of its own, which running nodes do not know. Restart them with its \
             URL in --store, and then run sinter cluster rebalance."
        )),
    }
}

fn drain(Servers { urls, shared }: Servers) -> Outcome {
    let urls = parse_urls(&urls)?;
    let mut cluster = Cluster::open(&contacts(shared)?.knowing(&urls))?;
    cluster.drain(&urls)?;
    rebalance(&mut cluster)?;
    urls.iter().try_for_each(|url| say(&format!("{url} has left the cluster, and can be stopped.")))
}

fn rebalance(cluster: &mut Cluster) -> Outcome {
    let style = ProgressStyle::with_template("{bar:20} {pos}/{len}, {eta} left  {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let moves = cluster.rebalance(&mut |progress: Progress<'_>| {
        let (Move { partition, to, .. }, keys) = (progress.current, progress.keys_copied);
        bar.set_length(progress.moves_in_all as u64);
        bar.set_position(progress.moves_done as u64);
        bar.set_message(format!("{} keys of partition {partition} to {to}", HumanCount(keys)));
    })?;
    drop(bar);
    say(&format!("The partitions are even. Moved: {moves}."))
}

fn promote(Servers { urls, shared }: Servers) -> Outcome {
    let urls = parse_urls(&urls)?;
    let mut cluster = Cluster::open_after_failure(&contacts(shared)?.expecting(&urls))?;
    for url in &urls {
        let former = cluster.promote(url)?;
        say(&format!("{url} takes the place of {former}, in a new epoch."))?;
    }
    say("Repairing. This reads every table.")?;
    let mut printed = Ok(());
    sinterdb::repair(&cluster, &mut |finding| printed = say(&finding).and(printed.clone()))?;
    // What nobody could read must be found again.
    printed?;
    cluster.end_repair()?;
    say("The repair has ended, and the nodes will use every server within a second.")
}
