//! The [`State`] that tells the page about the project: the config and the art as they are now, and the last builds.

use std::collections::HashSet;

use super::builder::{Results, TargetResult};
use super::document::keys::to_json;
use super::history::Direction;
use super::problems;
use super::project::{Project, id_of};
use super::protocol::{AtlasSummary, Build, LayerValues, Limits, ScaleFigures, State, Status, Target};
use super::session::Session;
use super::view::View;
use super::workspace::Workspace;
use crate::export::engines::EngineSpec;
use crate::export::has_shared_files;
use crate::model::{Description, PageReport};
use crate::run::resolved::ResolvedAtlas;
use crate::support::files;

pub(super) fn of(session: &Session, workspace: &mut Workspace) -> State {
    // The revision is taken first, so that the page asks again if something happens meanwhile.
    let revision = session.status().revision;
    let _ = workspace.refresh();
    let status = session.status();
    let is_built = status.is_built(workspace.hash) && (status.revision == revision || !status.has_new_art);
    let results = status.results.clone();
    drop(status);

    let file = session.config_file();
    let has_config = file.symlink_metadata().is_ok();
    let project = workspace.project.as_deref();
    let atlases = project.map(|project| atlases(project, workspace.generation, &results, is_built));
    State {
        revision,
        file: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        folder: files::resolve(files::folder_of(file)).to_string_lossy().into_owned(),
        has_config,
        is_config_faulty: has_config && workspace.config_error.is_some(),
        base: workspace.base(),
        is_built,
        can_undo: workspace.history.can_step(Direction::Undo, workspace.hash),
        can_redo: workspace.history.can_step(Direction::Redo, workspace.hash),
        target: project.and_then(|project| project.target.clone()),
        targets: project.map(|project| targets(project, &results, is_built)).unwrap_or_default(),
        atlases: atlases.unwrap_or_default(),
        problems: if has_config { problems::all(workspace, &results, file) } else { Vec::new() },
        notes: workspace.notes.clone(),
        layers: project.map(layers).unwrap_or_default(),
    }
}

fn targets(project: &Project, results: &Results, is_built: bool) -> Vec<Target> {
    let document = project.document();
    let mut versions: Vec<_> =
        project.config.targets.iter().map(|target| (Some(&target.name), &target.atlases)).collect();
    if versions.is_empty() {
        versions.push((None, &project.config.atlases));
    }
    let mut targets = Vec::new();
    for (name, tables) in versions {
        let budget = tables.first().and_then(|(_, settings)| settings.options.budget).unwrap_or_default();
        let result = results.targets.get(&name.cloned());
        targets.push(Target {
            name: name.cloned(),
            inherits: name.and_then(|name| document.parent_of(name)).map(str::to_owned),
            budget: Limits {
                download: budget.download.map(|limit| limit.0),
                memory: budget.memory.map(|limit| limit.0),
            },
            totals: result.and_then(|result| result.totals),
            is_current: is_built && result.is_some_and(|result| result.is_current),
        });
    }
    targets
}

fn atlases(project: &Project, generation: u64, results: &Results, is_built: bool) -> Vec<AtlasSummary> {
    let result = results.targets.get(&project.target).filter(|_| is_built);
    let mut summaries = Vec::new();
    for (index, atlas) in project.atlases.iter().enumerate() {
        let id = id_of(atlas);
        let view = results.views.iter().find(|view| view.id == id && view.target == project.target);
        let output = project.relative(&atlas.options.output);
        summaries.push(AtlasSummary {
            id,
            name: atlas.name.clone(),
            sprites: atlas.sprites.len(),
            inputs: atlas.inputs.iter().map(|input| project.relative(input)).collect(),
            has_shared_files: atlas.options.keep_layout || has_shared_files(&atlas.options.format),
            art: format!("{generation}-{index}"),
            status: match result {
                None => Status::Packing,
                Some(result) if has_built(result, atlas) => Status::Built,
                Some(_) => Status::Failed,
            },
            build: view.map(|view| build(view, atlas, &output)),
            output,
        });
    }
    summaries
}

pub(super) fn has_built(result: &TargetResult, atlas: &ResolvedAtlas) -> bool {
    result.built.contains(&(atlas.options.output.clone(), atlas.name.clone()))
}

/// `output` is the path of the atlas's folder from that of the config.
fn build(view: &View, atlas: &ResolvedAtlas, output: &str) -> Build {
    let first = &view.descriptions[0];
    let engine = atlas.options.engine.map(EngineSpec::of);
    let folder = if output == "." { String::new() } else { format!("{output}/") };
    let sprite = first.pages[0].images.first().map_or("", |image| &image.name);
    let mut advice = engine.map(|engine| engine.advice(&first.stem));
    let mut code =
        engine.map(|engine| engine.loading_code(&folder, &first.stem, sprite)).filter(|code| !code.is_empty());
    if let Some(engine) =
        engine.filter(|engine| !engine.formats.iter().all(|format| atlas.options.format.contains(format)))
    {
        advice = Some(format!(
            "The setting `format` replaces the files for {}. Reset it to see how they are loaded.",
            engine.label
        ));
        code = None;
    } else if view.has_hashes {
        advice = Some(format!("The names of its files hold hashes. Look them up in {}.index.json.", first.name));
        code = None;
    }
    let scales = view.scales.iter().zip(&view.descriptions);
    Build {
        key: view.key.clone(),
        duplicates: view.duplicates,
        scales: scales.map(|(&scale, description)| figures(scale, description, &view.page_reports)).collect(),
        files: view.files.clone(),
        advice,
        code,
    }
}

/// The figures of one scale. They count the files that the data files name.
fn figures(scale: f64, description: &Description, reports: &[PageReport]) -> ScaleFigures {
    let pages = description.pages.iter().map(|page| &page.atlas);
    let names: HashSet<&String> = pages.flat_map(|page| page.maps.values().chain([&page.name])).collect();
    let loaded: Vec<&PageReport> = reports.iter().filter(|report| names.contains(&report.file)).collect();
    let mut filled_area = 0.0;
    let mut total_area = 0.0;
    for page in loaded.iter().filter(|report| report.map.is_none()) {
        let area = f64::from(page.w) * f64::from(page.h);
        filled_area += page.fill * area;
        total_area += area;
    }
    ScaleFigures {
        scale,
        pages: description.pages.len(),
        fill: filled_area / total_area,
        memory: loaded.iter().map(|report| report.gpu_bytes).sum(),
        bytes: loaded.iter().map(|report| report.bytes).sum(),
    }
}

fn layers(project: &Project) -> Vec<LayerValues> {
    let document = project.document();
    let mut layers = Vec::new();
    for layer in document.layers() {
        let keys = document.get(&layer).into_iter().flat_map(|table| table.iter());
        let options = keys.filter(|(key, _)| !["atlas", "folder", "target", "rule", "animation"].contains(key));
        layers
            .push(LayerValues { values: options.map(|(key, item)| (key.to_owned(), to_json(item))).collect(), layer });
    }
    layers
}
