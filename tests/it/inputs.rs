//! Which files become sprites, under which names, and what bad input gives.

use std::fs;

use crate::support::*;

fn sprite_names(sandbox: &Sandbox) -> Vec<String> {
    let entries = sandbox.json("out/atlas.json")["atlasImages"].take();
    entries.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

fn with_sprites(paths: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, path) in (0..).zip(paths) {
        sandbox.png(path, &pattern(4, 4, seed));
    }
    sandbox
}

fn mlem_names(sandbox: &Sandbox) -> Vec<String> {
    let atlas =
        atlasmith::mlem::DataTextureAtlas::parse(&sandbox.text("out/atlas.atlas"), atlasmith::mlem::Pivots::Absolute)
            .unwrap();
    let mut names: Vec<String> = atlas.names().map(str::to_owned).collect();
    names.sort();
    names
}

/// A PNG that ends after its header.
fn header_only(w: u32, h: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    drop(png::Encoder::new(&mut bytes, w, h).write_header().unwrap());
    bytes
}

/// A PNG of eight bits a sample, with chunks that may be wrong.
fn raw_png(side: u32, colour_type: u8, chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, colour_type, 0, 0, 0]].concat();
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [&[(b"IHDR", &header[..])], chunks, &[(b"IEND", &[])]].concat() {
        let body = [kind, data].concat();
        bytes.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat());
    }
    bytes
}

fn zlib(data: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(data, 6)
}

/// Its palette has two colours and a third of another.
pub fn short_palette() -> Vec<u8> {
    raw_png(1, 3, &[(b"PLTE", &[0; 7]), (b"IDAT", &zlib(&[0, 1]))])
}

#[test]
fn a_file_that_stops_its_decoder_is_named() {
    let sandbox = with_sprites(&["art/good.png"]);
    let finished = sandbox.write("art/a.png", short_palette()).exits(1, "pack art");
    assert!(!finished.reports(&["damaged-file"]).says(&["a.png: "]).stderr.contains("panicked"));
}

#[test]
fn names_are_kept_and_come_in_natural_order() {
    let sandbox = with_sprites(&[
        "art/a.PNG",
        "art/e\u{301}火.png",
        "art/my hero.png",
        "art/it's.png",
        "art/b/1.png",
        "art/a/10.png",
        "art/a/2.png",
        "art/a/1.png",
    ]);
    sandbox.ok("pack art").reports(&["name-troubles-engine"]).says(&["MLEM 8", "my hero.png"]);
    let mut expected = ["a.PNG", "a/1.png", "a/2.png", "a/10.png", "b/1.png", "it's.png", "my hero.png", "é火.png"];
    assert_eq!(sprite_names(&sandbox), expected);
    expected.sort_unstable();
    assert_eq!(mlem_names(&sandbox), expected);
}

#[test]
fn trimmed_names_lose_one_extension_and_may_be_mlem_instructions() {
    let sandbox = with_sprites(&["art/copy.png", "art/off.png", "art/v1.2.png"]);
    sandbox.ok("pack art --trim-names");
    assert_eq!(mlem_names(&sandbox), ["copy", "off", "v1.2"]);
    assert!(sandbox.text("out/atlas.atlas").starts_with("\"copy \"\nloc "));
}

#[test]
fn a_pivot_at_the_corner_of_the_page_is_not_written_as_none() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &on_canvas(9, 9, 3, 3, &pattern(2, 2, 0))).ok("pack art --border 3");
    assert!(sandbox.text("out/atlas.atlas").contains("loc 3 3 2 2\npiv 0.000000001 0\n"));
    sandbox.ok("pack art --border 3 --pivot-relative --pivot center");
    assert!(sandbox.text("out/atlas.atlas").contains("loc 3 3 2 2\npiv 1.5 1.5\n"));
}

#[test]
fn clutter_is_skipped_in_silence_and_other_images_with_one_warning() {
    let sandbox = with_sprites(&["art/a.png", "art/._a.png", "art/.git/b.png", "art/__MACOSX/c.png"]);
    sandbox.write("art/Thumbs.db", "x").write("art/notes.txt", "x");
    assert!(!sandbox.ok("pack art").stderr.contains("warning"));
    assert_eq!(sprite_names(&sandbox), ["a.png"]);
    sandbox.write("art/b.JPG", "x").write("art/sub/c.psd", "x");
    let stderr = sandbox.ok("pack art").reports(&["skipped-images"]).says(&["2 images", "b.JPG, sub/c.psd"]).stderr;
    assert_eq!(stderr.matches("warning").count(), 1);
}

#[test]
fn single_files_join_folders_and_excludes_apply_to_both() {
    let sandbox = with_sprites(&["art/a.png", "art/wip/b.png", "art/c/d_old.png", "more/e.png", "more/f_old.png"]);
    sandbox.ok("pack art ./art more/e.png more/f_old.png --exclude wip --exclude *_old.png");
    assert_eq!(sprite_names(&sandbox), ["a.png", "e.png"]);
}

#[test]
fn equal_names_are_an_error_that_names_both_files() {
    let sandbox = with_sprites(&["one/hero.png", "two/hero.png"]);
    let [one, two] = ["one", "two"].map(|folder| std::path::Path::new(folder).join("hero.png").display().to_string());
    sandbox.exits(1, "pack one two").reports(&["duplicate-name"]).says(&[&one, &two]);
}

#[test]
fn all_faulty_files_are_reported_at_once_and_the_output_stays() {
    let sandbox = with_sprites(&["art/good.png"]);
    sandbox.ok("pack art");
    let (before, good) = (sandbox.files("out"), fs::read(sandbox.path("art/good.png")).unwrap());
    let mut flipped = good.clone();
    flipped[50] ^= 1;
    sandbox.write("art/cut.png", &good[..good.len() - 20]).write("art/empty.png", "").write("art/flipped.png", flipped);
    sandbox.write("art/photo.png", b"\xff\xd8\xff\xe0JFIF").write("art/giant.png", header_only(60_000, 60_000));
    sandbox.exits(1, "pack art").reports(&["damaged-file", "past-limit", "unsupported-file"]).says(&[
        "5 problems",
        "cut.png: ",
        "truncated",
        "empty.png: ",
        "is empty",
        "flipped.png: ",
        "is damaged",
        "photo.png: ",
        "JPEG",
        "giant.png: ",
        "60000x60000",
        "16384",
    ]);
    assert_eq!(sandbox.files("out"), before);
}

#[test]
fn a_png_cut_at_any_byte_is_an_error_unless_only_its_end_chunk_is_missing() {
    let sandbox = with_sprites(&["whole.png"]);
    let whole = fs::read(sandbox.path("whole.png")).unwrap();
    let end_chunk = whole.len() - 12;
    for length in 1..whole.len() {
        sandbox
            .write(format!("{}/{length}.png", if length < end_chunk { "art" } else { "complete" }), &whole[..length]);
    }
    sandbox.ok("pack complete");
    for length in end_chunk..whole.len() {
        assert!(sandbox.sprite(&format!("{length}.png")) == sandbox.image("whole.png"));
    }
    let stderr = sandbox.exits(1, "pack art").stderr;
    assert_eq!(stderr.matches("[damaged-file]").count(), end_chunk - 1, "{stderr}");
}

#[test]
fn too_many_pixels_are_refused_from_the_headers() {
    let sandbox = Sandbox::new();
    for at in 0..9 {
        sandbox.write(format!("art/{at}.png"), header_only(16_384, 16_384));
    }
    sandbox.exits(1, "pack art --no-trim --oversize own-page").reports(&["past-limit"]).says(&["2147483648"]);
    for at in 9..257 {
        sandbox.write(format!("art/{at}.png"), header_only(16_384, 16_384));
    }
    sandbox.exits(1, "pack art").reports(&["past-limit"]).says(&["68719476736 untrimmed"]);
    sandbox.exits(1, "pack art/0.png --scale 2").reports(&["past-limit"]).says(&["0.png: ", "scale 2", "32768x32768"]);
}

#[test]
fn a_long_film_of_nearly_empty_frames_is_within_the_limits() {
    let sandbox = Sandbox::new();
    let frame = png_bytes(&on_canvas(1920, 1080, 400, 400, &pattern(8, 8, 0)));
    for at in 0..800 {
        sandbox.write(format!("art/spark_{at}.png"), &frame);
    }
    sandbox.ok("pack art --scale 1,0.5,0.25 --filter nearest").says(&["800 sprites"]);
    assert_eq!(sandbox.entry("out/atlas@0.25x.json", "spark_799.png")["cropX"], 100);
}

#[test]
fn a_missing_or_empty_input_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("art/notes.txt", "x");
    sandbox.exits(1, "pack art").reports(&["no-art"]).says(&[" art"]);
    sandbox
        .exits(1, "pack nowhere art/notes.txt")
        .reports(&["unreadable-file", "unsupported-file"])
        .says(&["nowhere: ", "notes.txt: "]);
    assert!(!sandbox.path("out").exists());
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_size_that_a_file_only_claims_takes_no_memory() {
        let sandbox = Sandbox::new();
        for name in 'a'..='h' {
            sandbox.write(format!("art/{name}.png"), raw_png(16_384, 6, &[(b"IDAT", &zlib(&[0; 99]))]));
        }
        let script = format!("ulimit -v 1000000; exec '{}' pack art --threads 4", env!("CARGO_BIN_EXE_atlasmith"));
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), stderr.matches("[damaged-file]").count()), (Some(1), 8), "{stderr}");
    }

    #[test]
    fn links_are_followed_and_a_loop_is_named() {
        let sandbox = with_sprites(&["art/a.png", "elsewhere/b.png"]);
        symlink("../elsewhere", sandbox.path("art/linked")).unwrap();
        symlink("../elsewhere/b.png", sandbox.path("art/c.png")).unwrap();
        sandbox.ok("pack art");
        assert_eq!(sprite_names(&sandbox), ["a.png", "c.png", "linked/b.png"]);
        symlink("../art", sandbox.path("elsewhere/back")).unwrap();
        symlink("gone.png", sandbox.path("art/broken.png")).unwrap();
        sandbox.exits(1, "pack art").reports(&["unreadable-file"]).says(&[
            "art/linked/back: ",
            "loop",
            "art/broken.png: ",
        ]);
    }

    #[test]
    fn a_sprite_needs_a_unicode_name_but_its_input_folder_does_not() {
        let (sandbox, odd) = (Sandbox::new(), std::path::Path::new(OsStr::from_bytes(b"caf\xe9")));
        sandbox.png(odd.join("a.png"), &pattern(2, 2, 0));
        assert!(sandbox.command("pack --json -o").args([&odd.join("out"), odd]).output().unwrap().status.success());
        sandbox.exits(1, "pack .").reports(&["invalid-name"]).says(&["caf\u{fffd}/a.png: "]);
    }

    #[test]
    fn names_may_differ_only_in_case_but_not_only_in_normal_form() {
        let sandbox = with_sprites(&["art/Hero.png", "art/hero.png", "forms/é.png", "forms/e\u{301}.png"]);
        sandbox.ok("pack art");
        sandbox.assert_rebuilds("art", "out");
        sandbox.exits(1, "pack forms").reports(&["duplicate-name"]).says(&["forms/é.png", "forms/e\u{301}.png"]);
    }
}
