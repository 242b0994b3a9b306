//! Objects in S3, or in a server that speaks its protocol. The `AWS_*` variables say how to reach it.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Arc;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectMeta, ObjectStore, ObjectStoreExt};
use tokio::runtime::Runtime;

use super::{Input, Pattern, Place};
use crate::failure::{Result, failure};

/// The library's half a minute is for a whole request, and an object may be large.
const REQUEST_TIMEOUT: &str = "1h";

pub struct Bucket {
    store: AmazonS3,
    runtime: Runtime,
}

/// `url` is without its scheme.
pub fn list(url: &str) -> Result<Vec<Input>> {
    let (name, path) = url.split_once('/').unwrap_or((url, ""));
    let (bucket, pattern) = (Arc::new(Bucket::open(name)?), Pattern::new(path)?);
    let base = Path::parse(pattern.base).map_err(failure)?;
    let listing = bucket.store.list(Some(&base)).try_collect::<Vec<_>>();
    let mut objects = bucket.runtime.block_on(listing).map_err(failure)?;
    if objects.is_empty() && pattern.rest.is_none() && !base.as_ref().is_empty() {
        objects.push(bucket.runtime.block_on(bucket.store.head(&base)).map_err(failure)?);
    }
    let is_wanted = |object: &ObjectMeta| {
        let below = object.location.as_ref().strip_prefix(base.as_ref()).unwrap_or_default();
        pattern.takes(below.trim_start_matches('/'))
    };
    let input = |ObjectMeta { location, size, .. }| {
        let url = format!("s3://{name}/{location}");
        Input::new(url, size, Place::Object(Arc::clone(&bucket), location))
    };
    Ok(objects.into_iter().filter(is_wanted).map(input).collect())
}

impl Bucket {
    fn open(name: &str) -> Result<Self> {
        #[expect(
            deprecated,
            reason = "the provider with post-quantum key exchange is slow to build"
        )]
        let _already_chosen_otherwise = rustls::crypto::ring::default_provider().install_default();
        let builder = AmazonS3Builder::from_env().with_bucket_name(name);
        let endpoint = builder.get_config_value(&AmazonS3ConfigKey::Endpoint);
        let builder = builder
            .with_allow_http(endpoint.is_some_and(|url| url.starts_with("http://")))
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), REQUEST_TIMEOUT);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { store: builder.build().map_err(failure)?, runtime })
    }

    /// A temporary copy, because Parquet and ORC are read from their ends.
    pub fn fetch(&self, key: &Path) -> Result<File> {
        let mut file = tempfile::tempfile()?;
        self.runtime.block_on(async {
            let mut pieces = self.store.get(key).await.map_err(failure)?.into_stream();
            while let Some(piece) = pieces.try_next().await.map_err(failure)? {
                file.write_all(&piece)?;
            }
            file.rewind()?;
            Ok(file)
        })
    }
}
