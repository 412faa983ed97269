//! The editor's server, spoken to as its page does. `tests/engines` drives the page itself.

mod changes;
mod guards;
mod lost_edits;
mod managing;
mod model;
mod problems;
mod renamed_art;
mod targets;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::art::aseprite_writer;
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

    /// Posts an action. The error is the reason why it was refused.
    fn act(&self, action: &Value) -> Result<Value, String> {
        let body = action.to_string();
        let head = "POST /SECRET/action HTTP/1.1\nHost: HOST\nContent-Type: application/json";
        let answer = self.ask(&format!("{head}\nContent-Length: {}", body.len()), body.as_bytes());
        let content: Value = serde_json::from_slice(&answer.body).unwrap();
        assert_ne!(answer.status, 500, "{action}");
        if answer.status == 200 { Ok(content) } else { Err(text(&content["error"])) }
    }

    /// Tells the editor that files have changed, as its page does on getting the focus. Returns the built state.
    fn refresh(&self) -> Value {
        self.act(&json!({ "kind": "refresh" })).unwrap();
        self.built()
    }

    /// Makes an edit on the present state.
    fn try_edit(&self, edit: Value) -> Result<Value, String> {
        let state = self.json("state");
        self.act(&json!({ "kind": "edit", "base": state["base"], "target": state["target"], "edit": edit }))
    }

    /// Makes an edit that must be saved and leave no problem.
    #[track_caller]
    fn edit(&self, edit: Value) -> Value {
        let answer = self.try_edit(edit).unwrap();
        assert_eq!(self.built()["problems"], json!([]));
        answer
    }

    /// Takes one step through the history. `kind` is `undo` or `redo`.
    #[track_caller]
    fn step(&self, kind: &str) -> Value {
        self.act(&json!({ "kind": kind, "base": self.json("state")["base"] })).unwrap()
    }

    /// What the list says about the atlas of this name.
    #[track_caller]
    fn atlas(&self, name: &str) -> Value {
        let state = self.built();
        let found = list(&state["atlases"]).iter().find(|atlas| atlas["name"] == name);
        found.unwrap_or_else(|| panic!("no atlas {name} in {}", state["atlases"])).clone()
    }

    fn atlas_names(&self) -> Vec<String> {
        list(&self.built()["atlases"]).iter().map(|atlas| text(&atlas["name"])).collect()
    }

    /// The sprites and animations of the atlas of this name.
    #[track_caller]
    fn art(&self, name: &str) -> Value {
        self.json(&format!("art/{}", text(&self.atlas(name)["art"])))
    }

    /// The first problem with this code.
    #[track_caller]
    fn problem(&self, code: &str) -> Value {
        let state = self.built();
        let found = list(&state["problems"]).iter().find(|problem| problem["code"] == code);
        found.unwrap_or_else(|| panic!("no {code} in {}", state["problems"])).clone()
    }

    /// Takes the offer to carry the settings of renamed art over. Returns the names that it has replaced.
    #[track_caller]
    fn carry_over(&self) -> Value {
        let renames = self.problem("renamed-art")["renames"].take();
        self.edit(json!({ "kind": "carryOver", "renames": renames }));
        renames
    }

    #[track_caller]
    fn pivot(&self, paths: &[&str], value: &str) {
        self.edit(set_sprites(id(None), sprites(paths), "pivot", json!(value)));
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

/// An Aseprite file of three frames, whose tags `walk` and `dash` both have the first two.
fn knight() -> Vec<u8> {
    use aseprite_writer::{Sprite, cel, layer, tags};
    let both = tags(&[("walk", 0, 1, 0, 0), ("dash", 0, 1, 0, 0)]);
    let file = Sprite::new(8, 8).frame(100, [layer("body"), both, cel(0, &pattern(8, 8, 50))]);
    file.frame(100, [cel(0, &pattern(8, 8, 51))]).frame(300, [cel(0, &pattern(8, 8, 52))]).bytes()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// The atlas of the table `atlas`, or that of one of its subfolders.
fn id(folder: Option<&str>) -> Value {
    json!({ "table": "atlas", "folder": folder })
}

/// The atlas of a table that has no `per-folder`.
fn table(name: &str) -> Value {
    json!({ "table": name, "folder": null })
}

fn sprites(paths: &[&str]) -> Value {
    json!({ "kind": "sprites", "paths": paths })
}

fn animation(name: &str) -> Value {
    json!({ "kind": "animation", "name": name })
}

fn set_sprites(atlas: Value, selection: Value, key: &str, value: Value) -> Value {
    json!({ "kind": "setSprites", "atlas": atlas, "selection": selection, "key": key, "value": value, "onlyForTarget": false })
}

/// `layer` may be an atlas's id.
fn set_option(layer: Value, key: &str, value: Value) -> Value {
    json!({ "kind": "setOption", "layer": layer, "key": key, "value": value })
}

fn change_animation(atlas: Value, name: &str, change: Value) -> Value {
    json!({ "kind": "changeAnimation", "atlas": atlas, "name": name, "change": change })
}
