//! Answers each request of the page. No path of a request is a path on the disk.

use std::fmt::Write;

use hyper::StatusCode;
use serde_json::{Value, json};

use super::session::Session;
use super::{changes, state};
use crate::decode;
use crate::export::viewer::{self, modules};
use crate::model::Diagnostic;
use crate::pipeline::plain_png;
use crate::support::{files, limits};

/// The name and the text of each script and style sheet of the editor's page.
const MODULES: &[(&str, &str)] = modules!("page":
    "main.js", "link.js", "project.js", "controls.js", "header.js", "problems.js", "start.js", "settings.js", "stage.js",
    "subject.js", "tools.js", "pivot.js", "nine-slice.js", "hit-area.js", "slice.js", "timeline.js", "editor.css"
);

/// The answer to a request, without the headers that all answers have.
pub(super) struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    fn ok(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, content_type, body: body.into() }
    }

    fn json(value: &Value) -> Self {
        Self::ok("application/json", value.to_string())
    }

    /// An answer that refuses the request, with a reason for the page to show.
    pub fn refusal(status: StatusCode, reason: &str) -> Self {
        Self { status, ..Self::json(&json!({ "error": reason })) }
    }

    /// A refusal whose reason is a diagnostic.
    fn conflict(session: &Session, diagnostic: &Diagnostic) -> Self {
        Self::refusal(StatusCode::CONFLICT, &state::message_for_page(diagnostic, session.config_file()))
    }
}

/// Answers a GET request. `path` is what follows the secret.
pub(super) fn get(session: &Session, path: &str) -> Reply {
    let parts: Vec<&str> = path.split('/').collect();
    let reply = match parts[..] {
        [""] => Some(Reply::ok("text/html; charset=utf-8", html())),
        ["export", "preview", name] => module(viewer::MODULES, name),
        ["editor", "page", name] => module(MODULES, name),
        ["state"] => Some(project_state(session, None)),
        ["state", seen_revision] => Some(project_state(session, seen_revision.parse().ok())),
        ["atlas", id, scale_index] => atlas(session, id, scale_index),
        ["page", key, page_index, version] => page_file(session, key, page_index, version),
        ["sheet", id] => sheet_image(session, id),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::refusal(StatusCode::NOT_FOUND, "there is no such thing, or not any more"))
}

/// Makes the change that the page has posted, and answers with the state after it.
pub(super) fn post_change(session: &Session, body: &[u8]) -> Reply {
    let Ok(change) = serde_json::from_slice(body) else {
        return Reply::refusal(StatusCode::BAD_REQUEST, "the change is not JSON");
    };
    match changes::apply(session, &change) {
        Ok(()) => project_state(session, None),
        Err(diagnostic) => Reply::conflict(session, &diagnostic),
    }
}

/// The HTML of the editor's page.
fn html() -> String {
    let head = r#"<link rel="stylesheet" href="editor/page/editor.css">"#;
    let mut html = String::new();
    let written = viewer::write_page(&mut html, head, |out| out.write_str(include_str!("page/editor.html")));
    written.expect("writing to a string cannot fail");
    html
}

/// The script or the style sheet of this name.
fn module(modules: &[(&str, &'static str)], name: &str) -> Option<Reply> {
    let &(_, text) = modules.iter().find(|(known, _)| *known == name)?;
    let content_type =
        if name.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
    Some(Reply::ok(content_type, text))
}

/// The state of the project. If the page has seen the present revision, this waits a while for the next.
fn project_state(session: &Session, seen_revision: Option<u64>) -> Reply {
    Reply::json(&state::of_project(session, &session.snapshot_after(seen_revision)))
}

/// The pages, sprites and animations of one scale of an atlas.
fn atlas(session: &Session, id: &str, scale_index: &str) -> Option<Reply> {
    let view = session.snapshot().views.into_iter().find(|view| state::id_of_atlas(view) == id)?;
    Some(Reply::json(&state::of_atlas(&view, scale_index.parse().ok()?)?))
}

/// The image of one page of an atlas. `version` names a lossy format, and any other word gives the exact pixels.
fn page_file(session: &Session, key: &str, page_index: &str, version: &str) -> Option<Reply> {
    let views = session.snapshot().views;
    let key = u128::from_str_radix(key, 16).ok()?;
    let preview = views.iter().flat_map(|view| &view.previews).find(|preview| preview.key == key)?;
    let page = preview.pages.get(page_index.parse::<usize>().ok()?)?;
    Some(Reply::ok("application/octet-stream", page.file(version)))
}

/// A file of art as a plain PNG, so that the page sees it as the build does, whatever its type and its colour profile.
fn sheet_image(session: &Session, id: &str) -> Option<Reply> {
    let file = session.snapshot().find_sheet(id)?.file;
    let bytes = files::read_bytes(&file, limits::IMAGE_FILE_BYTES).map_err(Diagnostic::from);
    Some(match bytes.and_then(|bytes| decode::page::decode(bytes, &file)) {
        Ok(image) => Reply::ok("image/png", plain_png(&image)),
        Err(diagnostic) => Reply::conflict(session, &diagnostic.in_file(&file)),
    })
}
