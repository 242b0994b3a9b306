//! The command line, and how its flags, variables and file become a [`Config`].

mod backup;
mod client;
pub mod cluster;
mod demo;
mod import;
pub mod serve;
mod status;

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::{Args, CommandFactory, Parser, Subcommand};
use sinterdb::{Config, LogFormat, ServerUrl};

use self::backup::{BackupFlags, RestoreFlags};
use self::cluster::ClusterCommand;
use self::demo::DemoFlags;
use self::import::ImportFlags;
use self::serve::ServeFlags;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command failed, in one line.
#[derive(Clone)]
pub struct Failure(pub String);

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

// URLs stay text until clap is done with them, because its errors quote what they refuse.
#[derive(Args)]
pub struct SharedFlags {
    /// A cluster's storage servers: mysql://USER:PASSWORD@HOST:PORT/NAME or kvrocks://HOST:PORT
    #[arg(long, env = "SINTER_STORE", value_name = "URL")]
    #[arg(num_args = 1.., value_delimiter = ',', hide_env_values = true)]
    store: Vec<String>,
    /// Storage servers that hold only global indexes
    #[arg(long, env = "SINTER_INDEX_STORE", value_name = "URL")]
    #[arg(num_args = 1.., value_delimiter = ',', hide_env_values = true)]
    index_store: Vec<String>,
    /// A TOML file whose keys are these flags' names. Flags and variables override it
    #[arg(long, env = "SINTER_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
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

impl SharedFlags {
    fn into_config(self) -> Outcome<Config> {
        let base = self.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        Ok(Config {
            store: parsed_or(&self.store, base.store)?,
            index_store: parsed_or(&self.index_store, base.index_store)?,
            ..base
        })
    }
}

fn start_log(format: LogFormat) {
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

fn say(line: &str) -> Outcome {
    Ok(writeln!(io::stdout(), "{line}")?)
}

fn parsed_or<T: FromStr<Err = sinterdb::Error>>(
    texts: &[String],
    configured: Vec<T>,
) -> Outcome<Vec<T>> {
    if texts.is_empty() { Ok(configured) } else { parse_urls(texts) }
}

fn parse_urls<T: FromStr<Err = sinterdb::Error>>(texts: &[String]) -> Outcome<Vec<T>> {
    texts.iter().map(|text| Ok(text.trim().parse()?)).collect()
}

fn read_config(path: &Path) -> Outcome<Config> {
    let name = path.display();
    let text = fs::read_to_string(path);
    let text = text.map_err(|error| Failure(format!("cannot read {name}: {error}")))?;
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Failure(format!("{name}:{line}: {}", error.message()))
    })
}

impl<E: Error + 'static> From<E> for Failure {
    /// An SQL error's number means nothing on a command line.
    fn from(error: E) -> Self {
        let sql = (&error as &dyn Error).downcast_ref::<sinterdb::Error>();
        Self(sql.map_or_else(|| error.to_string(), |error| error.message().to_owned()))
    }
}

/// A message may quote a URL that was given in the wrong place. A server's address stays whole.
pub fn without_passwords(message: &str) -> String {
    let is_address =
        |word: &str| word.parse::<ServerUrl>().is_ok_and(|url| url.to_string() == word);
    let clean = |line: &str| {
        line.split(' ').find(|word| word.contains("://") && !is_address(word))?;
        let (before, rest) = line.split_once("://")?;
        let (_, after) = rest.rsplit_once('@')?;
        Some(format!("{before}://...@{after}"))
    };
    message.split_inclusive('\n').map(|line| clean(line).unwrap_or_else(|| line.into())).collect()
}
