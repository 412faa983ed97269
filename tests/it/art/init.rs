//! `init` and then `build` on kinds of projects, and the folder of previews.

mod any_folder;
mod damage;
mod engines;
mod ftpp;
mod libgdx;
mod shipping;
mod tps;
mod tps_writer;

use serde_json::json;

use super::aseprite::hero;
use super::aseprite_writer::tags;
use super::maps::dome;
use super::nine_patches::nine_patch;
use crate::support::*;
use crate::team::git::git;

fn init_and_build(sandbox: &Sandbox) {
    sandbox.ok("init");
    sandbox.ok("build").without_warnings();
    sandbox.ok("build --check").without_warnings();
}

#[test]
fn an_aseprite_project_is_packed_without_its_exports() {
    let sandbox = Sandbox::new();
    sandbox.write("art/hero.aseprite", hero([tags(&[("run", 0, 3, 0, 0)])]).bytes());
    sandbox
        .png("art/hero_0.png", &on_canvas(8, 8, 0, 0, &pattern(6, 6, 0)))
        .png("art/hero.png", &pattern(32, 8, 0))
        .png("art/logo.png", &pattern(3, 3, 0));
    init_and_build(&sandbox);
    assert_eq!(
        sandbox.sprite_names("out/sprites.json"),
        ["hero.png", "hero_0.png", "hero_1.png", "hero_2.png", "hero_3.png", "logo.png"]
    );
    assert_eq!(
        sandbox.json("out/sprites.json")["animationSettings"]["hero/run"]["durations"],
        json!([50, 100, 150, 200])
    );
}

#[test]
fn art_in_one_subfolder_gains_an_atlas_for_the_next() {
    for (parent, has_code) in [("art/", true), ("", false), ("game/Assets/", true)] {
        let sandbox = Sandbox::new();
        sandbox.png(format!("{parent}hero/a.png"), &pattern(3, 3, 0));
        if has_code {
            sandbox.write("main.lua", "");
        }
        init_and_build(&sandbox);
        sandbox.png(format!("{parent}foe/b.png"), &pattern(3, 3, 1)).ok("build");
        let names = ["hero", "foe"].map(|atlas| sandbox.sprite_names(&format!("out/{atlas}.json")));
        assert_eq!(names, [["hero/a.png"], ["foe/b.png"]], "{parent}");
    }
    // Beside the game's code, a folder of any name holds all of the art.
    let sandbox = Sandbox::new();
    init_and_build(sandbox.png("pics/a.png", &pattern(3, 3, 0)).write("main.lua", ""));
    assert_eq!(sandbox.sprite_names("out/sprites.json"), ["a.png"]);
}

#[test]
fn the_raw_folder_of_a_skin_gives_the_regions_that_libgdx_would() {
    let sandbox = Sandbox::new();
    sandbox
        .png("raw/button.9.png", &nine_patch([".##", ".##", "#", "#"]))
        .png("raw/icons/x.png", &on_canvas(8, 8, 2, 2, &pattern(2, 2, 0)));
    for (seed, name) in (0..).zip(["panel1", "panel2", "wait_1", "wait_2"]) {
        sandbox.png(format!("raw/{name}.png"), &pattern(4, 4, seed));
    }
    init_and_build(&sandbox);
    let text = sandbox.text("out/sprites.gdx.atlas");
    let regions = Vec::from_iter(text.lines().skip(6).filter(|line| !line.starts_with(' ')));
    assert_eq!(regions, ["button", "icons/x", "panel1", "panel2", "wait", "wait"]);
    assert!(text.contains("  split: 1, 7, 1, 5\n  pad: 0, 9, 0, 7\n") && text.contains("  size: 8, 8\n"));
}

#[test]
fn maps_are_switched_on_by_what_they_show() {
    let sandbox = Sandbox::new();
    sandbox.png("a.png", &pattern(9, 9, 0)).png("a_normal.png", &dome(9)).png("a_emissive.png", &pattern(9, 9, 1));
    sandbox
        .png("arrow.png", &pattern(9, 9, 2))
        .png("arrow_n.png", &pattern(9, 9, 3))
        .png("arrow_e.png", &pattern(9, 9, 4));
    init_and_build(&sandbox);
    assert_eq!(sandbox.sprite_names("out/sprites.json"), ["a.png", "arrow.png", "arrow_e.png", "arrow_n.png"]);
    assert_eq!(
        sandbox.json("out/sprites.json")["atlas"]["maps"],
        json!({ "emissive": "sprites_emissive.png", "normal": "sprites_normal.png" })
    );
}

#[test]
fn previews_follow_the_atlases_in_a_folder_that_does_not_ship() {
    let sandbox = Sandbox::new();
    sandbox.png("art/cave/a.png", &pattern(4, 4, 0)).png("art/sky/a.png", &pattern(4, 4, 1));
    init_and_build(&sandbox);
    assert!(sandbox.names("out").iter().all(|name| !name.ends_with(".html")));
    assert_eq!(sandbox.names("previews"), ["cave.html", "sky.html"]);
    let before = sandbox.files("previews");
    for preview in sandbox.names("previews") {
        std::fs::remove_file(sandbox.path("previews").join(preview)).unwrap();
    }
    sandbox.ok("build --check");
    sandbox.ok("build");
    assert!(sandbox.files("previews") == before);

    sandbox.ok("build -o elsewhere --scale 0.5");
    assert!(sandbox.files("previews") == before && sandbox.names("elsewhere").len() == 6);
    std::fs::remove_dir_all(sandbox.path("art/sky")).unwrap();
    sandbox.write("previews/sea.html", "mine").png("art/sea/a.png", &pattern(4, 4, 2));
    sandbox.exits(1, "build").reports(&["file-in-the-way"]).says(&["sea.html: "]);
    sandbox.ok("build --force");
    assert_eq!(sandbox.names("previews"), ["cave.html", "sea.html"]);
    sandbox.ok("pack art -o both --preview both");
    assert!(sandbox.path("both/atlas.html").is_file());
}

#[test]
fn previews_stay_out_of_git_in_every_clone() {
    for arguments in ["init", "init --from game.tps"] {
        let sandbox = tps::with_art(&["art/a.png"]);
        sandbox.write("game.tps", tps_writer::project("json", &["art"], &[]));
        sandbox.write(".gitignore", "mine\n").write("previews/.gitignore", "mine too\n");
        sandbox.ok(arguments);
        sandbox.ok("build");
        assert_eq!([sandbox.text(".gitignore"), sandbox.text("previews/.gitignore")], ["mine\n", "mine too\n"]);
        assert!(git(&sandbox, "init") && git(&sandbox, "add --all") && git(&sandbox, "commit --message first"));
        assert!(git(&sandbox, "clone . clone") && sandbox.names("clone/previews-2").is_empty());
        sandbox.ok("build clone");
        assert!(git(&sandbox, "-C clone add --all previews-2") && git(&sandbox, "-C clone diff --cached --quiet"));
        assert_eq!(sandbox.names("clone/previews-2").len(), 1);
    }
}

#[test]
fn changing_the_line_of_the_engine_gives_the_config_of_that_engine() {
    let config_for = |engine: &str| {
        let sandbox = tps::with_art(&["art/ui/a.png", "art/ui/b.png", "art/hero/run_1.png"]);
        sandbox.ok(&format!("init --engine {engine}"));
        let config = sandbox.text("atlasmith.toml").replace(&format!("engine = \"{engine}\""), "engine = \"\"");
        config.replace(&format!("output = \"{}\"", engines::output_for(engine)), "output = \"\"")
    };
    let of_godot = config_for("godot");
    // Spine gets one atlas for all folders.
    for engine in engines::all_engines().iter().filter(|&engine| engine != "spine") {
        assert_eq!(config_for(engine), of_godot, "{engine}");
    }
}

#[test]
fn a_game_with_a_few_odd_files_keeps_its_sprites_and_animations() {
    let sandbox = Sandbox::new();
    sandbox
        .png("art/ui/button.9.png", &nine_patch([".##"; 4]))
        .png("art/ui/button_n.png", &cut(&dome(10), 0, 0, 10, 8));
    sandbox.write("art/world/tree.aseprite", super::aseprite_writer::Sprite::new(2, 2).frame(1, []).bytes());
    for (seed, name) in (0..).zip(["arrow", "arrow_e", "arrow_w", "run1", "run2", "tree_2"]) {
        sandbox.png(format!("art/world/{name}.png"), &pattern(4, 4, seed));
    }
    init_and_build(&sandbox);
    assert_eq!(sandbox.sprite_names("out/ui.json"), ["ui/button.png"]);
    assert_eq!(sandbox.sprite_names("out/world.json").len(), 7);
    assert_eq!(
        sandbox.json("out/world.json")["animations"],
        json!({ "world/run": ["world/run1.png", "world/run2.png"] })
    );
}
