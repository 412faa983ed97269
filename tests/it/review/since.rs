//! `diff --since`, under the real git.

use std::fs;

use serde_json::json;

use super::*;
use crate::team::git::git;

fn commit(sandbox: &Sandbox) {
    assert!(git(sandbox, "add --all") && git(sandbox, "commit --message change"));
}

/// A repository whose config is in `game`, and whose outputs are neither built nor committed.
fn repository(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(git(&sandbox, "init --initial-branch main"));
    sandbox.png("art/a.png", &painting(16, 16, 1)).png("art/b.png", &painting(16, 16, 2));
    sandbox.write("game/atlasmith.toml", config);
    commit(&sandbox);
    sandbox
}

const CONFIG: &str = "[atlas.ui]\ninput = '../art'\n";

fn repaint_one_pixel(sandbox: &Sandbox, path: &str) {
    let mut image = sandbox.image(path);
    image[(3, 3)][1] ^= 1;
    sandbox.png(path, &image);
}

#[track_caller]
fn changed_names(sandbox: &Sandbox, arguments: &str) -> Value {
    report(sandbox, arguments)["changed"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect()
}

#[test]
fn art_and_config_are_compared_exactly_and_no_file_is_touched() {
    let targets = "[target.web]\nimage-format = 'webp'\nquality = 60\n[target.desk]\nimage-format = 'bc7'\n";
    let sandbox = repository(&format!("{CONFIG}{targets}"));
    sandbox.ok("diff --since HEAD game --check");
    repaint_one_pixel(&sandbox, "art/a.png");
    sandbox.png("art/new.png", &painting(8, 8, 3));
    sandbox.write(
        "game/atlasmith.toml",
        format!("{CONFIG}{targets}[[target.desk.rule]]\nmatch = 'b.png'\npivot = 'top'\n"),
    );
    let before = sandbox.files("");
    assert_eq!(changed_names(&sandbox, "diff --since main game"), json!(["a.png"]));
    assert_eq!(changed_names(&sandbox, "diff --since main game --target desk"), json!(["a.png", "b.png"]));
    let diff = report(&sandbox, "diff --since main game/atlasmith.toml --target desk");
    assert!(sandbox.files("") == before);

    assert_eq!(diff["added"], json!(["new.png"]));
    let built = report(&sandbox, "build game --target desk");
    assert_eq!(
        [&diff["gpuBytes"]["new"], &diff["downloadBytes"]["new"]],
        [&built["targets"][0]["gpuBytes"], &built["targets"][0]["downloadBytes"]]
    );
}

#[test]
fn an_absolute_path_of_the_old_config_means_the_old_art() {
    let sandbox = repository("");
    sandbox.write("game/atlasmith.toml", format!("input = '{}'\n", sandbox.path("art").display()));
    commit(&sandbox);
    repaint_one_pixel(&sandbox, "art/b.png");
    assert_eq!(changed_names(&sandbox, "diff --since HEAD game"), json!(["b.png"]));
}

#[test]
fn a_missing_revision_config_or_repository_and_broken_old_art_are_errors() {
    let sandbox = repository(CONFIG);
    sandbox.exits(1, "diff --since v9 game").says(&["git knows no revision `v9`"]);
    sandbox.exits(1, "diff --since=--all game").reports(&["unreadable-revision"]);
    sandbox.exits(1, "diff --since HEAD game --target web").says(&["no target `web`"]);
    sandbox.write("atlasmith.toml", "input = 'art'");
    sandbox.exits(1, "diff --since HEAD").says(&["does not have this file"]);

    sandbox.write("art/a.png", "no picture");
    commit(&sandbox);
    sandbox.png("art/a.png", &painting(16, 16, 1));
    sandbox.exits(1, "diff --since HEAD game").says(&["HEAD:art/a.png"]);

    let outside = Sandbox::new();
    outside.png("art/a.png", &painting(8, 8, 1)).config("");
    outside.exits(1, "diff --since HEAD").says(&["no repository"]);
    sandbox.write("atlasmith.toml", format!("input = '{}'", outside.path("art").display()));
    commit(&sandbox);
    sandbox.exits(1, "diff --since HEAD").says(&["outside the repository"]);
}

#[test]
fn a_pointer_of_git_lfs_stands_for_the_file_that_it_has_downloaded() {
    let sandbox = repository(CONFIG);
    let picture = fs::read(sandbox.path("art/a.png")).unwrap();
    let pointer =
        |id: &str| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n", picture.len());
    let id = "ab12".repeat(16);
    sandbox.write("art/a.png", pointer(&id)).write("art/unused.wav", pointer(&"0".repeat(64)));
    commit(&sandbox);
    sandbox.write("art/a.png", &picture);
    sandbox.exits(1, "diff --since HEAD game").says(&["HEAD:art/a.png", "git lfs fetch origin HEAD"]);
    sandbox.write(format!(".git/lfs/objects/ab/12/{id}"), &picture);
    sandbox.ok("diff --since HEAD game --check");
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_submodules_entered_as_they_were() {
    let sandbox = repository("input = ['linked/ui', '../sub/art']\n");
    sandbox.png("shared/ui/c.png", &painting(16, 16, 3)).png("sub/art/d.png", &painting(16, 16, 4));
    std::os::unix::fs::symlink("../shared", sandbox.path("game/linked")).unwrap();
    std::os::unix::fs::symlink("../../art/a.png", sandbox.path("shared/ui/a.png")).unwrap();
    assert!(
        ["init", "add --all", "commit --message art"].iter().all(|command| git(&sandbox, &format!("-C sub {command}")))
    );
    commit(&sandbox);
    sandbox.ok("diff --since HEAD game --check");
    for path in ["art/a.png", "shared/ui/c.png", "sub/art/d.png"] {
        repaint_one_pixel(&sandbox, path);
    }
    assert_eq!(changed_names(&sandbox, "diff --since HEAD game"), json!(["a.png", "c.png", "d.png"]));
    fs::remove_dir_all(sandbox.path("sub/.git")).unwrap();
    sandbox.exits(1, "diff --since HEAD game").says(&["the submodule sub"]);
}
