//! `sinter serve`.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use sinterdb::{Config, LogFormat, Password, Server};

use super::output::{Failure, Outcome, start_log};
use super::shared::{SharedFlags, parsed_or};

/// No flag gives the password, because every user of a machine can read its command lines.
const ROOT_PASSWORD: &str = "SINTER_ROOT_PASSWORD";
const ROOT_PASSWORD_HELP: &str =
    "At the first start, SINTER_ROOT_PASSWORD gives root a password and admits it from any host.";

#[derive(Args)]
#[command(after_help = ROOT_PASSWORD_HELP)]
pub struct ServeFlags {
    /// Where the databases are kept; with --store, only what can be made again [default: ./sinter-data]
    #[arg(long, env = "SINTER_DATA", value_name = "DIRECTORY")]
    data: Option<PathBuf>,
    /// The address for MySQL clients; port 0 picks a free one [default: 127.0.0.1:3306]
    #[arg(long, env = "SINTER_LISTEN", value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The address for the console, metrics and health checks, or "off" [default: 127.0.0.1:3380]
    #[arg(long, env = "SINTER_HTTP", value_name = "HOST:PORT")]
    http: Option<String>,
    /// Further names by which browsers reach the console
    #[arg(long, env = "SINTER_HTTP_HOST", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    http_host: Option<Vec<String>>,
    /// How long a stop waits for open transactions [default: 10]
    #[arg(long, env = "SINTER_DRAIN", value_name = "SECONDS")]
    drain: Option<u64>,
    /// The form of the log [default: text]
    #[arg(long, env = "SINTER_LOG", value_name = "FORMAT")]
    log: Option<LogFormat>,
    /// The bound on the server's memory [default: half of the machine's]
    #[arg(long, env = "SINTER_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// The part of that for caches and write buffers [default: half; without --memory at most 1GiB]
    #[arg(long, env = "SINTER_CACHE", value_name = "SIZE")]
    cache: Option<ByteSize>,
    /// Where feeds may be sent: NAME=nats://HOST:PORT or NAME=kafka://HOST:PORT
    #[arg(long, env = "SINTER_QUEUE", value_name = "NAME=URL")]
    #[arg(num_args = 1.., value_delimiter = ',', hide_env_values = true)]
    queue: Vec<String>,
    /// The OpenSearch for search indexes: http[s]://[USER:PASSWORD@]HOST:PORT [default: built in]
    #[arg(long, env = "SINTER_SEARCH", value_name = "URL", hide_env_values = true)]
    search: Option<String>,
    /// A PEM file with the TLS certificate and its chain [default: self-signed, in --data]
    #[arg(long, env = "SINTER_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// A PEM file with the key of --tls-cert
    #[arg(long, env = "SINTER_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedFlags,
}

impl ServeFlags {
    pub fn run(self) -> Outcome {
        let config = self.into_config()?;
        start_log(config.log);
        let (server, mut signals) = start(&config)?;
        announce(&server, &config, "");
        signals.forever().next();
        tracing::info!("stopping");
        Ok(server.stop()?)
    }

    fn into_config(self) -> Outcome<Config> {
        let base = self.shared.into_config()?;
        let root_password = env::var_os(ROOT_PASSWORD).unwrap_or_default().into_string();
        Ok(Config {
            data: self.data.unwrap_or(base.data),
            listen: self.listen.unwrap_or(base.listen),
            http: self.http.or(base.http),
            http_host: self.http_host.unwrap_or(base.http_host),
            drain: self.drain.unwrap_or(base.drain),
            log: self.log.unwrap_or(base.log),
            memory: self.memory.or(base.memory),
            cache: self.cache.or(base.cache),
            queue: parsed_or(&self.queue, base.queue)?,
            search: self.search.map(|url| url.parse()).transpose()?.or(base.search),
            tls_cert: self.tls_cert.or(base.tls_cert),
            tls_key: self.tls_key.or(base.tls_key),
            root_password: Password(
                root_password.map_err(|_| Failure(format!("{ROOT_PASSWORD} is not UTF-8")))?,
            ),
            ..base
        })
    }
}

/// Also returns the signals that ask it to stop.
pub fn start(config: &Config) -> Outcome<(Server, Signals)> {
    // Connections and the store's files soon pass the customary soft limit of 1,024.
    rlimit::increase_nofile_limit(u64::MAX)?;
    config.bound_heap()?;
    let signals = Signals::new([SIGINT, SIGTERM])?;
    Ok((Server::start(config)?, signals))
}

pub fn announce(server: &Server, config: &Config, more: &str) {
    let address = server.address();
    let (host, port) = (address.ip(), address.port());
    let password = if config.root_password.0.is_empty() { "" } else { " -p" };
    let console = server.http_address().map(|http| format!("The console is at http://{http}\n"));
    let lines = format!(
        "Sinter is ready on {address}. Connect with: mysql -h {host} -P {port} -u root{password}\n{}{more}",
        console.unwrap_or_default()
    );
    // A server whose output nobody reads still serves.
    let _ = io::stdout().write_all(lines.as_bytes());
}
