//! The formats for Unity, Defold, Unreal, MonoGame.Extended, Tiled and C. Each sprite is rebuilt from the data file and
//! the page as its engine would.

mod c_header;
mod defold;
mod json;
mod names;
mod tiled;
mod unity;
mod unity_merge;
mod unity_takeover;

use std::collections::BTreeMap;

use image::RgbaImage;

use crate::support::*;

/// Names that some syntax would take for something else.
fn odd_names() -> &'static [&'static str] {
    match cfg!(unix) && !is_under_wine() {
        true => &["null", "yes", "1e3", "- a: b #c", "x \"y\" 'z'\\", "é火😀", "<&>??)", "{k} "],
        false => &["null", "yes", "1e3", "- a #c", "é火😀", "{k} &'"],
    }
}

/// With `--max-size 30` they take several pages, and with `--rotate` one turns.
fn with_art() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .png("art/block.png", &on_canvas(12, 9, 2, 1, &pattern(5, 3, 1)))
        .png("art/twin.png", &on_canvas(11, 13, 6, 7, &pattern(5, 3, 1)))
        .png("art/blank.png", &solid(7, 5, CLEAR))
        .png("art/wide.png", &on_canvas(29, 13, 1, 3, &pattern(27, 8, 2)))
        .png("art/tall.png", &on_canvas(13, 29, 3, 1, &pattern(7, 27, 3)))
        .png("art/slab.png", &pattern(22, 20, 4))
        .png("art/hero/run_1.png", &on_canvas(10, 12, 1, 4, &pattern(4, 6, 5)))
        .png("art/hero/run_2.png", &on_canvas(10, 12, 3, 2, &pattern(5, 6, 6)));
    for (seed, name) in (7..).zip(odd_names()) {
        sandbox.png(format!("art/{name}.png"), &on_canvas(6, 7, 1, 2, &pattern(4, 3, seed)));
    }
    sandbox
}

/// The sprites are by their names without the extension.
#[track_caller]
fn assert_is_the_art(sandbox: &Sandbox, sprites: BTreeMap<String, RgbaImage>) {
    let mut stems =
        Vec::from_iter(sandbox.names("art").iter().map(|name| name.strip_suffix(".png").unwrap().to_owned()));
    stems.sort();
    assert_eq!(Vec::from_iter(sprites.keys().cloned()), stems);
    for (stem, sprite) in sprites {
        assert!(
            visible(&sprite) == visible(&sandbox.image(&format!("art/{stem}.png"))),
            "{stem} differs from its source"
        );
    }
}

fn outputs_ending_in(sandbox: &Sandbox, suffix: &str) -> Vec<String> {
    let names = sandbox.names("out").into_iter().filter(|name| name.ends_with(suffix));
    names.map(|name| format!("out/{name}")).collect()
}

/// Replaces the first `old` in a file.
#[track_caller]
fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let text = sandbox.text(path);
    assert!(text.contains(old), "no `{old}` in:\n{text}");
    sandbox.write(path, text.replacen(old, new, 1));
}

fn delete(sandbox: &Sandbox, path: &str) {
    std::fs::remove_file(sandbox.path(path)).unwrap();
}

/// No kind of run may change the file, or find it stale.
#[track_caller]
fn assert_is_left_alone(sandbox: &Sandbox, command: &str, path: &str) {
    let before = std::fs::read(sandbox.path(path)).unwrap();
    for flag in ["--check", "", "--force", "--check"] {
        sandbox.ok(&format!("{command} {flag}")).without_warnings();
        assert!(std::fs::read(sandbox.path(path)).unwrap() == before, "{flag} has changed {path}");
    }
    assert!(sandbox.ok(&format!("{command} --json")).stdout.contains(r#""cached":true"#));
}

#[test]
fn what_an_engine_cannot_take_is_refused_with_the_fix() {
    let (unsupported, duplicate) = ("unsupported-by-format", "duplicate-name");
    for (flags, names, status, code, detail) in [
        ("unity --rotate", &["a"][..], 2, unsupported, "--rotate"),
        ("unity --image-format webp", &["a"], 2, unsupported, "png, jpg"),
        ("unity --file-name {name}.{hash}", &["a"], 1, unsupported, "{hash}"),
        ("unity --input-types all", &["a", "a.PNG"], 1, duplicate, "`a`"),
        ("tiled --image-format bc1.dds", &["a"], 2, unsupported, "png, jpg, webp"),
        ("tiled", &["a\x01"], 1, unsupported, "control"),
        ("defold --pot --pot-split", &["a"], 1, unsupported, "--pot-split"),
        ("defold --oversize own-page", &["a"], 1, unsupported, "--oversize"),
        ("defold --alpha premultiply", &["a"], 2, unsupported, "premultipl"),
        ("unreal", &["Hero", "hero"], 1, duplicate, "`hero.png`"),
        ("unreal --trim-names", &["None"], 1, unsupported, "None"),
        ("c", &["a-b", "a/b"], 1, duplicate, "`A_B`"),
        ("c", &["e", "é"], 1, duplicate, "`E`"),
    ] {
        let sandbox = Sandbox::new();
        if !cfg!(target_os = "linux") && names != ["a"] {
            continue;
        }
        for name in names {
            sandbox.png(format!("art/{name}{}", if name.contains('.') { "" } else { ".png" }), &pattern(4, 4, 0));
        }
        sandbox.exits(status, &format!("pack art --format {flags}")).reports(&[code]).says(&[detail]);
        assert!(sandbox.files("out").is_empty(), "{flags}");
    }
}
