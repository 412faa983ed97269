//! Errors and warnings as the page shows them, with what it can offer to do about each.

use std::path::Path;

use super::builder::{Results, TargetResult};
use super::edit;
use super::project::{Project, id_of};
use super::protocol::{self, Problem, Rename};
use super::state::has_built;
use super::workspace::Workspace;
use crate::model::{Code, Diagnostic, Remedy, Severity, Spelling};
use crate::run::resolved::ResolvedAtlas;

/// How many errors and warnings are sent at most. It is more than an artist will read.
const MOST_PROBLEMS: usize = 500;
/// The codes whose sprites are names in the config that match nothing.
const DEAD_NAME_CODES: [Code; 4] =
    [Code::UnusedRule, Code::UnusedAnimation, Code::UnusedFolder, Code::InvalidAnimation];

/// The errors of the config, the problems of the shown target, and the errors of other targets that still hold.
pub(super) fn all(workspace: &Workspace, results: &Results, config_file: &Path) -> Vec<Problem> {
    let config_errors = workspace.config_error.iter().flat_map(|error| error.diagnostics());
    let mut problems: Vec<Problem> = config_errors.map(|fault| plain(fault, config_file)).collect();
    let Some(project) = &workspace.project else { return problems };
    problems.extend(renamed_art(edit::offers(project, &workspace.renames)));
    if let Some(result) = results.targets.get(&project.target) {
        let shown = result.diagnostics.iter().take(MOST_PROBLEMS);
        problems.extend(shown.map(|diagnostic| of_shown_target(diagnostic, result, project)));
    }
    for name in project.config.targets.iter().map(|target| Some(target.name.clone())) {
        let Some(result) = results.targets.get(&name).filter(|result| result.is_current && name != project.target)
        else {
            continue;
        };
        let errors = result.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
        problems.extend(errors.map(|fault| Problem { target: name.clone(), ..plain(fault, config_file) }));
    }
    problems.truncate(MOST_PROBLEMS);
    problems
}

/// A problem that concerns nothing which the page shows.
fn plain(diagnostic: &Diagnostic, config_file: &Path) -> Problem {
    let mut options: Vec<String> = Vec::new();
    for key in diagnostic.options() {
        if !options.iter().any(|known| known == key) {
            options.push(key.to_owned());
        }
    }
    Problem {
        is_error: diagnostic.severity() == Severity::Error,
        code: diagnostic.code().to_owned(),
        text: message_for_page(diagnostic, config_file),
        options,
        ..Problem::default()
    }
}

/// The offer to carry settings over, if art has been renamed that the config names.
fn renamed_art(renames: Vec<Rename>) -> Option<Problem> {
    let Rename { from, to } = renames.first()?;
    let more = if renames.len() > 1 { format!(", and {} more", renames.len() - 1) } else { String::new() };
    Some(Problem {
        code: "renamed-art".to_owned(),
        text: format!(
            "Art has been renamed, and its settings are still under the old name: `{from}` is now `{to}`{more}."
        ),
        renames,
        ..Problem::default()
    })
}

fn of_shown_target(diagnostic: &Diagnostic, result: &TargetResult, project: &Project) -> Problem {
    let mut problem = plain(&diagnostic.clone().in_target(None), &project.file);
    let atlases = atlases_of(diagnostic, result, project);
    problem.atlases = atlases.iter().map(|atlas| id_of(atlas)).collect();
    if DEAD_NAME_CODES.iter().any(|&code| diagnostic.has_code(code)) {
        problem.dead_names = diagnostic.sprites().to_vec();
    } else {
        problem.sprites = diagnostic.sprites().to_vec();
    }
    let Some(atlas) = atlases.first() else { return problem };
    if [Code::SpriteTooLarge, Code::InvalidSlice].iter().any(|&code| diagnostic.has_code(code)) {
        let sheet = atlas.sheets.iter().find(|sheet| diagnostic.file() == Some(&sheet.disk_path));
        problem.sheet = sheet.map(|sheet| sheet.path.clone());
    }
    problem.remedy = diagnostic.remedy().map(|remedy| match remedy {
        Remedy::Force => protocol::Remedy::Replace,
        Remedy::Repack => protocol::Remedy::Repack,
        Remedy::RepackAndForce => protocol::Remedy::StartAfresh,
    });
    problem
}

/// The atlases that a diagnostic is about. An error in the settings of a table is about all its atlases.
fn atlases_of<'p>(diagnostic: &Diagnostic, result: &TargetResult, project: &'p Project) -> Vec<&'p ResolvedAtlas> {
    let Some(name) = diagnostic.atlas() else { return Vec::new() };
    let of_table: Vec<&ResolvedAtlas> = project.atlases.iter().filter(|atlas| atlas.table == name).collect();
    let has_table_failed = !of_table.is_empty() && !of_table.iter().any(|atlas| has_built(result, atlas));
    if diagnostic.severity() == Severity::Error && has_table_failed && diagnostic.remedy().is_none() {
        return of_table;
    }
    let mut named: Vec<&ResolvedAtlas> = project.atlases.iter().filter(|atlas| atlas.name == name).collect();
    // Atlases of one name have different folders.
    named.sort_by_key(|atlas| !diagnostic.file().is_some_and(|file| file.starts_with(&atlas.options.output)));
    named
}

/// The text of a diagnostic as the page shows it: options are config keys, and paths start at the config's folder.
pub(super) fn message_for_page(diagnostic: &Diagnostic, config_file: &Path) -> String {
    let folder = config_file.parent().unwrap_or(Path::new(""));
    let mut shown = diagnostic.clone().spelt(&Spelling::Editor);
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
