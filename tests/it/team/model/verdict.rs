//! One build of the project, held against the rule and compared with a cold run.

use std::path::Path;

use atlasmith::{Error, Packer, Project, Report};

use super::actions::is_manifest;
use super::rule::{Listing, Rule, unix};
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
    /// The config, with one of its targets chosen.
    Target(&'static str),
    Command,
}

const OWNERS: [Owner; 2] = [Owner::Config, Owner::Command];

impl Owner {
    fn run(self, root: &Path, force: bool, check: bool) -> Result<Report, Error> {
        match self {
            Self::Config | Self::Target(_) => {
                let mut project = Project::load(root.join(CONFIG))?.threads(1).force(force);
                if let Self::Target(name) = self {
                    project = project.target(name);
                }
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

/// A manifest that lists nothing. With it, a cold run takes every image among the art for art.
const BLANK_MANIFEST: &str = r#"{"version":1,"sprites":0,"duplicates":0,"pages":[],"warnings":[],"files":[],
    "checksum":"99aa06d3014798d86001c324468d497f"}"#;

pub fn build_and_judge(world: &mut World) -> Verdict {
    if let Some(target) = world.lone_target.take() {
        build_alone(world, target);
    }
    let force = std::mem::take(&mut world.force);
    let before = world.tree();
    let rule = Rule::new(&before);
    let passes = OWNERS.map(|owner| owner.run(&world.root(), force, true).is_ok_and(|check| check.is_up_to_date()));
    assert!(world.tree() == before, "a check has changed files");

    let errors = Vec::from_iter(OWNERS.into_iter().filter_map(|owner| run_within_the_rule(world, owner, force).err()));
    world.diary.push(format!("-- build: {errors:?}"));
    let after = world.tree();
    if !errors.is_empty() {
        assert!(passes.contains(&false), "the check passed, and the build failed");
        let is_named = |path: &&String| {
            errors.iter().any(|error| error.contains(&format!("/{path}: ")) || error.contains(&format!("/{path}/")))
        };
        let may_stop_a_run = |path: &&String| is_art(world, &rule, path) || !is_replaceable(world, &rule, path);
        let in_the_way = Vec::from_iter(before.keys().filter(is_named).filter(may_stop_a_run));
        assert!(!in_the_way.is_empty() || cold_run(world, &rule, &before, &after).is_err(), "a cold run succeeds");
        // The user does one of the things that the message suggests.
        world.force = errors.iter().any(|error| error.contains("--force")) && world.dice.one_in(2);
        for path in in_the_way.into_iter().filter(|path| after.contains_key(*path) && *path != CONFIG) {
            if !world.force {
                world.delete(path);
            }
        }
        return Verdict::Failed;
    }

    let cold = cold_run(world, &rule, &before, &after).unwrap_or_else(|error| panic!("a cold run fails: {error}"));
    for (path, bytes) in &cold {
        let found = after.get(path).map(|found| unix(found)).unwrap_or_default();
        let [wanted, found] = [unix(bytes), found];
        assert!(wanted == found, "{path} should be:\n{}\nand is:\n{}", text(&wanted), text(&found));
    }
    let strays = Vec::from_iter(after.keys().filter(|path| !cold.contains_key(*path)));
    for path in &strays {
        assert!(before.contains_key(*path), "{path} is new, and a cold run does not write it");
        let is_due = |listing: &Listing| rule.allows_deleting(listing) && has_a_say(world, listing);
        assert!(!rule.listings_of(path).any(is_due), "{path} is an orphan");
    }
    let is_unchanged = before == after;
    let was_right = before
        .keys()
        .chain(after.keys())
        .filter(|path| !is_hidden(path))
        .all(|path| before.get(path) == after.get(path));
    assert!(was_right || passes.contains(&false), "the check passed on stale files");
    assert!(!is_unchanged || !passes.contains(&false), "the check failed on files that were right");

    // Most users tidy up in the end.
    for path in strays {
        if is_manifest(path) || world.dice.one_in(3) {
            world.delete(path);
        }
    }
    world.good_config = (world.tables.clone(), world.targets.clone());
    world.branches.push(world.outputs());
    if is_unchanged { Verdict::UpToDate } else { Verdict::Written }
}

/// Builds one target, and asserts that no file of another target changes.
fn build_alone(world: &mut World, target: &'static str) {
    let before = world.tree();
    let rule = Rule::new(&before);
    let result = run_within_the_rule(world, Owner::Target(target), false);
    world.diary.push(format!("-- build {target}: {result:?}"));
    let after = world.tree();
    let own_folders: Vec<String> = match world.targets.keys().position(|name| *name == target) {
        Some(index) => world.tables.values().map(|table| world.outputs_of(table).remove(index)).collect(),
        None => Vec::new(),
    };
    for Listing { manifest, path, .. } in &rule.listings {
        let is_own = own_folders.iter().any(|folder| Path::new(manifest).parent() == Some(Path::new(folder)));
        assert!(is_own || before.get(path) == after.get(path), "{path} is of another target, and was touched");
    }
}

/// Runs, and asserts what holds whether or not the run succeeds.
fn run_within_the_rule(world: &mut World, owner: Owner, force: bool) -> Result<(), String> {
    let before = world.tree();
    let rule = Rule::new(&before);
    let result = owner.run(&world.root(), force, false);
    let after = world.tree();
    let rule_after = Rule::new(&after);
    for (path, bytes) in before.iter().filter(|(path, _)| !is_hidden(path)) {
        match after.get(path) {
            Some(now) if now == bytes => {
                // Rule 4: a file that the manifest gives up, and that was changed, gets a warning.
                let is_given_up =
                    rule.listings_of(path).next().is_some() && rule_after.listings_of(path).next().is_none();
                if let Ok(report) = &result
                    && is_given_up
                    && !is_art(world, &rule, path)
                {
                    let is_told = report.diagnostics.iter().any(|warning| {
                        warning.code() == "file-stays" && warning.to_string().contains(&format!("/{path}: "))
                    });
                    assert!(is_told, "{path} stays without a warning: {:?}", report.warnings);
                }
                continue;
            }
            _ if is_art(world, &rule, path) => panic!("the input {path} was touched: {result:?}"),
            Some(_) => {
                assert!(force || path.ends_with(".layout") || rule.may_replace(path), "{path} was replaced: {result:?}")
            }
            None => assert!(rule.may_delete(path), "{path} was deleted: {result:?}"),
        }
        world.own.remove(path);
    }
    // Rule 2: a file of the user's that equals an output is an output from now on.
    world.own.retain(|path, _| !rule_after.is_unchanged_output(path));
    assert!(!after.keys().any(|path| path.contains("-staging")), "litter is left");
    if result.is_err() {
        for path in before.keys().filter(|path| is_manifest(path)) {
            assert!(after.contains_key(path), "{path} was deleted by a run that failed");
        }
        for Listing { manifest, path, .. } in &rule.listings {
            let is_lost = after[manifest] == before[manifest] && before.contains_key(path) && !after.contains_key(path);
            assert!(
                !is_lost || rule.listings_of(path).any(|other| other.manifest != *manifest),
                "{path} is listed, and gone"
            );
        }
    }
    result.map(drop).map_err(|error| error.to_string())
}

/// The project as it is after a run on nothing but the config, the art and the kept layouts of `before`.
fn cold_run(world: &World, rule: &Rule, before: &Tree, after: &Tree) -> Result<Tree, Error> {
    let sandbox = Sandbox::new();
    for (path, bytes) in before {
        if path == CONFIG || path.ends_with(".layout") || is_art(world, rule, path) {
            sandbox.write(path, bytes);
        }
    }
    for path in after.keys().filter(|path| is_manifest(path) && path.starts_with("art/")) {
        sandbox.write(path, BLANK_MANIFEST);
    }
    for owner in OWNERS {
        owner.run(&sandbox.path(""), false, false)?;
    }
    let mut cold = sandbox.files("");
    cold.retain(|_, bytes| bytes != BLANK_MANIFEST.as_bytes());
    Ok(cold)
}

/// Among the art, only the manifest tells a page from art.
fn is_art(world: &World, rule: &Rule, path: &str) -> bool {
    world.is_among_art(path) && !rule.is_unchanged_output(path)
}

/// Whether a run has no reason to stop at this file.
fn is_replaceable(world: &World, rule: &Rule, path: &str) -> bool {
    let mut listings = rule.listings_of(path).peekable();
    listings.peek().is_some() && listings.all(|listing| has_a_say(world, listing)) && rule.may_replace(path)
}

/// Whether a run acts on this manifest: it names its owner, or a table certainly makes its atlas.
fn has_a_say(world: &World, listing: &Listing) -> bool {
    listing.has_owner
        || world.tables.iter().any(|(name, table)| {
            let is_its_manifest = |output: &String| listing.manifest == format!("{output}/.{name}.atlasmith");
            table.get("per-folder") != Some(&"true") && world.outputs_of(table).iter().any(is_its_manifest)
        })
}

fn is_hidden(path: &str) -> bool {
    is_manifest(path) || path.starts_with('.')
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
