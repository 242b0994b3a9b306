//! The command line, and which command it runs.

mod backup;
mod client;
mod cluster;
mod demo;
mod import;
pub mod output;
mod serve;
mod shared;
mod status;

use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use sinterdb::LogFormat;

use self::backup::{BackupFlags, RestoreFlags};
use self::cluster::ClusterCommand;
use self::demo::DemoFlags;
use self::import::ImportFlags;
use self::output::{Outcome, start_log};
use self::serve::ServeFlags;

#[derive(Parser)]
#[command(name = "sinter", version, about, args_conflicts_with_subcommands = true)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: ServeFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server (the default)
    Serve(ServeFlags),
    /// Make, inspect and change a cluster of storage servers
    #[command(subcommand)]
    Cluster(ClusterCommand),
    /// Load Parquet, ORC, CSV, JSON Lines or Hive files into a table of a running server
    Import(ImportFlags),
    /// Back a running server up. Each backup in a directory builds on the one before
    Backup(BackupFlags),
    /// Restore a backup, or a time between two, into a new data directory or an empty cluster
    Restore(RestoreFlags),
    /// Run a scratch server with sample orders under light load, to try things on
    Demo(DemoFlags),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

impl CommandLine {
    pub fn run(self) -> Outcome {
        let command = self.command.unwrap_or(Command::Serve(self.serve));
        if !matches!(command, Command::Serve(_)) {
            start_log(LogFormat::Text);
        }
        match command {
            Command::Serve(flags) => flags.run(),
            Command::Cluster(command) => command.run(),
            Command::Import(flags) => flags.run(),
            Command::Backup(flags) => flags.run(),
            Command::Restore(flags) => flags.run(),
            Command::Demo(flags) => flags.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "sinter", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}
