//! What the page is told, as JSON. `page/project.js` has its types. A user's text is never a key.

use std::path::Path;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::document::{Document, Scope, to_json};
use super::history;
use super::session::{Problem, Session, Snapshot, id_of_sheet};
use super::view::{Art, Sheet, View};
use crate::config::{Hit, Shape, Spec, grouped_specs};
use crate::export::viewer;
use crate::migrate::engines::ENGINES;
use crate::model::{Cutting, Description, Grid, NineSlice, PageReport, Pivot, Slice};
use crate::support::files;

/// More than an artist will read.
const MOST_PROBLEMS: usize = 500;

/// It changes with everything that [`of_atlas`] tells.
pub(super) fn id_of(view: &View) -> String {
    format!("{:x}", xxh3_64(format!("{:?} {:?} {:?}", view.fingerprint, view.table, view.name).as_bytes()))
}

pub(super) fn of_project(session: &Session, snapshot: &Snapshot) -> Value {
    let (file, history) = (session.file(), session.history());
    let bytes = history::read(file).ok();
    let stamp = bytes.as_deref().map_or(0, history::stamp);
    let [can_undo, can_redo] = history.steps(stamp);
    let document = bytes.and_then(|bytes| Document::parse(&files::decode_text(&bytes).ok()?).ok());
    let is_new = file.symlink_metadata().is_err();
    let config_faults = if snapshot.config == Some(stamp) { &snapshot.config_faults[..] } else { &[] };
    let problems = config_faults.iter().chain(&snapshot.problems).filter(|_| !is_new);
    json!({
        "revision": snapshot.revision,
        "file": file.file_name().map(|name| name.to_string_lossy()),
        "folder": files::resolve(file.parent().unwrap_or(Path::new(""))).to_string_lossy(),
        "engines": is_new.then(|| Value::from_iter(ENGINES.iter().map(|engine| json!([engine.word, engine.label])))),
        "base": format!("{stamp:x}"),
        "isBuilt": snapshot.config == Some(stamp) && !snapshot.is_building,
        "isConfigFaulty": !config_faults.is_empty(),
        "canUndo": can_undo,
        "canRedo": can_redo,
        "atlases": Value::from_iter(snapshot.views.iter().map(|view| summary(view))),
        "problems": Value::from_iter(problems.take(MOST_PROBLEMS).map(|one| problem(one, file))),
        "options": Value::from_iter(grouped_specs().iter().map(option)),
        "scopes": document.as_ref().map_or(Vec::new(), scopes),
    })
}

/// A game loads one scale, and the first file of each page and of each of its maps.
fn summary(view: &View) -> Value {
    let scale = |(scale, description): (&f64, &Description)| {
        let is_loaded = |file: &str| {
            let mut pages = description.pages.iter().map(|page| &page.atlas);
            pages.any(|page| page.name == file || page.maps.values().any(|map| map == file))
        };
        let files = Vec::from_iter(view.reports.iter().filter(|report| is_loaded(&report.file)));
        let area = |report: &&&PageReport| f64::from(report.w) * f64::from(report.h);
        let pages = Vec::from_iter(files.iter().filter(|report| report.map.is_none()));
        json!({
            "scale": scale,
            "pages": description.pages.len(),
            "fill": pages.iter().map(|page| page.fill * area(page)).sum::<f64>() / pages.iter().map(area).sum::<f64>(),
            "memory": files.iter().map(|report| report.gpu_bytes).sum::<u64>(),
            "bytes": files.iter().map(|report| report.bytes).sum::<u64>(),
        })
    };
    json!({
        "id": id_of(view),
        "name": view.name,
        "table": view.table,
        "subfolder": view.subfolder,
        "sprites": view.sprites.len(),
        "scales": Value::from_iter(view.scales.iter().zip(&view.descriptions).map(scale)),
    })
}

/// Paths start at the config's folder.
fn problem(Problem { is_error, atlas, fault, sheet }: &Problem, config: &Path) -> Value {
    let (mut text, folder) = (fault.to_string(), config.parent().unwrap_or(Path::new("")));
    for start in [folder.join(".").join(""), folder.join("")] {
        let start = start.to_string_lossy();
        text = text.strip_prefix(&*start).unwrap_or(&text).replace(&format!(" {start}"), " ");
    }
    json!({
        "isError": is_error,
        "atlas": atlas,
        "sprite": fault.sprite(),
        "text": text,
        "sheet": sheet.as_ref().map(|sheet| json!({ "id": id_of_sheet(&sheet.table, &sheet.path), "path": sheet.path, "slice": null })),
    })
}

fn option((group, Spec { key, help, value_name, default, shape, choices }): &(&str, Spec)) -> Value {
    let shape = match shape {
        Shape::Switch => "switch",
        Shape::Single => "single",
        Shape::List => "list",
    };
    json!({ "key": key, "group": group, "help": help, "hint": value_name, "default": default.join(","), "shape": shape, "choices": choices })
}

/// The top of the file, each table and each subfolder, with the keys that it sets.
fn scopes(document: &Document) -> Vec<Value> {
    let top = Scope { table: None, subfolder: None };
    let names = |scope, key| {
        let tables = document.get(scope).and_then(|keys| keys.get(key)?.as_table_like());
        Vec::from_iter(tables.into_iter().flat_map(|tables| tables.iter().map(|(name, _)| name)))
    };
    let mut all = vec![top];
    for table in names(top, "atlas") {
        let scope = Scope { table: Some(table), subfolder: None };
        all.push(scope);
        all.extend(names(scope, "folder").into_iter().map(|name| Scope { subfolder: Some(name), ..scope }));
    }
    let as_json = |scope: Scope| {
        let keys = document.get(scope).into_iter().flat_map(|keys| keys.iter());
        let options = keys.filter(|(key, _)| !matches!(*key, "atlas" | "folder" | "rule" | "animation"));
        let values = Value::from_iter(options.map(|(key, item)| json!([key, to_json(item)])));
        json!({ "table": scope.table, "subfolder": scope.subfolder, "values": values })
    };
    all.into_iter().map(as_json).collect()
}

/// As the preview has it, with the art that it was made from.
pub(super) fn of_atlas(view: &View, scale: usize) -> Option<Value> {
    let (description, shown) = (view.descriptions.get(scale)?, view.shown.get(scale)?);
    let mut atlas = viewer::atlas_json(description, &shown.pages);
    atlas["pixels"] = format!("{:x}", shown.key).into();
    atlas["art"] = view.sprites.iter().map(art).collect();
    atlas["sheets"] = view.sheets.iter().map(|one| sheet(&view.table, one)).collect();
    Some(atlas)
}

fn art(Art { name, aliases, size, pivot, nine_slice, hit, sheet }: &Art) -> Value {
    let pivot = pivot.map(|pivot| match pivot {
        Pivot::Fraction(x, y) => [x * f64::from(size.w), y * f64::from(size.h)],
        Pivot::Pixels(x, y) => [x, y],
    });
    json!({
        "name": name,
        "path": aliases[0],
        "size": [size.w, size.h],
        "pivot": pivot,
        "nineSlice": nine_slice.map(|NineSlice { left, top, right, bottom }| [left, top, right, bottom]),
        "hit": match hit {
            Hit::Traced(kind) => json!(kind.to_string()),
            Hit::Points(points) => json!(points[..]),
        },
        "sheet": sheet,
    })
}

fn sheet(table: &str, Sheet { path, slice, .. }: &Sheet) -> Value {
    let slice = match slice.map(|Slice(cutting)| cutting) {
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
    json!({ "id": id_of_sheet(table, path), "path": path, "slice": slice })
}
