//! The `sinter` command.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use sinterdb::{Config, Server};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "sinter", version, about, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: ServeFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server (the default)
    Serve(ServeFlags),
}

#[derive(Args)]
struct ServeFlags {
    /// Where the databases are kept [default: ./sinter-data]
    #[arg(long, env = "SINTER_DATA", value_name = "DIRECTORY")]
    data: Option<PathBuf>,
    /// A loopback address for MySQL clients; port 0 picks a free one [default: 127.0.0.1:3306]
    #[arg(long, env = "SINTER_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The budget for caches and write buffers [default: 1GiB]
    #[arg(long, env = "SINTER_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// A TOML file whose keys are these flags' names. Flags and variables override it
    #[arg(long, env = "SINTER_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ServeFlags {
    fn into_config(self) -> Result<Config, String> {
        let base = self.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        Ok(Config {
            data: self.data.unwrap_or(base.data),
            listen: self.listen.unwrap_or(base.listen),
            memory: self.memory.unwrap_or(base.memory),
        })
    }
}

fn read_config(path: &Path) -> Result<Config, String> {
    let name = path.display();
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("{name}:{line}: {}", error.message())
    })
}

fn main() -> ExitCode {
    let command_line = CommandLine::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).init();
    let outcome = match command_line.command.unwrap_or(Command::Serve(command_line.serve)) {
        Command::Serve(flags) => serve(flags),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sinter: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(flags: ServeFlags) -> Result<(), Box<dyn Error>> {
    let config = flags.into_config()?;
    // Connections and the store's files soon pass the customary soft limit of 1,024.
    rlimit::increase_nofile_limit(u64::MAX)?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let server = Server::start(&config)?;

    let address = server.address();
    // A server whose output nobody reads still serves.
    let _ = writeln!(
        io::stdout(),
        "Sinter is ready on {address}. Connect with: mysql -h {} -P {} -u root",
        address.ip(),
        address.port()
    );

    signals.forever().next();
    tracing::info!("stopping");
    Ok(server.stop()?)
}
