//! Outputs that are committed, under the real git.

use std::fs;
use std::process::Command;

use crate::support::*;

/// Whether it succeeded. The machine's own settings play no part.
pub fn git(sandbox: &Sandbox, arguments: &str) -> bool {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(arguments.split_whitespace());
    command.env("GIT_CONFIG_GLOBAL", sandbox.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    command.current_dir(sandbox.path("")).output().expect("git is installed").status.success()
}

fn build_and_commit(sandbox: &Sandbox) {
    sandbox.ok("build");
    assert!(git(sandbox, "add --all") && git(sandbox, "commit --message change"));
}

pub fn start_repository(sandbox: &Sandbox) {
    assert!(git(sandbox, "init --initial-branch main"));
    build_and_commit(sandbox);
}

/// Two branches each make a change and commit their output. Returns whether they then merged without a conflict.
pub fn merge(sandbox: &Sandbox, ours: impl Fn(), theirs: impl Fn()) -> bool {
    assert!(git(sandbox, "switch --create theirs"));
    theirs();
    build_and_commit(sandbox);
    assert!(git(sandbox, "switch main"));
    ours();
    build_and_commit(sandbox);
    git(sandbox, "merge --no-edit theirs")
}

/// Four sprites fit a page.
fn six_sprites(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(["a", "b", "c", "d", "e", "f"]) {
        sandbox.png(format!("art/{name}.png"), &pattern(16, 16, seed));
    }
    sandbox.write("atlasmith.toml", format!("max-size = 34\n{config}"));
    start_repository(&sandbox);
    sandbox
}

#[track_caller]
fn assert_cold(sandbox: &Sandbox) {
    sandbox.ok("build --check");
    let warm = sandbox.files("out");
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    sandbox.ok("build");
    assert_eq!(Vec::from_iter(warm.keys()), Vec::from_iter(sandbox.files("out").keys()));
    assert!(warm == sandbox.files("out"));
}

#[test]
fn a_clone_with_windows_line_ends_is_up_to_date_and_leaves_no_orphans() {
    let sandbox = six_sprites("format = 'mlem,json,libgdx,godot,html'\n[atlas.ui]\ninput = 'art'\noutput = 'data'\n");
    assert!(git(&sandbox, "clone --config core.autocrlf=true . clone"));
    assert!(sandbox.text("clone/data/ui-2.atlas").contains("\r\n"));
    let before = sandbox.files("clone");
    sandbox.ok("build clone --check");
    sandbox.ok("build clone");
    assert!(sandbox.files("clone") == before);

    for name in ["e", "f"] {
        fs::remove_file(sandbox.path(format!("clone/art/{name}.png"))).unwrap();
    }
    sandbox.ok("build clone");
    sandbox.ok("build clone -o cold");
    assert_eq!(sandbox.names("clone/data"), sandbox.names("cold"));
    sandbox.assert_rebuilds("clone/art", "clone/data");
}

#[test]
fn a_merge_of_two_deletions_loses_the_second_page() {
    for (ours, theirs) in [("a", "f"), ("e", "f"), ("a", "b")] {
        for resolution in [None, Some("main"), Some("theirs")] {
            let sandbox = six_sprites("format = 'mlem,json,godot'\n[atlas.ui]\ninput = 'art'\n");
            let delete = |name| fs::remove_file(sandbox.path(format!("art/{name}.png"))).unwrap();
            assert!(!merge(&sandbox, || delete(ours), || delete(theirs)));
            if let Some(side) = resolution {
                assert!(git(&sandbox, "rm -r --force out") && git(&sandbox, &format!("checkout {side} -- out")));
            }
            sandbox.exits(1, "build --check");
            sandbox.ok("build");
            assert!(!sandbox.path("out/ui-2.png").exists());
            assert_cold(&sandbox);
        }
    }
}

#[test]
fn pages_do_not_become_art_when_their_manifest_has_conflicts() {
    let sandbox = six_sprites("[atlas.ui]\ninput = '.'\n");
    let add = |name, seed| _ = sandbox.png(format!("art/{name}.png"), &pattern(16, 16, seed));
    assert!(!merge(&sandbox, || add("g", 7), || add("h", 8)));
    assert!(sandbox.text("out/.ui.atlasmith").contains("<<<<<<<"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&sandbox.ok("build --json").stdout).unwrap()["atlases"][0]["sprites"],
        8
    );
    assert_cold(&sandbox);
}
