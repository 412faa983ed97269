//! `--watch`: the time from saving a sprite to the new atlas, and the memory after many saves.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use image::{Rgba, RgbaImage, imageops};
use tempfile::TempDir;

use crate::baselines::png_files;
use crate::{Result, scratch, sets};

/// A watcher of the folder `art` in a project.
struct Watcher {
    project: TempDir,
    child: Child,
    reports: Lines<BufReader<ChildStdout>>,
}

impl Watcher {
    fn start(project: TempDir, flags: &[&str]) -> Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_atlasmith"));
        command.args(["pack", "art", "--watch", "--json"]).args(flags).current_dir(&project);
        command.env("ATLASMITH_CACHE_DIR", project.path().join("cache"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut reports = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        reports.next();
        Ok(Self { project, child, reports })
    }

    /// Returns the time until the report.
    fn save(&mut self, sprite: &RgbaImage, file: &Path) -> Result<Duration> {
        let draft = self.project.path().join("next.png");
        sprite.save(&draft)?;
        std::thread::sleep(Duration::from_millis(50));
        let start = Instant::now();
        fs::rename(draft, file)?;
        self.reports.next().ok_or("the watcher ended")??;
        Ok(start.elapsed())
    }

    /// As Linux tells it.
    fn resident_mebibytes(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The median of several saves, on a copy of the folder.
pub fn seconds_from_save_to_atlas(folder: &Path) -> Result<f64> {
    let project = tempfile::tempdir_in(scratch(""))?;
    let art = project.path().join("art");
    sets::copy_pngs(folder, &art)?;
    let mut watcher = Watcher::start(project, &[])?;
    let file = png_files(&art).swap_remove(0);
    let mut sprite = image::open(&file)?.into_rgba8();
    let mut times = Vec::new();
    for shade in 1..=9 {
        sprite[(0, 0)].0 = [shade, 0, 0, 255];
        times.push(watcher.save(&sprite, &file)?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

/// The median of adding several copies of an icon, each with a pixel of its own.
pub fn seconds_for_one_more(folder: &Path, icon: &Path, flags: &[&str]) -> Result<f64> {
    let project = tempfile::tempdir_in(scratch(""))?;
    let art = project.path().join("art");
    sets::copy_pngs(folder, &art)?;
    let mut watcher = Watcher::start(project, flags)?;
    let mut icon = image::open(icon)?.into_rgba8();
    let mut times = Vec::new();
    for shade in 1..=5 {
        icon[(8, 8)].0 = [shade, 0, 0, 255];
        times.push(watcher.save(&icon, &art.join(format!("{shade}x.png")))?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

/// Saves each of 200 sprites of 64 px, on canvases of 1,024 px, twice.
pub fn memory() -> Result<()> {
    let project = tempfile::tempdir_in(scratch(""))?;
    let art = project.path().join("art");
    let sprite = |at: u8, round: u8| {
        let mut canvas = RgbaImage::new(1024, 1024);
        imageops::replace(&mut canvas, &RgbaImage::from_pixel(64, 64, Rgba([at, round, 0, 255])), 99, 99);
        canvas
    };
    fs::create_dir(&art)?;
    (0..200).try_for_each(|at| sprite(at, 0).save(art.join(format!("{at}x.png"))))?;
    let mut watcher = Watcher::start(project, &[])?;
    let mut sizes = vec![watcher.resident_mebibytes()];
    for round in 1..=2 {
        for at in 0..200 {
            watcher.save(&sprite(at, round), &art.join(format!("{at}x.png")))?;
        }
        sizes.push(watcher.resident_mebibytes());
    }
    println!(
        "\nMiB under `--watch` after 0, 200 and 400 saves: {:.0?}",
        sizes.into_iter().flatten().collect::<Vec<_>>()
    );
    Ok(())
}
