//! The flags that several commands share, and how they and the file become a [`Config`].

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use sinterdb::Config;

use super::output::{Failure, Outcome};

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

impl SharedFlags {
    pub fn into_config(self) -> Outcome<Config> {
        let base = self.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        Ok(Config {
            store: parsed_or(&self.store, base.store)?,
            index_store: parsed_or(&self.index_store, base.index_store)?,
            ..base
        })
    }
}

pub fn parsed_or<T: FromStr<Err = sinterdb::Error>>(
    texts: &[String],
    configured: Vec<T>,
) -> Outcome<Vec<T>> {
    if texts.is_empty() { Ok(configured) } else { parse_urls(texts) }
}

pub fn parse_urls<T: FromStr<Err = sinterdb::Error>>(texts: &[String]) -> Outcome<Vec<T>> {
    texts.iter().map(|text| Ok(text.trim().parse()?)).collect()
}

pub fn read_config(path: &Path) -> Outcome<Config> {
    let name = path.display();
    let text = fs::read_to_string(path);
    let text = text.map_err(|error| Failure(format!("cannot read {name}: {error}")))?;
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Failure(format!("{name}:{line}: {}", error.message()))
    })
}
