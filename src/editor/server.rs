//! HTTP on the loopback address, and the guards that let no one in but the page that the user has opened.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};

use super::routes::{self, Reply};
use super::session::Session;
use crate::model::{Error, ErrorKind, Result, fault};
use crate::support::limits;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    // The address holds the secret.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

struct Gate {
    port: u16,
    /// Every path starts with it.
    secret: String,
    session: Arc<Session>,
}

/// Returns the address of the page.
pub(super) fn start(port: u16, session: Arc<Session>) -> Result<String> {
    let failed =
        |cause| Error::new(ErrorKind::Output, fault!("cannot listen on port {port}: {cause}; choose another --port"));
    let start = || -> io::Result<String> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (port, secret) = (listener.local_addr()?.port(), format!("{:032x}", u128::from_le_bytes(random)));
        let address = format!("http://127.0.0.1:{port}/{secret}/");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        std::thread::spawn(move || runtime.block_on(accept(listener, Arc::new(Gate { port, secret, session }))));
        Ok(address)
    };
    start().map_err(failed)
}

async fn accept(listener: tokio::net::TcpListener, gate: Arc<Gate>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Too many files are open, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (gate, _) = (Arc::clone(&gate), stream.set_nodelay(true));
        let service = service_fn(move |request| respond(Arc::clone(&gate), request));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).max_buf_size(1 << 16);
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(gate: Arc<Gate>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let Reply { status, kind, body } = answer(gate, request).await.unwrap_or_else(|refusal| refusal);
    let mut response = Response::new(Full::new(Bytes::from(body)));
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", kind)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

async fn answer(gate: Arc<Gate>, request: Request<Incoming>) -> Result<Reply, Reply> {
    let forbidden = || Reply::refusal(StatusCode::FORBIDDEN, "open the address that atlasmith has printed");
    let path = gate.admit(&request).ok_or_else(forbidden)?.to_owned();
    let is_json =
        request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let change = match (request.method(), path.as_str()) {
        (&Method::GET, _) => None,
        (&Method::POST, "change") if is_json => Some(read_body(request.into_body()).await?),
        _ => return Err(Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "a change is JSON, posted to `change`")),
    };
    let work = move || match change {
        Some(body) => routes::change(&gate.session, &body),
        None => routes::get(&gate.session, &path),
    };
    let failed = |_| Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, "the editor has a fault; see its terminal");
    tokio::task::spawn_blocking(work).await.map_err(failed)
}

async fn read_body(body: Incoming) -> Result<Bytes, Reply> {
    let limit = limits::REQUEST_BYTES;
    let too_large = || {
        Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("the change is past the limit of {} MiB", limit >> 20))
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    Ok(Limited::new(body, limit).collect().await.map_err(|_| too_large())?.to_bytes())
}

impl Gate {
    /// The rest of its path. Another site can make a browser send requests here, even under a name of its own that it
    /// points at this machine, but then those name that site.
    fn admit<'r>(&self, request: &'r Request<Incoming>) -> Option<&'r str> {
        let is_own = |value: &HeaderValue, scheme: &str| {
            ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}:{}", self.port))
        };
        let (hosts, origins) = (request.headers().get_all(HOST), request.headers().get_all(ORIGIN));
        let is_local = request.headers().contains_key(HOST)
            && hosts.iter().all(|host| is_own(host, ""))
            && origins.iter().all(|origin| is_own(origin, "http://"));
        let (given, rest) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        // It takes as long wherever they differ.
        let difference = given.bytes().zip(self.secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        (is_local && given.len() == self.secret.len() && difference == 0).then_some(rest)
    }
}
