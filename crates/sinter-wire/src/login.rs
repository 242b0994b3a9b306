//! The handshake, and COM_CHANGE_USER, which repeats it.
//!
//! 1. The server greets with its capabilities, its usual plugin and a random challenge.
//! 2. The client may ask for TLS, which then carries all the rest. It answers with its own
//!    capabilities, a user, a database, and a *scramble* of its password and the challenge.
//! 3. If the account has another plugin, or the user is being changed, the server *switches*: it
//!    sends a new challenge, and the client answers with the scramble alone.
//! 4. With `caching_sha2_password`, the server can check a scramble only if it has seen the password
//!    since it started. Otherwise it asks for the password, which comes as it is over TLS, and
//!    without TLS encrypted with the server's RSA key. The client may ask for that key first.
//! 5. The server replies OK, or replies ERR and hangs up.

use std::time::Instant;

use rand::Rng;
use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::{Charset, Collation, Result, limits};

use crate::errors;
use crate::flags::{Capabilities, StatusFlags};
use crate::payload::{Fields, Put, decode_name};
use crate::reader::{PacketReader, Patience};
use crate::reply::Replies;
use crate::session::{Keys, Session};

const PROTOCOL_VERSION: u8 = 10;
const CHALLENGE_BYTES: usize = 20;
const AUTH_SWITCH: u8 = 0xFE;

/// The bytes of step 4. The server's packets start with the first.
const MORE_DATA: u8 = 1;
const KEY_WANTED: u8 = 2;
const SCRAMBLE_ACCEPTED: u8 = 3;
const PASSWORD_WANTED: u8 = 4;

/// What a client has asked for, before it is checked.
pub struct Request {
    login: Login,
    scramble: Vec<u8>,
    /// The plugin that made the scramble. `None` if the server cannot use it.
    plugin: Option<Plugin>,
}

/// One exchange, which has a deadline so that a client cannot hold a connection without logging in.
pub struct Handshake<'c, 'a> {
    reader: &'c mut PacketReader<'a>,
    replies: &'c mut Replies<'a>,
    keys: &'c dyn Keys,
    challenge: [u8; CHALLENGE_BYTES],
    deadline: Instant,
}

impl<'c, 'a> Handshake<'c, 'a> {
    pub fn new(
        reader: &'c mut PacketReader<'a>,
        replies: &'c mut Replies<'a>,
        keys: &'c dyn Keys,
    ) -> Self {
        let deadline = Instant::now() + limits::LOGIN_TIMEOUT;
        Self { reader, replies, keys, challenge: new_challenge(), deadline }
    }

    /// Steps 1 and 2.
    pub fn greet(&mut self, session: &impl Session) -> Result<Request> {
        self.replies.writer.packet(|out| write_greeting(session, &self.challenge, out))?;
        let mut response = self.exchange()?;
        if read_capabilities(&mut Fields::new(&response))?.contains(Capabilities::TLS) {
            self.reader.start_tls(self.keys.tls())?;
            response = self.exchange()?;
        }
        let mut fields = Fields::new(&response);
        let capabilities = read_capabilities(&mut fields)?;
        self.replies.capabilities = capabilities;
        if !capabilities.contains(Capabilities::PROTOCOL_41) {
            return Err(errors::client_too_old());
        }
        Request::read_response(fields, capabilities).map_err(|_| errors::bad_handshake())
    }

    /// Steps 3 and 4, and the OK of step 5.
    pub fn authenticate(&mut self, request: Request, session: &mut impl Session) -> Result<()> {
        let Request { mut login, mut scramble, plugin: used } = request;
        login.tls = self.reader.transport.tls_details();
        let plugin = session.plugin_for(&login.user);
        if used != Some(plugin) && self.replies.capabilities.contains(Capabilities::PLUGIN_AUTH) {
            scramble = self.switch_to(plugin)?;
        } else if used != Some(plugin) && !is_of_no_password(&scramble) {
            return Err(errors::client_too_old());
        }
        let proof = match is_of_no_password(&scramble) {
            true => Proof::NoPassword,
            false => Proof::Scramble { plugin, challenge: &self.challenge, response: &scramble },
        };
        let is_cached_scramble =
            matches!(proof, Proof::Scramble { plugin: Plugin::CachingSha2, .. });
        match session.log_in(&login, proof)? {
            Admission::Granted if is_cached_scramble => self.send_more(&[SCRAMBLE_ACCEPTED])?,
            Admission::Granted => {}
            Admission::NeedsPassword => {
                let password = self.ask_for_password(login.tls.is_some())?;
                if session.log_in(&login, Proof::Password(&password))? != Admission::Granted {
                    return Err(errors::bad_handshake());
                }
            }
        }
        self.replies.ok(session.status())
    }

    fn switch_to(&mut self, plugin: Plugin) -> Result<Vec<u8>> {
        self.challenge = new_challenge();
        self.replies.writer.packet(|out| {
            out.push(AUTH_SWITCH);
            out.put_nul_terminated(plugin.name().as_bytes());
            out.put_nul_terminated(&self.challenge);
        })?;
        self.exchange()
    }

    /// What cannot be read gives the empty password, and so fails like any wrong one.
    fn ask_for_password(&mut self, has_tls: bool) -> Result<Vec<u8>> {
        self.send_more(&[PASSWORD_WANTED])?;
        let mut answer = self.exchange()?;
        let wants_key = answer == [KEY_WANTED];
        if wants_key {
            self.send_more(self.keys.public_key()?.as_bytes())?;
            answer = self.exchange()?;
        }
        if wants_key || !has_tls {
            // The challenge is mixed in, so that a recorded answer is of no use.
            let masked = self.keys.decrypt(&answer)?.unwrap_or_default().into_iter();
            answer =
                masked.zip(self.challenge.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect();
        }
        Ok(answer.strip_suffix(&[0]).unwrap_or_default().to_vec())
    }

    fn send_more(&mut self, data: &[u8]) -> Result<()> {
        self.replies.writer.packet(|out| {
            out.push(MORE_DATA);
            out.extend_from_slice(data);
        })
    }

    fn exchange(&mut self) -> Result<Vec<u8>> {
        let writer = &mut self.replies.writer;
        writer.flush()?;
        let patience = Patience::Until(self.deadline);
        Ok(self
            .reader
            .read(&mut writer.sequence, limits::MAX_LOGIN_PACKET_BYTES, patience)?
            .to_vec())
    }
}

fn read_capabilities(fields: &mut Fields<'_>) -> Result<Capabilities> {
    fields.u32().map(Capabilities::from_bits_truncate).map_err(|_| errors::bad_handshake())
}

fn write_greeting(session: &impl Session, challenge: &[u8; CHALLENGE_BYTES], out: &mut Vec<u8>) {
    let (challenge_start, challenge_rest) = challenge.split_at(8);
    let capabilities = Capabilities::all().bits().to_le_bytes();
    out.push(PROTOCOL_VERSION);
    out.put_nul_terminated(session.server_version().as_bytes());
    out.put_u32(session.id());
    out.put_nul_terminated(challenge_start);
    out.extend_from_slice(&capabilities[..2]);
    out.push(Collation::default().id() as u8);
    out.put_u16(StatusFlags::from(session.status()).bits());
    out.extend_from_slice(&capabilities[2..]);
    out.push(CHALLENGE_BYTES as u8 + 1);
    out.extend_from_slice(&[0; 10]);
    out.put_nul_terminated(challenge_rest);
    out.put_nul_terminated(Plugin::default().name().as_bytes());
}

/// Printable, because some drivers handle it as a string.
fn new_challenge() -> [u8; CHALLENGE_BYTES] {
    let mut random = rand::rng();
    std::array::from_fn(|_| random.random_range(b'!'..=b'~'))
}

/// For an empty password, some clients send nothing and others a zero byte.
fn is_of_no_password(scramble: &[u8]) -> bool {
    matches!(scramble, [] | [0])
}

/// The fields that both kinds of request have, in whatever order.
struct Credentials<'a> {
    user: &'a [u8],
    database: &'a [u8],
    collation_id: u16,
}

impl Request {
    /// Reads the answer to the greeting, after its capabilities. Connection attributes are ignored.
    fn read_response(mut fields: Fields<'_>, capabilities: Capabilities) -> Result<Self> {
        let _max_packet_bytes = fields.u32()?;
        let collation_id = fields.u8()?.into();
        let _reserved = fields.bytes(23)?;
        let user = fields.nul_terminated()?;
        let scramble = if capabilities.contains(Capabilities::LONG_AUTH_RESPONSE) {
            fields.counted()?
        } else {
            fields.short_counted()?
        };
        let mut optional = |capability| match capabilities.contains(capability) {
            true if !fields.is_empty() => fields.nul_terminated().map(Some),
            _ => Ok(None),
        };
        let database = optional(Capabilities::CONNECT_WITH_DB)?.unwrap_or_default();
        let plugin =
            optional(Capabilities::PLUGIN_AUTH)?.map_or(Some(Plugin::Native), Plugin::named);
        let login = Credentials { user, database, collation_id }.decode(capabilities)?;
        Ok(Self { login, scramble: scramble.to_vec(), plugin })
    }

    pub fn read_change_user(mut fields: Fields<'_>, capabilities: Capabilities) -> Result<Self> {
        let (user, scramble) = (fields.nul_terminated()?, fields.short_counted()?.to_vec());
        let credentials = Credentials {
            user,
            database: fields.nul_terminated()?,
            collation_id: if fields.is_empty() {
                Collation::default().id()
            } else {
                fields.u16()?
            },
        };
        // Its scramble answers an old challenge.
        Ok(Self { login: credentials.decode(capabilities)?, scramble, plugin: None })
    }
}

impl Credentials<'_> {
    fn decode(self, capabilities: Capabilities) -> Result<Login> {
        let collation = Collation::from_id(self.collation_id);
        let charset = collation.map_or(Charset::Utf8mb4, Collation::charset);
        Ok(Login {
            user: decode_name(self.user, charset)?,
            database: Some(decode_name(self.database, charset)?).filter(|name| !name.is_empty()),
            collation_id: self.collation_id,
            found_rows: capabilities.contains(Capabilities::FOUND_ROWS),
            ignore_space: capabilities.contains(Capabilities::IGNORE_SPACE),
            tls: None,
        })
    }
}
