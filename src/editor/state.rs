//! The JSON that tells the page about the project and its atlases. `page/project.js` has its types.
//!
//! A user's text is never the key of an object.

use std::path::Path;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::document::{Document, Scope};
use super::history::{self, Direction};
use super::keys::to_json;
use super::session::Session;
use super::snapshot::{Problem, Snapshot, id_of_sheet};
use super::view::{Sheet, UnscaledSprite, View};
use crate::config::{HitSource, OptionKind, OptionSpec, grouped_specs};
use crate::export::engines::EngineSpec;
use crate::export::viewer;
use crate::model::{Cutting, Description, Diagnostic, Grid, NineSlice, PageReport, Pivot, Slice, Spelling};
use crate::support::files;

/// How many errors and warnings are sent at most. It is more than an artist will read.
const MOST_PROBLEMS: usize = 500;

/// The id by which the page asks for an atlas. It changes whenever [`of_atlas`] would give something else.
pub(super) fn id_of_atlas(view: &View) -> String {
    format!("{:x}", xxh3_64(format!("{:?} {:?} {:?}", view.fingerprint, view.table, view.name).as_bytes()))
}

/// The state of the whole project: the config as it is on the disk now, and a summary of the build in the snapshot.
pub(super) fn of_project(session: &Session, snapshot: &Snapshot) -> Value {
    let file = session.config_file();
    let history = session.history();
    let bytes = history::read_config(file).ok();
    let hash = bytes.as_deref().map_or(0, history::hash_of);
    let text = bytes.and_then(|bytes| files::decode_text(&bytes).ok());
    let document = text.and_then(|text| Document::parse(&text).ok());

    let build_has_read_it = snapshot.config_hash == Some(hash);
    let config_errors = if build_has_read_it { &snapshot.config_errors[..] } else { &[] };
    // Without a config, the page offers the engines to start one for, and shows no problems.
    let mut engines: Option<Vec<Value>> = None;
    let mut problems = Vec::new();
    if file.symlink_metadata().is_err() {
        engines = Some(EngineSpec::all().map(|spec| json!([spec.engine.to_string(), spec.label])).collect());
    } else {
        let shown = config_errors.iter().chain(&snapshot.problems).take(MOST_PROBLEMS);
        problems.extend(shown.map(|problem| problem_json(problem, file)));
    }
    let atlases: Vec<Value> = snapshot.views.iter().map(|view| atlas_summary(view)).collect();
    let options: Vec<Value> = grouped_specs().iter().map(|(group, spec)| option_json(group, spec)).collect();
    json!({
        "revision": snapshot.revision,
        "file": file.file_name().map(|name| name.to_string_lossy()),
        "folder": files::resolve(file.parent().unwrap_or(Path::new(""))).to_string_lossy(),
        "engines": engines,
        "base": format!("{hash:x}"),
        "isBuilt": build_has_read_it && !snapshot.is_building,
        "isConfigFaulty": !config_errors.is_empty(),
        "canUndo": history.can_step(Direction::Undo, hash),
        "canRedo": history.can_step(Direction::Redo, hash),
        "atlases": atlases,
        "problems": problems,
        "options": options,
        "scopes": document.as_ref().map_or(Vec::new(), scopes_json),
    })
}

/// An atlas as the list of atlases shows it: its names, and its figures at each scale.
fn atlas_summary(view: &View) -> Value {
    let mut scales = Vec::new();
    for (&scale, description) in view.scales.iter().zip(&view.descriptions) {
        scales.push(scale_summary(scale, description, &view.page_reports));
    }
    json!({
        "id": id_of_atlas(view),
        "name": view.name,
        "table": view.table,
        "subfolder": view.subfolder,
        "sprites": view.sprites.len(),
        "scales": scales,
    })
}

/// The figures of one scale. They count what a game loads, which is the first file of each page and of each of its
/// maps.
fn scale_summary(scale: f64, description: &Description, reports: &[PageReport]) -> Value {
    let is_loaded = |file: &str| {
        let mut pages = description.pages.iter().map(|page| &page.atlas);
        pages.any(|page| page.name == file || page.maps.values().any(|map| map == file))
    };
    let loaded: Vec<&PageReport> = reports.iter().filter(|report| is_loaded(&report.file)).collect();
    let mut filled_area = 0.0;
    let mut total_area = 0.0;
    for page in loaded.iter().filter(|report| report.map.is_none()) {
        let area = f64::from(page.w) * f64::from(page.h);
        filled_area += page.fill * area;
        total_area += area;
    }
    json!({
        "scale": scale,
        "pages": description.pages.len(),
        "fill": filled_area / total_area,
        "memory": loaded.iter().map(|report| report.gpu_bytes).sum::<u64>(),
        "bytes": loaded.iter().map(|report| report.bytes).sum::<u64>(),
    })
}

/// An error or a warning. What it concerns is in fields, so that the page never has to read its text.
fn problem_json(problem: &Problem, config_file: &Path) -> Value {
    let diagnostic = &problem.diagnostic;
    let mut options = Vec::new();
    for key in diagnostic.options() {
        if !options.contains(&key) {
            options.push(key);
        }
    }
    let sheet = problem
        .sheet
        .as_ref()
        .map(|sheet| json!({ "id": id_of_sheet(&sheet.table, &sheet.path), "path": sheet.path, "slice": null }));
    json!({
        "isError": problem.is_error,
        "code": diagnostic.code(),
        "atlas": diagnostic.atlas(),
        "sprites": diagnostic.sprites(),
        "options": options,
        "text": message_for_page(diagnostic, config_file),
        "sheet": sheet,
    })
}

/// The text of a diagnostic as the page shows it: options are config keys, and paths start at the config's folder.
pub(super) fn message_for_page(diagnostic: &Diagnostic, config_file: &Path) -> String {
    let folder = config_file.parent().unwrap_or(Path::new(""));
    let mut shown = diagnostic.clone().spelt(&Spelling::KEYS);
    if let Some(inner) = diagnostic.file().and_then(|file| file.strip_prefix(folder).ok()) {
        let inner = inner.strip_prefix(".").unwrap_or(inner);
        if !inner.as_os_str().is_empty() {
            shown = shown.in_file(inner);
        }
    }
    // A cause may name further files, such as two that give the same sprite. No field holds those.
    let mut text = shown.to_string();
    for prefix in [folder.join(".").join(""), folder.join("")] {
        let prefix = prefix.to_string_lossy();
        text = text.strip_prefix(&*prefix).unwrap_or(&text).replace(&format!(" {prefix}"), " ");
    }
    text
}

/// What the page needs to make the control for an option. `group` is the heading that it stands under.
fn option_json(group: &str, spec: &OptionSpec) -> Value {
    let shape = match spec.shape {
        OptionKind::Switch => "switch",
        OptionKind::Single => "single",
        OptionKind::List => "list",
    };
    json!({
        "key": spec.key,
        "group": group,
        "help": spec.help,
        "hint": spec.value_name,
        "default": spec.default.join(","),
        "shape": shape,
        "choices": spec.choices,
    })
}

/// The top of the file, each table and each subfolder, with the options that each sets.
fn scopes_json(document: &Document) -> Vec<Value> {
    let mut scopes = vec![scope_json(document, Scope::TOP)];
    for table in names_of_tables(document, Scope::TOP, "atlas") {
        let scope = Scope { table: Some(table), subfolder: None };
        scopes.push(scope_json(document, scope));
        for subfolder in names_of_tables(document, scope, "folder") {
            scopes.push(scope_json(document, Scope { subfolder: Some(subfolder), ..scope }));
        }
    }
    scopes
}

/// The names of the tables under a key of a scope, such as the `ui` of `[atlas.ui]`.
fn names_of_tables<'d>(document: &'d Document, scope: Scope, key: &str) -> Vec<&'d str> {
    match document.get(scope).and_then(|table| table.get(key)?.as_table_like()) {
        Some(tables) => tables.iter().map(|(name, _)| name).collect(),
        None => Vec::new(),
    }
}

/// One scope, with the key and the value of each option that it sets.
fn scope_json(document: &Document, scope: Scope) -> Value {
    let mut values = Vec::new();
    if let Some(table) = document.get(scope) {
        for (key, item) in table.iter() {
            if !matches!(key, "atlas" | "folder" | "rule" | "animation") {
                values.push(json!([key, to_json(item)]));
            }
        }
    }
    json!({ "table": scope.table, "subfolder": scope.subfolder, "values": values })
}

/// One scale of an atlas as the preview has it, with the art that it was made from.
pub(super) fn of_atlas(view: &View, scale_index: usize) -> Option<Value> {
    let description = view.descriptions.get(scale_index)?;
    let preview = view.previews.get(scale_index)?;
    let mut atlas = viewer::atlas_json(description, &preview.pages);
    atlas["pixels"] = format!("{:x}", preview.key).into();
    atlas["implied"] = view.implied.iter().cloned().collect();
    atlas["art"] = view.sprites.iter().map(sprite_json).collect();
    atlas["sheets"] = view.sheets.iter().map(|sheet| sheet_json(&view.table, sheet)).collect();
    Some(atlas)
}

/// A sprite's settings for the page's tools, all in pixels of its art.
fn sprite_json(sprite: &UnscaledSprite) -> Value {
    let size = sprite.size;
    let pivot = sprite.pivot.and_then(|pivot| match pivot {
        Pivot::Fraction(x, y) => Some([x * f64::from(size.w), y * f64::from(size.h)]),
        Pivot::Pixels(x, y) => Some([x, y]),
        Pivot::None => None,
    });
    let hit_area = match &sprite.hit_area {
        HitSource::Traced(kind) => json!(kind.to_string()),
        HitSource::Points(points) => json!(points[..]),
    };
    json!({
        "name": sprite.name,
        "path": sprite.aliases[0],
        "size": [size.w, size.h],
        "pivot": pivot,
        "nineSlice": sprite.nine_slice.map(|NineSlice { left, top, right, bottom }| [left, top, right, bottom]),
        "hit": hit_area,
        "sheet": sprite.sheet_index,
    })
}

/// An image that can be sliced, and how it is sliced now.
fn sheet_json(table: &str, sheet: &Sheet) -> Value {
    let slice = match sheet.slice.map(|Slice(cutting)| cutting) {
        None | Some(Cutting::None) => Value::Null,
        Some(Cutting::Islands) => "islands".into(),
        Some(Cutting::Grid(Grid { cell, columns, rows, margin, spacing, by_columns })) => json!({
            "cell": cell.map(|cell| [cell.w, cell.h]),
            "count": [columns, rows],
            "margin": [margin.w, margin.h],
            "spacing": [spacing.w, spacing.h],
            "byColumns": by_columns,
        }),
    };
    json!({ "id": id_of_sheet(table, &sheet.path), "path": sheet.path, "slice": slice })
}
