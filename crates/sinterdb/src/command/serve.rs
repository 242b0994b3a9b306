//! `sinter serve`.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use sinterdb::{Config, Password, Server};

use super::{Failure, Outcome, SharedFlags, parsed_or};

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
    /// The budget for caches and write buffers [default: 1GiB]
    #[arg(long, env = "SINTER_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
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

    fn into_config(self) -> Outcome<Config> {
        let base = self.shared.into_config()?;
        let root_password = env::var_os(ROOT_PASSWORD).unwrap_or_default().into_string();
        Ok(Config {
            data: self.data.unwrap_or(base.data),
            listen: self.listen.unwrap_or(base.listen),
            memory: self.memory.unwrap_or(base.memory),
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
