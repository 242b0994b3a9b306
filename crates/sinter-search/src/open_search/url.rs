//! Where OpenSearch is, as the server's configuration names it: `https://user:password@host:9200`.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, de};
use sinter_types::{Error, Result};
use url::{Position, Url};

sinter_types::mysql_errors! {
    bad_url(cause) = 9305 "HY000" "--search is http[s]://[USER:PASSWORD@]HOST:PORT, but it has {cause}";
}

/// Its debugging output has no credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct SearchUrl {
    /// With neither credentials nor a last slash.
    pub(super) base: String,
    pub(super) authorization: Option<String>,
}

impl FromStr for SearchUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text).map_err(bad_url)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(bad_url("another scheme"));
        }
        if url.query().or(url.fragment()).is_some() {
            return Err(bad_url("a query"));
        }
        let credentials = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let credentials = STANDARD.encode(percent_decode_str(&credentials).collect::<Vec<_>>());
        Ok(Self {
            base: format!(
                "{}://{}",
                url.scheme(),
                url[Position::BeforeHost..].trim_end_matches('/')
            ),
            authorization: (!url.username().is_empty()).then(|| format!("Basic {credentials}")),
        })
    }
}

impl<'de> Deserialize<'de> for SearchUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(|error: Error| de::Error::custom(error.message()))
    }
}

impl fmt::Debug for SearchUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SearchUrl").field(&self.base).finish()
    }
}
