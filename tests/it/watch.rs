//! `--watch`, driven by its JSON reports. Nothing here measures time; the deadline only ends a hung test.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::support::*;

struct Watcher {
    child: Child,
    reports: Receiver<String>,
}

impl Watcher {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut child = sandbox
            .command(arguments)
            .args(["--watch", "--json"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, reports) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, reports }
    }

    /// Waits for a report with this text, and returns it. A slow save may be seen half done first.
    #[track_caller]
    fn until(&self, phrase: &str) -> String {
        loop {
            let report = self.reports.recv_timeout(Duration::from_secs(60)).expect(phrase);
            if report.contains(phrase) {
                return report;
            }
        }
    }

    /// Waits for a report with this code and this detail.
    #[track_caller]
    fn until_error(&self, code: &str, detail: &str) {
        while !self.until(&format!(r#""code":"{code}""#)).contains(detail) {}
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn it_follows_sprites_folders_the_config_and_scripts() {
    let sandbox = Sandbox::new();
    let config = "output = 'art/out'\nscript = 'count.lua'\n[atlas.all]\ninput = 'art'\nper-folder = true\n";
    sandbox.write("atlasmith.toml", config).write("count.lua", "function export(images) write('' .. #images) end");
    sandbox
        .png("art/cave/a.png", &pattern(8, 8, 0))
        .png("art/cave/b.png", &pattern(8, 8, 1))
        .png("art/sky/a.png", &pattern(8, 8, 2));
    let watcher = Watcher::start(&sandbox, "build");
    watcher.until("sky.png");

    // As an editor saves: to a temporary file, which then takes the sprite's place.
    sandbox.png("art/cave/a.png.tmp", &pattern(9, 9, 3));
    fs::rename(sandbox.path("art/cave/a.png.tmp"), sandbox.path("art/cave/a.png")).unwrap();
    assert!(!watcher.until(r#""written":["cave.png""#).contains("sky"));

    let (before, whole) = (sandbox.files("art/out"), fs::read(sandbox.path("art/cave/a.png")).unwrap());
    sandbox.write("art/sky/a.png", &whole[..60]);
    watcher.until_error("damaged-file", "a.png");
    assert!(sandbox.files("art/out") == before);
    sandbox.write("art/sky/a.png", &whole);
    watcher.until(r#""written":["sky.png""#);

    sandbox.png("art/sea/deep/a.png", &pattern(4, 4, 4));
    watcher.until(r#""written":["sea.png""#);
    sandbox.write("count.lua", "function export(images) write('count ' .. #images) end");
    watcher.until(r#""written":["cave.txt""#);
    sandbox.write("atlasmith.toml", format!("scael = 2\n{config}"));
    watcher.until_error("unknown-key", "`scale`");
    sandbox.write("atlasmith.toml", format!("scale = 2\n{config}"));
    watcher.until("cave@2x.png");
    fs::rename(sandbox.path("art/sea"), sandbox.path("sea")).unwrap();
    watcher.until("sea@2x.png");

    // Its own writes, inside the input, set off nothing more.
    assert_eq!(watcher.reports.recv_timeout(Duration::from_millis(300)).ok(), None);
    drop(watcher);
    let watched = sandbox.files("art/out");
    fs::remove_dir_all(sandbox.path("art/out")).unwrap();
    sandbox.ok("build");
    assert!(sandbox.files("art/out") == watched);
}

#[test]
fn it_keeps_what_an_editor_saves_in_a_shared_file_and_mends_its_own_part() {
    let (sandbox, meta) = (Sandbox::new(), "out/atlas.png.meta");
    sandbox.png("art/a.png", &pattern(8, 8, 0));
    let watcher = Watcher::start(&sandbox, "pack art --format unity");
    watcher.until("atlas.png.meta");
    let saved = sandbox.text(meta).replace("Units: 100", "Units: 16");
    sandbox.write("saved", saved.replace("width: 8", "width: 5"));
    fs::rename(sandbox.path("saved"), sandbox.path(meta)).unwrap();
    watcher.until(r#""written":["atlas.png.meta""#);
    assert_eq!(sandbox.text(meta), saved);
    sandbox.png("art/b.png", &pattern(9, 9, 1));
    watcher.until(r#""sprites":2"#);
    assert!(sandbox.text(meta).contains("Units: 16\n") && sandbox.text(meta).contains("name: b\n"));
}

#[test]
fn it_outlives_the_replacement_of_its_input_folder() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(8, 8, 0)).png("next/a.png", &pattern(9, 9, 1)).ok("pack art");
    let watcher = Watcher::start(&sandbox, "pack art");
    watcher.until(r#""cached":true"#);
    fs::remove_dir_all(sandbox.path("art")).unwrap();
    watcher.until_error("unreadable-file", "art");
    fs::rename(sandbox.path("next"), sandbox.path("art")).unwrap();
    watcher.until(r#""w":9"#);
    sandbox.png("art/a.png", &pattern(10, 10, 2));
    watcher.until(r#""w":10"#);
    sandbox.assert_rebuilds("art", "out");
}

/// Waits until the watched output is what `build` makes of a copy of the project.
#[track_caller]
fn wait_for_cold_output(sandbox: &Sandbox) {
    let cold = Sandbox::new();
    for (name, bytes) in sandbox.files("").into_iter().filter(|(name, _)| !name.starts_with("out/")) {
        cold.write(name, bytes);
    }
    cold.ok("build");
    let (wanted, start) = (cold.files("out"), Instant::now());
    let is_there = |(name, bytes): (&String, &Vec<u8>)| {
        fs::read(sandbox.path("out").join(name)).is_ok_and(|found| found == *bytes)
    };
    while !wanted.iter().all(is_there) || fs::read_dir(sandbox.path("out")).map_or(0, Iterator::count) != wanted.len() {
        assert!(start.elapsed() < Duration::from_secs(60), "{:?}", sandbox.names("out"));
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn watched_project(flags: &str) -> (Sandbox, Watcher) {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(8, 8, 0)).write("atlasmith.toml", "[atlas.old]\ninput = 'art'");
    let watcher = Watcher::start(&sandbox, &format!("build {flags}"));
    wait_for_cold_output(&sandbox);
    (sandbox, watcher)
}

#[test]
fn it_ends_up_where_a_build_would_with_events_or_without() {
    for flags in ["", "--poll"] {
        let (sandbox, watcher) = watched_project(flags);
        let config = "[atlas.new]\ninput = 'art'";
        wait_for_cold_output(sandbox.write("atlasmith.toml", config));

        fs::rename(sandbox.path("out"), sandbox.path("trash")).unwrap();
        wait_for_cold_output(&sandbox);
        sandbox.write("out/new.json", "edited");
        watcher.until_error("file-in-the-way", "new.json");
        fs::remove_file(sandbox.path("out/new.json")).unwrap();
        wait_for_cold_output(&sandbox);

        sandbox.write("atlasmith.toml", "[atlas.new");
        watcher.until("atlasmith.toml:1");
        sandbox.png("art/b.png", &pattern(8, 8, 1));
        wait_for_cold_output(sandbox.write("atlasmith.toml", config));

        sandbox.write("art/b.png", crate::inputs::short_palette());
        watcher.until_error("damaged-file", "b.png");
        wait_for_cold_output(sandbox.png("art/b.png", &pattern(8, 8, 2)));
    }
}

/// While the watcher is stopped, more events come than the system keeps.
#[cfg(target_os = "linux")]
#[test]
fn it_finds_the_changes_whose_events_were_lost() {
    let (sandbox, watcher) = watched_project("");
    let signal = |name: &str| {
        let script = format!("kill -{name} {}", watcher.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
    };
    let queue = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap_or_default();
    signal("STOP");
    for at in 0..queue.trim().parse().unwrap_or(0).min(100_000) / 2 + 1 {
        fs::write(sandbox.path(format!("art/{}.txt", at % 2)), "x").unwrap();
    }
    sandbox.png("art/new/b.png", &pattern(8, 8, 1));
    signal("CONT");
    wait_for_cold_output(&sandbox);
    // The system was never asked to watch this folder.
    wait_for_cold_output(sandbox.png("art/new/c.png", &pattern(8, 8, 2)));
}

#[test]
fn it_follows_sheets_maps_and_aseprite_files_as_a_cold_run_would() {
    let sandbox = Sandbox::new();
    let config = "input-types = 'all'\nmap = 'normal=_n'\n[[rule]]\nmatch = 'strip'\nslice = 4\n";
    sandbox.config(config).png("art/strip.png", &pattern(8, 4, 0)).png("art/strip_n.png", &pattern(8, 4, 1));
    let watcher = Watcher::start(&sandbox, "build");
    let assert_is_cold_after = |phrase: &str| {
        watcher.until(phrase);
        sandbox.ok("build --check");
    };
    assert_is_cold_after("atlas_n.png");
    sandbox.write("art/strip_n.png", &png_bytes(&pattern(8, 4, 2))[..60]);
    watcher.until_error("damaged-file", "strip_n.png");
    sandbox.png("art/strip_n.png", &pattern(8, 4, 2));
    assert_is_cold_after(r#""written":["atlas_n.png""#);
    sandbox.write("art/hero.aseprite", crate::art::aseprite::hero([]).bytes());
    assert_is_cold_after(r#""sprites":6"#);
    sandbox.config(&format!("{config}[[rule]]\nmatch = 'hero'\nhide-layers = 'a'"));
    assert_is_cold_after(r#""duplicates":3"#);
    sandbox.config(&format!("split = 'layers'\n{config}"));
    sandbox.write("art/hero.aseprite", crate::art::splitting::with_marks().bytes());
    assert_is_cold_after(r#""sprites":4"#);
}

#[test]
fn blocks_that_it_has_kept_give_the_bytes_of_a_cold_run() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &on_canvas(30, 30, 3, 3, &pattern(21, 18, 0)));
    let command = "pack art --mipmaps 1 --image-format astc4x4.ktx2,astc6x6.ktx,bc7.dds,etc2.ktx --gpu-quality 80";
    let watcher = Watcher::start(&sandbox, command);
    watcher.until(r#""sprites":1"#);
    for count in 2..5 {
        sandbox.png(format!("art/{count}x.png"), &pattern(9 * count, 40, count));
        watcher.until(&format!(r#""sprites":{count}"#));
        sandbox.ok(&format!("{command} --force --check --threads 1"));
    }
}

#[test]
fn it_follows_the_overlays_and_the_tables_of_targets() {
    let sandbox = crate::targets::game("[target.en]\n[target.de]\natlas.ui.overlay = 'de'\n");
    sandbox.png("de/ok.png", &pattern(7, 7, 1));
    let watcher = Watcher::start(&sandbox, "build");
    watcher.until("world.png");
    let english = sandbox.files("out/en");
    sandbox.png("de/ja.png", &pattern(5, 5, 2));
    watcher.until(r#""sprites":3,"duplicates":0,"pages":[{"file":"ui.png""#);
    assert_eq!(sandbox.sprite_names("out/de/ui.json"), ["ja.png", "logo.png", "ok.png"]);
    assert!(sandbox.files("out/en") == english);

    sandbox
        .write("atlasmith.toml", sandbox.text("atlasmith.toml").replace("[target.en]", "[target.half]\nscale = 0.5"));
    watcher.until("world@0.5x.png");
    assert!(sandbox.files("out/en").is_empty());
    drop(watcher);
    sandbox.ok("build --check");
}
