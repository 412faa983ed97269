//! What `unpack` writes, and what it refuses to.

use crate::support::{RED, Sandbox, pattern, solid};

/// `ui.json` with a region of each name, and its page.
fn with_regions(names: &[&str]) -> Sandbox {
    let region = |name| serde_json::json!({ "name": name, "x": 0, "y": 0, "w": 2, "h": 2 });
    let data = serde_json::json!({ "atlasImages": Vec::from_iter(names.iter().map(region)) });
    let sandbox = Sandbox::new();
    sandbox.png("ui.png", &solid(4, 4, RED)).write("ui.json", data.to_string());
    sandbox
}

#[test]
fn adds_png_only_where_it_is_missing() {
    let sandbox = with_regions(&["a", "b.png", "c.PNG", "d.jpg", "./e//f", "console"]);
    sandbox.ok("unpack ui.json ./ui.json -o out").says(&["unpacked 6 sprites into out"]);
    let expected = ["a.png", "b.png", "c.PNG", "console.png", "d.jpg.png", "e/f.png"];
    assert_eq!(sandbox.names("out"), expected);
    assert_eq!(sandbox.ok("unpack ui.json -o silent --quiet").stderr, "");
}

#[test]
fn replaces_files_only_with_force_and_inputs_never() {
    let sandbox = with_regions(&["a", "b"]);
    sandbox
        .write("out/b.png", "mine")
        .exits(1, "unpack ui.json -o out")
        .reports(&["file-in-the-way"])
        .says(&["`b`", "--force"]);
    assert_eq!((sandbox.names("out"), sandbox.text("out/b.png")), (vec!["b.png".to_owned()], "mine".to_owned()));
    sandbox.ok("unpack ui.json -o out --force");
    assert!(sandbox.image("out/b.png") == solid(2, 2, RED));

    let sandbox = with_regions(&["ui"]);
    sandbox.exits(1, "unpack ui.json -o . --force").reports(&["would-replace-input"]).says(&["`ui`"]);
    sandbox.exits(1, "unpack ui.json -o new/.. --force").reports(&["would-replace-input"]).says(&["`ui`"]);
    assert!(sandbox.image("ui.png") == solid(4, 4, RED));
}

#[test]
fn a_name_that_cannot_be_a_file_gets_another_inside_the_output_folder() {
    let (long, deep) = ("n".repeat(252), "d/".repeat(100) + "x");
    let (shortened, flattened) = ("n".repeat(240) + "~.png", "d/".repeat(99) + "d%2Fx.png");
    let renames = [
        ("../x", "%2E%2E/x.png"),
        ("a/../../x", "a/%2E%2E/%2E%2E/x.png"),
        ("/x", "x.png"),
        ("..\\x", "..%5Cx.png"),
        ("\\\\host\\x", "%5C%5Chost%5Cx.png"),
        ("C:x", "C%3Ax.png"),
        ("c:/x", "c%3A/x.png"),
        ("nul", "_nul.png"),
        ("e/Com1.old.png", "e/_Com1.old.png"),
        ("aux/x", "_aux/x.png"),
        ("folder/", "folder/_.png"),
        (".files.atlasmith-staging/1", "_.files.atlasmith-staging/1.png"),
        ("bell\u{7}", "bell%07.png"),
        (&long, &shortened),
        (&deep, &flattened),
    ];
    let sandbox = with_regions(&renames.map(|(name, _)| name));
    sandbox.ok("unpack ui.json -o deep/out").reports(&["region-renamed"]).says(&renames.map(|(_, path)| path));
    let mut expected = Vec::from_iter(renames.map(|(_, path)| format!("deep/out/{path}")));
    expected.extend(["ui.json", "ui.png"].map(str::to_owned));
    expected.sort();
    assert_eq!(sandbox.names(""), expected);
}

#[test]
fn names_that_make_one_path_get_a_file_each() {
    for (names, files, code) in [
        (&["a", "a.png"][..], &["a.png", "a~2.png"][..], "region-renamed"),
        (&["UI/ä", "UI/Ä"], &["UI/Ä.png", "UI/ä~2.png"], "region-renamed"),
        (&["é", "e\u{301}"], &["é.png", "é~2.png"], "odd-data-file"),
        (&["a", "a.png/b", "a.png/c"], &["a.png", "a~2.png/b.png", "a~2.png/c.png"], "region-renamed"),
        (&["", "A", "a", "a~2"], &["A.png", "a~2.png", "a~2~2.png", "unnamed.png"], "region-renamed"),
    ] {
        let sandbox = with_regions(names);
        sandbox.ok("unpack ui.json -o out").reports(&[code]).says(&["~2"]);
        assert_eq!(sandbox.names("out"), files);
    }
    let sandbox = with_regions(&["a", "a/b"]);
    sandbox
        .write("ui.atlas", "a loc 0 0 1 1")
        .ok("unpack ui.json ui.atlas -o out")
        .reports(&["region-renamed"])
        .says(&["ui.atlas: ", "`a`"]);
    assert_eq!(sandbox.names("out"), ["a.png", "a/b.png", "a~2.png"]);
}

#[test]
fn a_file_and_a_folder_do_not_replace_each_other() {
    let sandbox = with_regions(&["a/b", "c"]);
    sandbox.write("out/a", "mine").write("out/c.png/d", "mine");
    sandbox.exits(1, "unpack ui.json -o out --force").reports(&["file-in-the-way"]).says(&["`a/b`", "`c`"]);
}

#[cfg(unix)]
#[test]
fn links_inside_the_output_folder_are_not_followed() {
    use std::os::unix::fs::symlink;
    let sandbox = with_regions(&["door/a", "b", "c"]);
    sandbox.write("elsewhere/b.png", "mine").write("out/.keep", "");
    for (target, link) in [("elsewhere", "out/door"), ("elsewhere/b.png", "out/b.png"), ("elsewhere/c", "out/c.png")] {
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    sandbox.exits(1, "unpack ui.json -o out --force").reports(&["file-in-the-way"]).says(&["3 problems", "link"]);
    sandbox
        .exits(1, "unpack ui.json -o new/../out --force")
        .reports(&["file-in-the-way"])
        .says(&["3 problems", "link"]);
    assert_eq!((sandbox.names("elsewhere").len(), sandbox.text("elsewhere/b.png")), (1, "mine".to_owned()));
}

#[test]
fn a_page_that_fails_late_leaves_the_folder_as_it_was() {
    let sandbox = with_regions(&["a"]);
    sandbox.png("cut.png", &pattern(32, 32, 1)).write("cut.atlas", "b loc 0 0 1 1").write("out/a.png", "mine");
    sandbox.write("cut.png", &sandbox.files("")["cut.png"][..100]);
    sandbox
        .exits(1, "unpack ui.json cut.atlas -o out --force")
        .reports(&["damaged-file"])
        .says(&["cut.png", "truncated"]);
    assert_eq!((sandbox.names("out").len(), sandbox.text("out/a.png")), (1, "mine".to_owned()));
    sandbox
        .write("cut.png", b"\xff\xd8\xff\xe0")
        .exits(1, "unpack cut.atlas -o out")
        .reports(&["damaged-file"])
        .says(&["cut.png", "JPEG"]);
}

#[test]
fn image_stands_in_for_the_one_page_of_one_file() {
    let sandbox = with_regions(&["a"]);
    sandbox.png("other.png", &pattern(2, 2, 1)).ok("unpack ui.json -o out --image other.png");
    assert!(sandbox.image("out/a.png") == pattern(2, 2, 1));
    sandbox.write("two.atlas", "ui.png\na\nbounds:0,0,1,1\n\nui.png\nb\nbounds:0,0,1,1");
    sandbox
        .exits(1, "unpack two.atlas -o new --image other.png")
        .reports(&["wrong-usage"])
        .says(&["two.atlas", "2 pages"]);
    sandbox.exits(2, "unpack ui.json two.atlas -o new --image other.png").reports(&["wrong-usage"]).says(&["--image"]);
}
