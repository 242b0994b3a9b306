//! Password hashes, in MySQL's forms so that accounts can move between the two.
//!
//! - `caching_sha2_password` keeps `$A$`, the thousands of rounds as three hexadecimal digits, `$`,
//!   20 bytes of salt and the 43 characters of a SHA-256-crypt hash.
//! - `mysql_native_password` keeps `*` and `SHA1(SHA1(password))` in hexadecimal. Its exchange
//!   leaves no room for a salt.
//!
//! A *scramble* proves a password without showing it. It is `H(password)`, masked with a hash of
//! the server's challenge and of `H(H(password))`, which is all that the server needs to know.

use rand::Rng;
use rand::distr::Alphanumeric;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use sinter_catalog::PasswordHash;
use sinter_types::Result;
use sinter_types::limits::MAX_PASSWORD_BYTES;
use sinter_types::login::Plugin;
use subtle::ConstantTimeEq;

use super::errors;

const THOUSANDS_OF_ROUNDS: usize = 5;
const SALT_BYTES: usize = 20;
const CRYPT_CHARACTERS: usize = 43;
const CRYPT_ALPHABET: &[u8; 64] =
    b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// `SHA256(SHA256(password))`, which checks a scramble. Having no salt, it is never stored.
pub type Verifier = [u8; 32];

/// The empty password has no hash.
pub fn hash(plugin: Plugin, password: &[u8]) -> Result<Option<PasswordHash>> {
    if password.len() > MAX_PASSWORD_BYTES {
        return Err(errors::password_refused(format_args!(
            "it is over {MAX_PASSWORD_BYTES} bytes"
        )));
    }
    Ok((!password.is_empty()).then(|| match plugin {
        Plugin::CachingSha2 => {
            let salt = rand::rng().sample_iter(Alphanumeric).take(SALT_BYTES).map(char::from);
            salted_hash(password, THOUSANDS_OF_ROUNDS, &salt.collect::<String>())
        }
        Plugin::Native => native_hash(password),
    }))
}

/// Takes over a hash that was made elsewhere.
pub fn import(plugin: Plugin, text: &[u8]) -> Result<Option<PasswordHash>> {
    if text.is_empty() {
        return Ok(None);
    }
    let text = str::from_utf8(text).map_err(|_| errors::bad_hash())?;
    let hash = match plugin {
        Plugin::CachingSha2 => rounds_and_salt(text).map(|_| text.to_owned()),
        Plugin::Native => native_verifier(text).map(|_| text.to_ascii_uppercase()),
    };
    let hash = PasswordHash(hash.ok_or_else(errors::bad_hash)?);
    Ok((!is_hash_of(Some(&hash), b"")).then_some(hash))
}

/// Without a hash it takes just as long, so that the time tells nothing about the account.
pub fn is_hash_of(hash: Option<&PasswordHash>, password: &[u8]) -> bool {
    let stored = hash.map_or("", |hash| &hash.0);
    let password = password.get(..=MAX_PASSWORD_BYTES).unwrap_or(password);
    let computed = match rounds_and_salt(stored) {
        Some((thousands, salt)) => salted_hash(password, thousands, salt),
        None if hash.is_some() => native_hash(password),
        None => salted_hash(password, THOUSANDS_OF_ROUNDS, &"-".repeat(SALT_BYTES)),
    };
    computed.0.as_bytes().ct_eq(stored.as_bytes()).into()
}

pub fn verifier(password: &[u8]) -> Verifier {
    Sha256::digest(Sha256::digest(password)).into()
}

pub fn is_sha2_scramble(verifier: Option<Verifier>, challenge: &[u8], response: &[u8]) -> bool {
    let known = verifier.unwrap_or_default();
    unmasks_to::<Sha256>(&known, [&known, challenge], response) && verifier.is_some()
}

pub fn is_native_scramble(hash: Option<&PasswordHash>, challenge: &[u8], response: &[u8]) -> bool {
    let verifier = hash.and_then(|hash| native_verifier(&hash.0));
    let known = verifier.unwrap_or_default();
    unmasks_to::<Sha1>(&known, [challenge, &known], response) && verifier.is_some()
}

fn unmasks_to<H: Digest>(verifier: &[u8], mask_source: [&[u8]; 2], response: &[u8]) -> bool {
    let mask = H::digest(mask_source.concat());
    let unmasked: Vec<u8> = response.iter().zip(&mask).map(|(byte, mask)| byte ^ mask).collect();
    bool::from(H::digest(unmasked).ct_eq(verifier)) && response.len() == mask.len()
}

fn native_hash(password: &[u8]) -> PasswordHash {
    PasswordHash(format!("*{}", hex::encode_upper(Sha1::digest(Sha1::digest(password)))))
}

fn native_verifier(hash: &str) -> Option<[u8; 20]> {
    hex::FromHex::from_hex(hash.strip_prefix('*')?).ok()
}

fn salted_hash(password: &[u8], thousands: usize, salt: &str) -> PasswordHash {
    let digest = sha256_crypt(password, salt.as_bytes(), thousands * 1000);
    PasswordHash(format!("$A${thousands:03X}${salt}{}", crypt_text(&digest)))
}

fn rounds_and_salt(hash: &str) -> Option<(usize, &str)> {
    let (thousands, rest) = hash.strip_prefix("$A$")?.split_at_checked(3)?;
    let thousands = usize::from_str_radix(thousands, 16).ok()?;
    let (salt, digest) = rest.strip_prefix('$')?.split_at_checked(SALT_BYTES)?;
    let is_sound = thousands >= THOUSANDS_OF_ROUNDS && digest.len() == CRYPT_CHARACTERS;
    is_sound.then_some((thousands, salt))
}

/// Ulrich Drepper's SHA-crypt. The libraries for it cut the salt at 16 bytes, and MySQL does not.
fn sha256_crypt(password: &[u8], salt: &[u8], rounds: usize) -> [u8; 32] {
    let stretched = |source: &[u8], length| -> Vec<u8> {
        Sha256::digest(source).into_iter().cycle().take(length).collect()
    };
    let sandwich = [password, salt, password].concat();
    let alternate = Sha256::digest(&sandwich);
    let mut start = [password, salt, &stretched(&sandwich, password.len())].concat();
    let mut bits = password.len();
    while bits > 0 {
        start.extend_from_slice(if bits % 2 == 1 { &alternate } else { password });
        bits /= 2;
    }
    let mut digest = Sha256::digest(start);
    let password = stretched(&password.repeat(password.len()), password.len());
    let salt = stretched(&salt.repeat(16 + usize::from(digest[0])), salt.len());
    for round in 0..rounds {
        let (first, last): (&[u8], &[u8]) =
            if round % 2 == 1 { (&password, &digest) } else { (&digest, &password) };
        digest = Sha256::new_with_prefix(first)
            .chain_update(if round % 3 == 0 { &[][..] } else { &salt })
            .chain_update(if round % 7 == 0 { &[][..] } else { &password })
            .chain_update(last)
            .finalize();
    }
    digest.into()
}

/// SHA-crypt's own base 64, which shuffles the bytes.
fn crypt_text(digest: &[u8; 32]) -> String {
    let triples = (0..10).map(|group| [0, 10, 20].map(|step| digest[(21 * group + step) % 30]));
    let groups = triples.chain([[0, digest[31], digest[30]]]);
    let sextets = groups.flat_map(|[high, middle, low]| {
        let bits = u32::from_be_bytes([0, high, middle, low]) as usize;
        [0, 6, 12, 18].map(|shift| (bits >> shift) % 64)
    });
    sextets.take(CRYPT_CHARACTERS).map(|sextet| char::from(CRYPT_ALPHABET[sextet])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_that_mysql_made_checks_its_password() {
        let made = "244124303035243F4C6A10295E46781C11662A47011F2D525456066F696C395751653152386D58\
                    784F32464442506643694F536E6B306E614645665A6D67664B714847457242";
        let hash = import(Plugin::CachingSha2, &hex::decode(made).unwrap()).unwrap();
        assert!(is_hash_of(hash.as_ref(), b"correct horse"));
        assert!(!is_hash_of(hash.as_ref(), b"correct horsf"));
    }

    #[test]
    fn equal_passwords_get_different_hashes() {
        let [first, second] = [(); 2].map(|()| hash(Plugin::CachingSha2, b"same").unwrap());
        assert!(first != second && is_hash_of(second.as_ref(), b"same"));
    }

    #[test]
    fn a_hash_of_the_empty_password_is_no_password() {
        assert_eq!(import(Plugin::Native, native_hash(b"").0.as_bytes()).unwrap(), None);
    }
}
