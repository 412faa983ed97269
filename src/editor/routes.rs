//! What each path of the editor gives. None of them is a path on the disk.

use std::fmt::{Display, Write};

use hyper::StatusCode;
use serde_json::{Value, json};

use super::session::Session;
use super::{changes, state};
use crate::decode;
use crate::export::viewer::{self, modules};
use crate::model::Diagnostic;
use crate::pipeline::plain_png;
use crate::support::{files, limits};

const MODULES: &[(&str, &str)] = modules!("page":
    "main.js", "link.js", "project.js", "controls.js", "header.js", "problems.js", "start.js", "settings.js", "stage.js",
    "subject.js", "tools.js", "pivot.js", "nine-slice.js", "hit-area.js", "slice.js", "timeline.js", "editor.css"
);

pub(super) struct Reply {
    pub status: StatusCode,
    pub kind: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    fn ok(kind: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, kind, body: body.into() }
    }

    fn json(value: &Value) -> Self {
        Self::ok("application/json", value.to_string())
    }

    pub fn refusal(status: StatusCode, cause: impl Display) -> Self {
        Self { status, ..Self::json(&json!({ "error": cause.to_string() })) }
    }
}

pub(super) fn get(session: &Session, path: &str) -> Reply {
    let parts = Vec::from_iter(path.split('/'));
    let reply = match parts[..] {
        [""] => Some(Reply::ok("text/html; charset=utf-8", page())),
        ["export", "preview", name] => module(viewer::MODULES, name),
        ["editor", "page", name] => module(MODULES, name),
        ["state"] => Some(Reply::json(&state::of_project(session, &session.snapshot(None)))),
        ["state", after] => Some(Reply::json(&state::of_project(session, &session.snapshot(after.parse().ok())))),
        ["atlas", id, scale] => atlas(session, id, scale),
        ["page", key, page, version] => page_file(session, key, page, version),
        ["sheet", id] => sheet(session, id),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::refusal(StatusCode::NOT_FOUND, "there is no such thing, or not any more"))
}

pub(super) fn change(session: &Session, body: &[u8]) -> Reply {
    let Ok(change) = serde_json::from_slice(body) else {
        return Reply::refusal(StatusCode::BAD_REQUEST, "the change is not JSON");
    };
    match changes::apply(session, &change) {
        Ok(()) => Reply::json(&state::of_project(session, &session.snapshot(None))),
        Err(fault) => Reply::refusal(StatusCode::CONFLICT, fault),
    }
}

fn page() -> String {
    let (mut page, head) = (String::new(), r#"<link rel="stylesheet" href="editor/page/editor.css">"#);
    let written = viewer::write_page(&mut page, head, |out| out.write_str(include_str!("page/editor.html")));
    written.expect("writing to a string cannot fail");
    page
}

fn module(modules: &[(&str, &'static str)], name: &str) -> Option<Reply> {
    let &(_, text) = modules.iter().find(|(known, _)| *known == name)?;
    Some(Reply::ok(
        if name.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" },
        text,
    ))
}

fn atlas(session: &Session, id: &str, scale: &str) -> Option<Reply> {
    let view = session.snapshot(None).views.into_iter().find(|view| state::id_of(view) == id)?;
    Some(Reply::json(&state::of_atlas(&view, scale.parse().ok()?)?))
}

fn page_file(session: &Session, key: &str, page: &str, version: &str) -> Option<Reply> {
    let (views, key) = (session.snapshot(None).views, u128::from_str_radix(key, 16).ok()?);
    let shown = views.iter().flat_map(|view| &view.shown).find(|shown| shown.key == key)?;
    let page = shown.pages.get(page.parse::<usize>().ok()?)?;
    let lossy = page.lossy.iter().find(|(format, _)| format.to_string() == version);
    Some(Reply::ok("application/octet-stream", lossy.map_or(&page.exact, |(_, file)| file).clone()))
}

/// A file of art as the build sees it, whatever its type and its colour profile.
fn sheet(session: &Session, id: &str) -> Option<Reply> {
    let file = session.snapshot(None).sheet(id)?.file;
    let read = || -> Result<_, Diagnostic> {
        decode::page::decode(files::read_bytes(&file, limits::IMAGE_FILE_BYTES)?, &file)
    };
    Some(match read() {
        Ok(image) => Reply::ok("image/png", plain_png(&image)),
        Err(fault) => Reply::refusal(StatusCode::CONFLICT, fault.in_file(&file)),
    })
}
