//! The handshake, and COM_CHANGE_USER, which repeats it.
//!
//! 1. The server greets with its capabilities, its authentication plugin and a random challenge.
//! 2. The client answers with its own capabilities, a user, a database and proof of its password.
//! 3. If that proof is another plugin's, or the user is being changed, the server *switches*: it
//!    sends a new challenge, and the client answers with the proof alone.
//! 4. The server replies OK, or replies ERR and hangs up.

use std::time::Instant;

use rand::Rng;
use sinter_types::{Charset, Collation, Result, limits};

use crate::errors;
use crate::flags::{Capabilities, StatusFlags};
use crate::payload::{Fields, Put, decode_name};
use crate::reader::{PacketReader, Patience};
use crate::reply::Replies;
use crate::session::{Login, Session};

const PROTOCOL_VERSION: u8 = 10;
const PLUGIN: &[u8] = b"caching_sha2_password";
const CHALLENGE_BYTES: usize = 20;
const AUTH_SWITCH: u8 = 0xFE;

/// What a client has asked for, before it is checked.
pub struct Request {
    login: Login,
    /// Whether the client must answer a new challenge first.
    needs_switch: bool,
}

/// One exchange, which has a deadline so that a client cannot hold a connection without logging in.
pub struct Handshake<'c, 'a> {
    reader: &'c mut PacketReader<'a>,
    replies: &'c mut Replies<'a>,
    deadline: Instant,
}

impl<'c, 'a> Handshake<'c, 'a> {
    pub fn new(reader: &'c mut PacketReader<'a>, replies: &'c mut Replies<'a>) -> Self {
        Self { reader, replies, deadline: Instant::now() + limits::LOGIN_TIMEOUT }
    }

    /// Steps 1 and 2.
    pub fn greet(&mut self, session: &impl Session) -> Result<Request> {
        self.replies.writer.packet(|out| write_greeting(session, out))?;
        let response = self.exchange()?.to_vec();
        let mut fields = Fields::new(&response);
        let named = fields.u32().map_err(|_| errors::bad_handshake())?;
        let capabilities = Capabilities::from_bits_truncate(named);
        self.replies.capabilities = capabilities;
        if !capabilities.contains(Capabilities::PROTOCOL_41) {
            return Err(errors::client_too_old());
        }
        Request::read_response(fields, capabilities).map_err(|_| errors::bad_handshake())
    }

    /// Step 3 and the OK of step 4.
    pub fn authenticate(&mut self, request: Request, session: &mut impl Session) -> Result<()> {
        let Request { mut login, needs_switch } = request;
        if needs_switch {
            self.replies.writer.packet(|out| {
                out.push(AUTH_SWITCH);
                out.put_nul_terminated(PLUGIN);
                out.put_nul_terminated(&new_challenge());
            })?;
            login.password_given = proves_a_password(self.exchange()?);
        }
        session.log_in(login)?;
        self.replies.ok(session.status())
    }

    fn exchange(&mut self) -> Result<&[u8]> {
        let writer = &mut self.replies.writer;
        writer.flush()?;
        let patience = Patience::Until(self.deadline);
        self.reader.read(&mut writer.sequence, limits::MAX_LOGIN_PACKET_BYTES, patience)
    }
}

fn write_greeting(session: &impl Session, out: &mut Vec<u8>) {
    let challenge = new_challenge();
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
    out.put_nul_terminated(PLUGIN);
}

/// Printable, because some drivers handle it as a string.
fn new_challenge() -> [u8; CHALLENGE_BYTES] {
    let mut random = rand::rng();
    std::array::from_fn(|_| random.random_range(b'!'..=b'~'))
}

/// For an empty password, some clients send nothing and others a zero byte.
fn proves_a_password(proof: &[u8]) -> bool {
    !matches!(proof, [] | [0])
}

/// The fields that both kinds of request have, in whatever order.
struct Credentials<'a> {
    user: &'a [u8],
    proof: &'a [u8],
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
        let proof = if capabilities.contains(Capabilities::LONG_AUTH_RESPONSE) {
            fields.counted()?
        } else {
            fields.short_counted()?
        };
        let mut optional = |capability| match capabilities.contains(capability) {
            true if !fields.is_empty() => fields.nul_terminated().map(Some),
            _ => Ok(None),
        };
        let database = optional(Capabilities::CONNECT_WITH_DB)?.unwrap_or_default();
        let plugin = optional(Capabilities::PLUGIN_AUTH)?;
        let login = Credentials { user, proof, database, collation_id }.decode(capabilities)?;
        Ok(Self { login, needs_switch: plugin.is_some_and(|plugin| plugin != PLUGIN) })
    }

    pub fn read_change_user(mut fields: Fields<'_>, capabilities: Capabilities) -> Result<Self> {
        let credentials = Credentials {
            user: fields.nul_terminated()?,
            proof: fields.short_counted()?,
            database: fields.nul_terminated()?,
            collation_id: if fields.is_empty() {
                Collation::default().id()
            } else {
                fields.u16()?
            },
        };
        let needs_switch = capabilities.contains(Capabilities::PLUGIN_AUTH);
        Ok(Self { login: credentials.decode(capabilities)?, needs_switch })
    }
}

impl Credentials<'_> {
    fn decode(self, capabilities: Capabilities) -> Result<Login> {
        let collation = Collation::from_id(self.collation_id);
        let charset = collation.map_or(Charset::Utf8mb4, Collation::charset);
        Ok(Login {
            user: decode_name(self.user, charset)?,
            password_given: proves_a_password(self.proof),
            database: Some(decode_name(self.database, charset)?).filter(|name| !name.is_empty()),
            collation_id: self.collation_id,
            found_rows: capabilities.contains(Capabilities::FOUND_ROWS),
            ignore_space: capabilities.contains(Capabilities::IGNORE_SPACE),
        })
    }
}
