//! The server's keys. Those that it makes itself are kept in the data directory.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey, LineEnding};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sinter_types::errors::internal;
use tempfile::NamedTempFile;

use crate::{Config, StartError};

const TLS_CERTIFICATE: &str = "tls-cert.pem";
const TLS_KEY: &str = "tls-key.pem";
const RSA_KEY: &str = "rsa-key.pem";
const RSA_PUBLIC_KEY: &str = "rsa-public-key.pem";
const RSA_BITS: usize = 2048;

type Failure = Box<dyn Error + Send + Sync>;

pub struct Keys {
    tls: Arc<ServerConfig>,
    directory: PathBuf,
    /// Slow to make and seldom needed, so it waits for the first client that needs it.
    rsa: Mutex<Option<Arc<rsa::PrivateKey>>>,
}

impl Keys {
    /// The data directory must exist, and be locked.
    pub fn open(config: &Config) -> Result<Self, StartError> {
        let (certificate, key) = match (&config.tls_cert, &config.tls_key) {
            (Some(certificate), Some(key)) => (certificate.clone(), key.clone()),
            (None, None) => own_certificate(&config.data).map_err(StartError::NewCertificate)?,
            _ => return Err(StartError::HalfOfTls),
        };
        let tls = tls_config(&certificate, &key);
        let tls = tls.map_err(|cause| StartError::Tls { certificate, key, cause })?;
        Ok(Self { tls: Arc::new(tls), directory: config.data.clone(), rsa: Mutex::default() })
    }

    fn rsa(&self) -> sinter_types::Result<Arc<rsa::PrivateKey>> {
        let mut kept = self.rsa.lock();
        if let Some(key) = &*kept {
            return Ok(Arc::clone(key));
        }
        let key = own_rsa_key(&self.directory).map_err(|cause| {
            tracing::error!("cannot use {}: {cause}", self.directory.join(RSA_KEY).display());
            internal("the server has no RSA key; connect with TLS")
        })?;
        Ok(Arc::clone(kept.insert(Arc::new(key))))
    }
}

impl sinter_wire::Keys for Keys {
    fn tls(&self) -> Arc<ServerConfig> {
        Arc::clone(&self.tls)
    }

    fn public_key(&self) -> sinter_types::Result<String> {
        self.rsa()?.as_public_key().to_public_key_pem(LineEnding::LF).map_err(internal)
    }

    fn decrypt(&self, message: &[u8]) -> sinter_types::Result<Option<Vec<u8>>> {
        Ok(self.rsa()?.oaep_decrypt::<sha1::Sha1>(message).ok())
    }
}

fn tls_config(certificate: &Path, key: &Path) -> Result<ServerConfig, Failure> {
    let chain = CertificateDer::pem_file_iter(certificate)?.collect::<Result<_, _>>()?;
    #[expect(deprecated, reason = "the provider with post-quantum key exchange is slow to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?)
}

/// The paths of a self-signed certificate and of its key.
fn own_certificate(directory: &Path) -> Result<(PathBuf, PathBuf), Failure> {
    let (certificate, key) = (directory.join(TLS_CERTIFICATE), directory.join(TLS_KEY));
    if !certificate.try_exists()? {
        let names = ["localhost", "127.0.0.1", "::1"].map(str::to_owned);
        let made = rcgen::generate_simple_self_signed(names)?;
        write_private(directory, TLS_KEY, &made.signing_key.serialize_pem())?;
        write_private(directory, TLS_CERTIFICATE, &made.cert.pem())?;
    }
    Ok((certificate, key))
}

fn own_rsa_key(directory: &Path) -> Result<rsa::PrivateKey, Failure> {
    let path = directory.join(RSA_KEY);
    if path.try_exists()? {
        return Ok(rsa::PrivateKey::from_pkcs8_pem(&fs::read_to_string(path)?)?);
    }
    let key = rsa::PrivateKey::new(&mut getrandom::SysRng, RSA_BITS)?;
    let public_key = key.as_public_key().to_public_key_pem(LineEnding::LF)?;
    write_private(directory, RSA_PUBLIC_KEY, &public_key)?;
    write_private(directory, RSA_KEY, &key.to_pkcs8_pem(LineEnding::LF)?)?;
    Ok(key)
}

/// The file appears whole or not at all, and only its owner can ever read it.
fn write_private(directory: &Path, name: &str, text: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(directory.join(name))?;
    Ok(())
}
