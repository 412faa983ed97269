//! HTTP on the loopback address, and the guards that let no one in but the page that the user has opened.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HOST, HeaderValue, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tempfile::TempPath;

use super::protocol::Action;
use super::routes::{self, Reply};
use super::session::Session;
use crate::model::{Error, ErrorKind, Result, diagnostic};
use crate::output;
use crate::support::limits;
use crate::support::locks::lock;

/// The headers of every response. They keep other sites from embedding it, and the page from loading anything else.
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

/// What every connection needs: the means to check a request, and the session to answer it from.
pub(super) struct Server {
    port: u16,
    /// The random text that the path of every request must start with.
    secret: String,
    session: Arc<Session>,
    /// The file that leads a browser to the page, until a request shows that it has.
    redirect: Mutex<Option<TempPath>>,
}

/// One connection. If Quit has come over it, the session ends once the answer is sent or the page has hung up.
struct Connection {
    server: Arc<Server>,
    has_quit: AtomicBool,
}

impl Drop for Connection {
    fn drop(&mut self) {
        if *self.has_quit.get_mut() {
            self.server.session.end(ExitCode::SUCCESS);
        }
    }
}

/// Starts the server on a thread of its own.
pub(super) fn start(port: u16, session: Arc<Session>) -> Result<Arc<Server>> {
    listen(port, session).map_err(|cause| {
        let fault = diagnostic!(OutOfResources, "cannot listen on port {port}: {cause}; choose another --port");
        Error::new(ErrorKind::Output, fault)
    })
}

/// Does the work of [`start`], and fails with the system's own error.
fn listen(port: u16, session: Arc<Session>) -> io::Result<Arc<Server>> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    let secret = format!("{:032x}", u128::from_le_bytes(random));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let server = Arc::new(Server { port, secret, session, redirect: Mutex::default() });
    let serving = Arc::clone(&server);
    std::thread::spawn(move || runtime.block_on(accept_forever(listener, serving)));
    Ok(server)
}

/// Serves each connection in a task of its own.
async fn accept_forever(listener: tokio::net::TcpListener, server: Arc<Server>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Too many files are open, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = Arc::new(Connection { server: Arc::clone(&server), has_quit: AtomicBool::new(false) });
        let service = service_fn(move |request| respond(Arc::clone(&connection), request));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).max_buf_size(1 << 16);
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}

/// Turns the reply to a request into an HTTP response.
async fn respond(connection: Arc<Connection>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let Reply { status, content_type, body } =
        answer(Arc::clone(&connection), request).await.unwrap_or_else(|refusal| refusal);
    let mut response = Response::new(Full::new(Bytes::from(body)));
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", content_type)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    if connection.has_quit.load(Ordering::SeqCst) {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    Ok(response)
}

/// Checks a request, and passes it to its route on a thread that may block. `Err` is a reply that refuses it.
async fn answer(connection: Arc<Connection>, request: Request<Incoming>) -> Result<Reply, Reply> {
    let forbidden = || Reply::refusal(StatusCode::FORBIDDEN, "open the address that atlasmith has printed");
    let path = connection.server.admit(&request).ok_or_else(forbidden)?.to_owned();
    connection.server.remove_redirect();
    let is_json =
        request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let action = match (request.method(), path.as_str()) {
        (&Method::GET, _) => None,
        (&Method::POST, "action") if is_json => Some(read_body(request.into_body()).await?),
        _ => return Err(Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "an action is JSON, posted to `action`")),
    };
    let work = move || {
        let session = &connection.server.session;
        let Some(body) = action else { return routes::get(session, &path) };
        let Ok(action) = serde_json::from_slice(&body) else {
            return Reply::refusal(StatusCode::BAD_REQUEST, "that is no action which the editor knows");
        };
        let reply = routes::post(session, &action);
        connection.has_quit.fetch_or(action == Action::Quit && reply.status == StatusCode::OK, Ordering::SeqCst);
        reply
    };
    let failed = |_| Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, "the editor has a fault; see its terminal");
    tokio::task::spawn_blocking(work).await.map_err(failed)
}

/// Reads the body of a request, unless it is past the limit.
async fn read_body(body: Incoming) -> Result<Bytes, Reply> {
    let limit = limits::REQUEST_BYTES;
    let too_large = || {
        Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, &format!("the change is past the limit of {} MiB", limit >> 20))
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    Ok(Limited::new(body, limit).collect().await.map_err(|_| too_large())?.to_bytes())
}

impl Server {
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Writes a file that leads a browser to the page, and returns its path.
    pub fn write_redirect(&self) -> io::Result<PathBuf> {
        Ok(lock(&self.redirect).insert(output::write_redirect(&self.address())?).to_path_buf())
    }

    pub fn remove_redirect(&self) {
        lock(&self.redirect).take();
    }

    /// The part of a request's path after the secret, or `None` if the request is not from the editor's own page.
    ///
    /// Another site can make a browser send requests here, even under a name of its own that it points at the loopback
    /// address. Their `Host` or `Origin` header then names that site.
    fn admit<'r>(&self, request: &'r Request<Incoming>) -> Option<&'r str> {
        let is_own = |value: &HeaderValue, scheme: &str| {
            ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}:{}", self.port))
        };
        let headers = request.headers();
        let is_local = headers.contains_key(HOST)
            && headers.get_all(HOST).iter().all(|host| is_own(host, ""))
            && headers.get_all(ORIGIN).iter().all(|origin| is_own(origin, "http://"));
        let (given_secret, rest) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        (is_local && self.is_secret(given_secret)).then_some(rest)
    }

    /// Whether this is the secret. The comparison takes as long wherever the two differ, so its time tells nothing.
    fn is_secret(&self, given: &str) -> bool {
        let difference = given.bytes().zip(self.secret.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        given.len() == self.secret.len() && difference == 0
    }
}
