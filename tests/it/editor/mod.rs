//! The editor's server, spoken to as its page does. `tests/engines` drives the page itself.

mod changes;
mod guards;
mod problems;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, pattern};

/// It stops when it is dropped.
struct Server {
    child: Child,
    port: u16,
    secret: String,
}

struct Answer {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Server {
    fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().split_once("http://127.0.0.1:").unwrap_or_else(|| panic!("no address in {line}")).1;
        let (port, secret) = address.trim_end_matches('/').split_once('/').unwrap();
        Self { child, port: port.parse().unwrap(), secret: secret.to_owned() }
    }

    fn of(sandbox: &Sandbox) -> Self {
        let server = Self::start(sandbox.command("edit --no-open"));
        server.built();
        server
    }

    /// `head` is the request line and the headers, with `SECRET` and `HOST` for those.
    fn ask(&self, head: &str, body: &[u8]) -> Answer {
        let head = head.replace("SECRET", &self.secret).replace("HOST", &format!("127.0.0.1:{}", self.port));
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        // A server that refuses may hang up before all is sent.
        let _ =
            stream.write_all(&[head.replace('\n', "\r\n").as_bytes(), b"\r\nConnection: close\r\n\r\n", body].concat());
        let mut answer = Vec::new();
        let _ = stream.read_to_end(&mut answer);
        let Some(end) = answer.windows(4).position(|four| four == b"\r\n\r\n") else {
            return Answer { status: 0, head: String::new(), body: answer };
        };
        let head = String::from_utf8_lossy(&answer[..end]).into_owned();
        Answer { status: head[9..12].parse().unwrap(), head, body: answer[end + 4..].to_vec() }
    }

    fn get(&self, path: &str) -> Answer {
        self.ask(&format!("GET /SECRET/{path} HTTP/1.1\nHost: HOST"), b"")
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).body).unwrap()
    }

    /// The state, once it follows from the config file as that is now.
    fn built(&self) -> Value {
        let mut state = self.json("state");
        for _ in 0..20 {
            if state["isBuilt"] == true {
                return state;
            }
            state = self.json(&format!("state/{}", state["revision"]));
        }
        panic!("no build: {state}");
    }

    /// Returns the refusal, if there is one. The change is for the table and the atlas `atlas` unless it says otherwise.
    fn try_change(&self, change: Value) -> Option<String> {
        let mut whole = json!({ "base": self.built()["base"], "table": "atlas", "atlas": "atlas" });
        whole.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let body = whole.to_string();
        let head = format!(
            "POST /SECRET/change HTTP/1.1\nHost: HOST\nContent-Type: application/json\nContent-Length: {}",
            body.len()
        );
        let answer: Value = serde_json::from_slice(&self.ask(&head, body.as_bytes()).body).unwrap();
        answer["error"].as_str().map(str::to_owned)
    }

    #[track_caller]
    fn change(&self, change: Value) {
        assert_eq!(self.try_change(change), None);
        assert_eq!(self.built()["problems"], json!([]));
    }

    #[track_caller]
    fn pivot(&self, sprites: &[&str], value: impl Into<Value>) {
        self.change(json!({ "kind": "rule", "sprites": sprites, "key": "pivot", "value": value.into() }));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

const SPRITES: [&str; 7] =
    ["a.png", "b[1].png", "b1.png", "hero/idle.png", "hero/run_1.png", "hero/run_2.png", "hero/run_3.png"];
const TABLE: &str = "[atlas.atlas]\ninput = 'art'\n";

fn project(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (n, name) in (0..).zip(SPRITES) {
        sandbox.png(format!("art/{name}"), &pattern(8, 8, n));
    }
    sandbox.write("atlasmith.toml", config);
    sandbox
}
