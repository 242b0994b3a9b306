//! The `sinter` command.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use sinterdb::{Config, Password, Server};

/// No flag gives the password, because every user of a machine can read its command lines.
const ROOT_PASSWORD: &str = "SINTER_ROOT_PASSWORD";
const ROOT_PASSWORD_HELP: &str =
    "At the first start, SINTER_ROOT_PASSWORD gives root a password and admits it from any host.";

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
#[command(after_help = ROOT_PASSWORD_HELP)]
struct ServeFlags {
    /// Where the databases are kept [default: ./sinter-data]
    #[arg(long, env = "SINTER_DATA", value_name = "DIRECTORY")]
    data: Option<PathBuf>,
    /// The address for MySQL clients; port 0 picks a free one [default: 127.0.0.1:3306]
    #[arg(long, env = "SINTER_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The budget for caches and write buffers [default: 1GiB]
    #[arg(long, env = "SINTER_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// A PEM file with the TLS certificate and its chain [default: self-signed, in --data]
    #[arg(long, env = "SINTER_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// A PEM file with the key of --tls-cert
    #[arg(long, env = "SINTER_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// A TOML file whose keys are these flags' names. Flags and variables override it
    #[arg(long, env = "SINTER_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ServeFlags {
    fn into_config(self) -> Result<Config, String> {
        let base = self.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        let root_password = env::var_os(ROOT_PASSWORD).unwrap_or_default().into_string();
        Ok(Config {
            data: self.data.unwrap_or(base.data),
            listen: self.listen.unwrap_or(base.listen),
            memory: self.memory.unwrap_or(base.memory),
            tls_cert: self.tls_cert.or(base.tls_cert),
            tls_key: self.tls_key.or(base.tls_key),
            root_password: Password(
                root_password.map_err(|_| format!("{ROOT_PASSWORD} is not UTF-8"))?,
            ),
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
        "Sinter is ready on {address}. Connect with: mysql -h {} -P {} -u root{}",
        address.ip(),
        address.port(),
        if config.root_password.0.is_empty() { "" } else { " -p" }
    );

    signals.forever().next();
    tracing::info!("stopping");
    Ok(server.stop()?)
}
