//! The HTTP port: the console, metrics and health checks. It speaks TLS to a client that begins with it.
//!
//! This file is the only async code. Each request is answered on a thread that may block.

mod answer;
mod cluster;
mod console;
mod guard;
mod history;
mod metrics;
mod routes;
mod rows;
mod sign_ins;
mod site;

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use sinter_types::limits::{
    LOGIN_TIMEOUT, MAX_HTTP_BODY_BYTES, MAX_HTTP_CONNECTIONS, THREAD_STACK_BYTES,
};
use sinter_types::login::TlsDetails;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{MissedTickBehavior, timeout};
use tokio_rustls::TlsAcceptor;

use self::answer::Refusal;
pub use self::cluster::ClusterMap;
pub use self::site::Site;

const TLS_HANDSHAKE_BYTE: u8 = 0x16;
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Where a request comes from.
#[derive(Clone, Copy)]
struct Caller {
    address: SocketAddr,
    tls: Option<TlsDetails>,
}

pub struct HttpServer {
    pub address: SocketAddr,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl HttpServer {
    pub fn start(
        socket: TcpListener,
        tls: Arc<rustls::ServerConfig>,
        site: Site,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .thread_name("http")
            .thread_stack_size(THREAD_STACK_BYTES)
            .max_blocking_threads(MAX_HTTP_CONNECTIONS)
            .enable_all()
            .build()?;
        let (address, site, (stop, stopped)) =
            (socket.local_addr()?, Arc::new(site), oneshot::channel());
        socket.set_nonblocking(true)?;
        let socket = runtime.block_on(async { tokio::net::TcpListener::from_std(socket) })?;
        runtime.spawn(keep_history(Arc::clone(&site)));
        runtime.spawn(accept(socket, tls.into(), site));
        let thread = thread::Builder::new().name("http".to_owned());
        let thread = thread.spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { address, stop, thread })
    }

    /// Waits for the requests that are being answered, so end their sessions first.
    pub fn stop(self) -> thread::Result<()> {
        drop(self.stop);
        self.thread.join()
    }
}

async fn keep_history(site: Arc<Site>) {
    let mut ticks = tokio::time::interval(history::INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        site.history.add(site.engine.vitals());
    }
}

async fn accept(socket: tokio::net::TcpListener, tls: TlsAcceptor, site: Arc<Site>) {
    let places = Arc::new(Semaphore::new(MAX_HTTP_CONNECTIONS));
    loop {
        let Ok((stream, address)) = socket.accept().await else {
            tokio::time::sleep(RETRY_PAUSE).await;
            continue;
        };
        let Ok(place) = Arc::clone(&places).try_acquire_owned() else { continue };
        let (tls, site) = (tls.clone(), Arc::clone(&site));
        tokio::spawn(async move {
            if let Err(error) = converse(stream, address, tls, site).await {
                tracing::debug!("HTTP connection from {address} ended: {error}");
            }
            drop(place);
        });
    }
}

async fn converse(
    stream: TcpStream,
    address: SocketAddr,
    tls: TlsAcceptor,
    site: Arc<Site>,
) -> io::Result<()> {
    let mut first = [0];
    timeout(LOGIN_TIMEOUT, stream.peek(&mut first)).await??;
    if first != [TLS_HANDSHAKE_BYTE] {
        return serve(stream, Caller { address, tls: None }, site).await;
    }
    let stream = timeout(LOGIN_TIMEOUT, tls.accept(stream)).await??;
    let tls = sinter_wire::tls_details(stream.get_ref().1);
    serve(stream, Caller { address, tls }, site).await
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    caller: Caller,
    site: Arc<Site>,
) -> io::Result<()> {
    let service = service_fn(|request| {
        let answer = respond(request, caller, Arc::clone(&site));
        async { Ok::<_, Infallible>(answer.await.unwrap_or_else(Into::into).map(Full::new)) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(LOGIN_TIMEOUT);
    builder.serve_connection(TokioIo::new(stream), service).await.map_err(io::Error::other)
}

async fn respond(
    request: Request<Incoming>,
    caller: Caller,
    site: Arc<Site>,
) -> Result<Response<Bytes>, Refusal> {
    let (head, body) = request.into_parts();
    let body = timeout(LOGIN_TIMEOUT, Limited::new(body, MAX_HTTP_BODY_BYTES).collect()).await;
    let body = body.map_err(|error| Refusal::new(StatusCode::REQUEST_TIMEOUT, error))?;
    let body = body.map_err(|error| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, error))?;
    let request = Request::from_parts(head, body.to_bytes());
    let answer = tokio::task::spawn_blocking(move || site.answer(&request, caller)).await;
    answer.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
}
