//! One build of the project, held against the promises of docs/limits.md.

use std::collections::BTreeSet;
use std::path::Path;

use atlasmith::{Error, Packer, Project, Report};

use super::actions::is_manifest;
use super::world::{CONFIG, DLC, Tree, World};
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Written,
    UpToDate,
    Failed,
}

/// The two that write to the project's folders.
#[derive(Clone, Copy)]
enum Owner {
    Config,
    Command,
}

const OWNERS: [Owner; 2] = [Owner::Config, Owner::Command];

impl Owner {
    fn run(self, root: &Path, force: bool, check: bool) -> Result<Report, Error> {
        match self {
            Self::Config => {
                let project = Project::load(root.join(CONFIG)).unwrap().threads(1).force(force);
                if check { project.check() } else { project.run() }
            }
            Self::Command => {
                let packer = Packer::new("dlc").input(root.join(DLC)).output(root.join("out")).per_folder(true);
                let packer = packer.max_size(26, 26).threads(1).force(force);
                if check { packer.check() } else { packer.run() }
            }
        }
    }
}

pub fn build_and_judge(world: &mut World) -> Verdict {
    let (force, unproven) = (std::mem::take(&mut world.force), unproven_files(world, &world.tree()));
    // Among art that no table writes to any more, such a page would be taken for art.
    for path in &unproven {
        if world.is_input(path) && !world.is_output_folder(path.rsplit_once('/').unwrap().0) {
            world.delete(path);
        }
    }
    for path in edited_pages_away_from_art(world) {
        world.delete(&path);
    }
    let before = world.tree();
    let cold = cold_run(world, &before, force);
    let passes = OWNERS.map(|owner| owner.run(&world.root(), force, true).is_ok_and(|check| check.is_up_to_date()));
    assert!(world.tree() == before, "a check has changed files");

    let errors = Vec::from_iter(OWNERS.into_iter().filter_map(|owner| run_harmlessly(world, owner, force).err()));
    world.diary.push(format!("-- build: {errors:?}"));
    if !errors.is_empty() {
        assert!(passes.contains(&false), "the check passed, and the build failed");
        let in_the_way = |path: &&String| errors.iter().any(|error| error.contains(&format!("/{path}: ")));
        let in_the_way = Vec::from_iter(unproven.iter().filter(in_the_way));
        assert!(cold.is_err() || !in_the_way.is_empty(), "a cold run succeeds");
        in_the_way.into_iter().for_each(|path| world.delete(path));
        return Verdict::Failed;
    }

    let cold = cold.unwrap_or_else(|error| panic!("a cold run fails: {error}"));
    for (path, _) in world.tree().iter().filter(|(path, _)| !cold.contains_key(*path)) {
        assert!(unproven.contains(path), "{path} is an orphan");
    }
    let is_cold = |tree: &Tree, with_manifests: bool| {
        let mut wanted = cold.iter().filter(|(path, _)| with_manifests || !is_hidden(path));
        wanted.find(|(path, bytes)| tree.get(*path).map(|found| unix(found)) != Some(unix(bytes))).map_or(Ok(()), Err)
    };
    if let Err((path, bytes)) = is_cold(&world.tree(), true) {
        let found = world.tree().remove(path).unwrap_or_default();
        panic!("{path} should be:\n{}\nand is:\n{}", String::from_utf8_lossy(bytes), String::from_utf8_lossy(&found));
    }
    let was_right = is_cold(&before, false).is_ok()
        && before.keys().all(|path| is_hidden(path) || world.root().join(path).exists());
    let is_unchanged = before == world.tree();
    assert!(was_right || passes.contains(&false), "the check passed on stale files");
    assert!(!is_unchanged || !passes.contains(&false), "the check failed on files that were right");

    for path in world.tree().into_keys().filter(|path| !cold.contains_key(path)) {
        world.delete(&path);
    }
    world.good_tables.clone_from(&world.tables);
    world.branches.push(world.outputs());
    if is_unchanged { Verdict::UpToDate } else { Verdict::Written }
}

/// Runs, and asserts what holds whether or not the run succeeds.
fn run_harmlessly(world: &mut World, owner: Owner, force: bool) -> Result<(), String> {
    let before = world.tree();
    let result = owner.run(&world.root(), force, false);
    let after = world.tree();
    for (path, bytes) in world.own.clone().into_iter().chain(world.scribbles.clone()) {
        assert!(after.contains_key(&path), "{path} was deleted: {result:?}");
        if after[&path] != bytes {
            let is_replaceable = world.scribbles.remove(&path).is_some() && !is_among_art(world, &path);
            assert!(is_replaceable || (force && !world.is_input(&path)), "{path} was replaced: {result:?}");
            world.own.remove(&path);
        }
    }
    assert!(!after.keys().any(|path| path.contains("-staging")), "litter is left");
    if result.is_err() {
        for (path, manifest) in before.iter().filter(|(path, _)| is_manifest(path)) {
            assert!(after.contains_key(path), "{path} was deleted by a run that failed");
            for file in listed(path, manifest).filter(|_| after[path] == *manifest) {
                assert!(!before.contains_key(&file) || after.contains_key(&file), "{file} was deleted, and is listed");
            }
        }
    }
    result.map(drop).map_err(|error| error.to_string())
}

/// The project as it is after a run on nothing but the user's files and the kept layouts.
fn cold_run(world: &World, tree: &Tree, force: bool) -> Result<Tree, Error> {
    let sandbox = Sandbox::new();
    let layouts = world.outputs().into_keys().filter(|path| path.ends_with(".layout"));
    let layouts = Vec::from_iter(layouts);
    for path in world.own.keys().chain(&layouts) {
        sandbox.write(path, &tree[path]);
    }
    for owner in OWNERS {
        owner.run(&sandbox.path(""), force, false)?;
    }
    let mut cold = sandbox.files("");
    let manifests = cold.iter().filter(|(path, _)| is_manifest(path));
    let in_use: BTreeSet<String> = manifests.flat_map(|(path, manifest)| listed(path, manifest)).collect();
    cold.retain(|path, _| in_use.contains(path) || !layouts.contains(path));
    Ok(cold)
}

/// The files that nothing shows to be atlasmith's, or whose. They may stay behind, and they may be in a run's way.
fn unproven_files(world: &World, tree: &Tree) -> BTreeSet<String> {
    let manifests = Vec::from_iter(tree.iter().filter(|(path, _)| is_manifest(path)));
    let all_listed: BTreeSet<String> = manifests.iter().flat_map(|(path, text)| listed(path, text)).collect();
    let mut unproven = BTreeSet::from_iter(world.scribbles.keys().cloned());
    for path in world.outputs().into_keys() {
        let manifest = manifest_of(&path);
        let has_owner = tree.get(&manifest).is_some_and(|text| sides(text).any(|side| is_whole_owner(&side["owner"])));
        let is_common = [".atlas", ".xml"].iter().any(|suffix| path.ends_with(suffix));
        if (!has_owner && !is_planned(world, &manifest)) || (is_common && !all_listed.contains(&path)) {
            unproven.insert(path);
        }
    }
    unproven
}

/// Commands of one name are told apart by their inputs.
fn is_whole_owner(owner: &serde_json::Value) -> bool {
    owner["family"].is_string() && owner["table"].is_string() && owner["inputs"] != serde_json::json!([])
}

/// The user's pictures that have the name and the size of a listed page, where no art lives. They pass for that page.
fn edited_pages_away_from_art(world: &World) -> Vec<String> {
    let mut paths = Vec::new();
    for (path, bytes) in world.own.iter().filter(|(path, _)| path.ends_with(".png") && !is_among_art(world, path)) {
        let Ok(manifest) = std::fs::read(world.root().join(manifest_of(path))) else { continue };
        let Ok(picture) = image::load_from_memory(bytes) else { continue };
        let is_like = |page: &serde_json::Value| {
            page["file"] == path.rsplit('/').next().unwrap()
                && page["w"] == picture.width()
                && page["h"] == picture.height()
        };
        if sides(&manifest).any(|side| side["pages"].as_array().into_iter().flatten().any(is_like)) {
            paths.push(path.clone());
        }
    }
    paths
}

/// `out/.ui.atlasmith` for itself, for `out/ui-3@0.5x.png` and for `out/ui.godot/a.tres`.
fn manifest_of(path: &str) -> String {
    let Some((folder, name)) = path.split(".godot/").next().unwrap().rsplit_once('/') else { return String::new() };
    let stem = name.trim_start_matches('.').split(['.', '@']).next().unwrap();
    let atlas = if stem.starts_with("hud-2") { "hud-2" } else { stem.split('-').next().unwrap() };
    format!("{folder}/.{atlas}.atlasmith")
}

/// Whether a table makes the atlas of this manifest, for certain.
fn is_planned(world: &World, manifest: &str) -> bool {
    world.tables.iter().any(|(name, table)| {
        let output = table.get("output").unwrap_or(&"out").trim_matches('\'');
        table.get("per-folder") != Some(&"true") && manifest == format!("{output}/.{name}.atlasmith")
    })
}

fn is_among_art(world: &World, path: &str) -> bool {
    world.is_input(&format!("{path}.png"))
}

/// Both sides of a conflict, as far as they are JSON of version 1.
fn sides(manifest: &[u8]) -> impl Iterator<Item = serde_json::Value> {
    let text = String::from_utf8(unix(manifest)).unwrap();
    let versions = match text.split_once("<<<<<<< HEAD\n") {
        None => vec![text],
        Some((before, rest)) => {
            let (ours, rest) = rest.split_once("=======\n").unwrap_or_default();
            let (theirs, after) = rest.split_once(">>>>>>> theirs\n").unwrap_or_default();
            vec![[before, ours, after].concat(), [before, theirs, after].concat()]
        }
    };
    let parsed = versions.into_iter().filter_map(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
    parsed.filter(|side| side["version"] == 1)
}

fn listed(path: &str, manifest: &[u8]) -> impl Iterator<Item = String> + use<> {
    let (folder, mut files) = (path.rsplit_once('/').unwrap().0, Vec::new());
    for side in sides(manifest) {
        let entries = side["files"].as_array().into_iter().flatten();
        let whole = entries.filter(|entry| entry["bytes"].is_u64() && entry["hash"].is_string());
        files.extend(whole.filter_map(|entry| Some(format!("{folder}/{}", entry["path"].as_str()?))));
    }
    files.into_iter()
}

fn is_hidden(path: &str) -> bool {
    is_manifest(path) || path.starts_with('.')
}

fn unix(bytes: &[u8]) -> Vec<u8> {
    str::from_utf8(bytes).map_or(bytes.to_vec(), |text| text.replace("\r\n", "\n").into())
}
