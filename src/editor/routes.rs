//! Answers each request of the page. No request can name a file to be read.

use std::fmt::Write;
use std::sync::Arc;

use hyper::StatusCode;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::json;

use super::project::Project;
use super::protocol::Action;
use super::session::Session;
use super::{actions, art, folders, problems, savings, state};
use crate::decode;
use crate::export::viewer::{self, modules};
use crate::model::Diagnostic;
use crate::pipeline::plain_png;

/// The name and the text of each script and style sheet of the editor's page.
const MODULES: &[(&str, &str)] = modules!("page":
    "actions.js", "animation-edits.js", "art.js", "atlas-list.js", "chosen.js", "clicks.js", "controls.js", "drawer.js",
    "editor.css", "exceptions.js", "fields.js", "figures.js", "files.js", "folders.js", "grid.js", "header.js",
    "hit-area.js", "ids.js", "keys.js", "layers.js", "main.js", "nine-slice.js", "pictures.js", "pivot.js",
    "problems.js", "project.js", "savings.js", "server.js", "settings.js", "slice.js", "split.js", "stage.js",
    "start.js", "store.js", "strip.js", "subject.js", "sync.js", "targets.js", "timeline.js", "tools.js"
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

    fn json(value: &impl Serialize) -> Self {
        Self::ok("application/json", serde_json::to_vec(value).expect("keys are text"))
    }

    /// An answer that refuses the request, with a reason for the page to show.
    pub fn refusal(status: StatusCode, reason: &str) -> Self {
        Self { status, ..Self::json(&json!({ "error": reason })) }
    }

    /// A refusal whose reason is a diagnostic.
    fn conflict(session: &Session, diagnostic: &Diagnostic) -> Self {
        Self::refusal(StatusCode::CONFLICT, &problems::message_for_page(diagnostic, session.config_file()))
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
        ["catalog"] => Some(Reply::json(&art::catalog())),
        ["art", key] => art_of_atlas(session, key),
        ["folders", path] => folders_inside(session, path),
        ["new-folders"] => project(session).map(|project| Reply::json(&folders::with_new_art(&project))),
        ["savings"] => project(session).map(|project| match savings::of(&project) {
            Ok(savings) => Reply::json(&savings),
            Err(error) => Reply::conflict(session, &error.diagnostics()[0]),
        }),
        ["atlas", key, scale_index] => built_atlas(session, key, scale_index),
        ["page", key, page_index, version] => page_file(session, key, page_index, version),
        ["sheet", id] => sheet_image(session, id),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::refusal(StatusCode::NOT_FOUND, "there is no such thing, or not any more"))
}

/// Carries out the action that the page has posted, and answers with the state after it.
pub(super) fn post(session: &Session, action: &Action) -> Reply {
    match actions::carry_out(session, action) {
        Ok(answer) => Reply::json(&answer),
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
    session.wait_for_news(seen_revision);
    Reply::json(&state::of(session, &mut session.workspace()))
}

/// The project as the page was last told of it.
fn project(session: &Session) -> Option<Arc<Project>> {
    session.workspace().project.clone()
}

/// The sprites and animations of an atlas, unless the project has changed since the page got the key.
fn art_of_atlas(session: &Session, key: &str) -> Option<Reply> {
    let (generation, index) = key.split_once('-')?;
    let workspace = session.workspace();
    let project = workspace.project.clone().filter(|_| generation.parse() == Ok(workspace.generation))?;
    drop(workspace);
    Some(Reply::json(&art::of(&project, project.atlases.get(index.parse::<usize>().ok()?)?)))
}

fn folders_inside(session: &Session, path: &str) -> Option<Reply> {
    let path = percent_decode_str(path).decode_utf8().ok()?;
    Some(Reply::json(&folders::inside(&*project(session)?, &path)?))
}

/// One scale of a built atlas as the viewer reads it, with the key of its pages' images.
fn built_atlas(session: &Session, key: &str, scale_index: &str) -> Option<Reply> {
    let view = session.status().results.views.iter().find(|view| view.key == key).cloned()?;
    let scale_index: usize = scale_index.parse().ok()?;
    let preview = view.previews.get(scale_index)?;
    let mut atlas = viewer::atlas_json(view.descriptions.get(scale_index)?, &preview.pages);
    atlas["pixels"] = format!("{:x}", preview.key).into();
    Some(Reply::json(&atlas))
}

/// The image of one page of an atlas. `version` names a lossy format, and any other word gives the exact pixels.
fn page_file(session: &Session, key: &str, page_index: &str, version: &str) -> Option<Reply> {
    let views = session.status().results.views.clone();
    let key = u128::from_str_radix(key, 16).ok()?;
    let preview = views.iter().flat_map(|view| &view.previews).find(|preview| preview.key == key)?;
    let page = preview.pages.get(page_index.parse::<usize>().ok()?)?;
    Some(Reply::ok("application/octet-stream", page.file(version)))
}

/// A file of art as a plain PNG, so that the page sees it as the build does, whatever its type and its colour profile.
fn sheet_image(session: &Session, id: &str) -> Option<Reply> {
    let project = project(session)?;
    let sheets = project.atlases.iter().flat_map(|atlas| &atlas.sheets);
    let file = sheets.map(|sheet| &sheet.disk_path).find(|file| art::id_of_sheet(file) == id)?.clone();
    Some(match decode::page::load(&file) {
        Ok(image) => Reply::ok("image/png", plain_png(&image)),
        Err(diagnostic) => Reply::conflict(session, &diagnostic.in_file(&file)),
    })
}
