//! The time from saving a sprite to the new atlas, under `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::baselines::png_files;
use crate::{Result, scratch, sets};

/// The median of several saves, on a copy of the folder and with the default options.
pub fn seconds_from_save_to_atlas(folder: &Path) -> Result<f64> {
    let copy = tempfile::tempdir_in(scratch(""))?;
    let art = copy.path().join("art");
    sets::copy_pngs(folder, &art)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_atlasmith"));
    command.args(["pack", "art", "--watch", "--json"]).current_dir(&copy).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let mut reports = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
    reports.next();

    let file = png_files(&art).swap_remove(0);
    let mut sprite = image::open(&file)?.into_rgba8();
    let mut times = Vec::new();
    for shade in 1..=9 {
        sprite[(0, 0)].0 = [shade, 0, 0, 255];
        sprite.save(copy.path().join("next.png"))?;
        std::thread::sleep(Duration::from_millis(200));
        let start = Instant::now();
        fs::rename(copy.path().join("next.png"), &file)?;
        reports.next().ok_or("the watcher ended")??;
        times.push(start.elapsed());
    }
    child.kill().and_then(|()| child.wait())?;
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}
