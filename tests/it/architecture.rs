//! The layout of the source that `docs/architecture.md` describes.

use std::path::Path;

use crate::support::files_in;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The folders of `src` as the page lists them, each above those that it may import.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Folder |")).skip(2);
    rows.map_while(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0.to_owned())).collect()
}

/// The first word of every path from the crate's root, as in `crate::a::B` and `crate::{a, b::C}`.
fn imports(path: &str, code: &str) -> Vec<String> {
    // This many steps up lead to the root too.
    let way_up = "super::".repeat(path.matches('/').count() + usize::from(!path.ends_with("/mod.rs")));
    let code = code.replace(&way_up, "crate::");
    let mut imports = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let items = match rest.strip_prefix('{') {
            Some(list) => list.split_once('}').unwrap().0.split(',').collect(),
            None => vec![rest],
        };
        let first_word =
            |item: &str| item.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from);
        imports.extend(items.into_iter().filter_map(first_word).filter(|word| !word.is_empty()));
    }
    imports
}

#[test]
fn imports_run_one_way() {
    let layers = layers();
    let mut checked = 0;
    for (path, bytes) in files_in(&Path::new(ROOT).join("src")) {
        let Some((folder, _)) = path.split_once('/').filter(|_| path.ends_with(".rs")) else { continue };
        let level = layers.iter().position(|layer| layer == folder).expect("the page lists every folder");
        for import in imports(&path, &String::from_utf8(bytes).unwrap()) {
            assert!(layers[level..].contains(&import), "src/{path} imports `{import}`, which is not below it");
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let code =
        "use crate::{api, cli::main,\n};\nuse super::super::build::Run;\nlet x: crate::Packer;\nuse super::grid;";
    assert_eq!(imports("pack/fit.rs", code), ["api", "cli", "build", "Packer"]);
}

#[test]
fn at_most_four_files_lie_loose() {
    let loose = files_in(&Path::new(ROOT).join("src")).into_keys().filter(|path| !path.contains('/'));
    assert!(loose.count() <= 4);
}

/// Whose a file is must never depend on how it looks.
#[test]
fn the_output_stage_knows_no_format_or_codec() {
    for (path, bytes) in files_in(&Path::new(ROOT).join("src/output")) {
        for import in imports(&format!("output/{path}"), &String::from_utf8(bytes).unwrap()) {
            assert!(["model", "support"].contains(&import.as_str()), "src/output/{path} imports `{import}`");
        }
    }
}

#[test]
fn the_pipeline_touches_no_file() {
    for (path, bytes) in files_in(&Path::new(ROOT).join("src/pipeline")) {
        let code = String::from_utf8(bytes).unwrap();
        assert!(["fs::", "files::", ".is_file()", ".exists()"].iter().all(|call| !code.contains(call)), "{path}");
    }
}
