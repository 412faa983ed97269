//! Running programs in turn, and what each run cost and made.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::baselines::png_files;
use crate::{Result, scratch};

const ROUNDS: usize = 41;
/// A contender that has had this much time gets no further round.
const ENOUGH: f64 = 5.0;
const PEER_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub program: PathBuf,
    pub arguments: String,
    /// Whether the output and the cache of one round stay for the next.
    pub keeps_output: bool,
    pub is_peer: bool,
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub seconds: f64,
    pub mebibytes: f64,
    pub pixels: u64,
    pub bytes: u64,
}

type Verdict<T> = std::result::Result<T, String>;

/// Each contender's median run. They take turns, so that a slow spell of the machine hits them all alike.
pub fn race(contenders: &[Contender], input: &Path, outputs: &Path) -> Result<Vec<Verdict<Figures>>> {
    let _ = fs::remove_dir_all(outputs);
    let mut runs: Vec<Verdict<Vec<Figures>>> = vec![Ok(Vec::new()); contenders.len()];
    for _ in 0..ROUNDS {
        // No contender should pay for fetching the input from the disk.
        png_files(input).iter().try_for_each(|file| fs::read(file).map(drop))?;
        for (contender, verdict) in contenders.iter().zip(&mut runs) {
            let Ok(so_far) = verdict else { continue };
            if so_far.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH {
                match contender.run(input, &outputs.join(contender.name.replace([',', ' '], "_")))? {
                    Ok(figures) => so_far.push(figures),
                    Err(cause) => *verdict = Err(cause),
                }
            }
        }
    }
    let median = |mut runs: Vec<Figures>| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs[runs.len() / 2]
    };
    Ok(runs.into_iter().map(|verdict| verdict.map(median)).collect())
}

impl Contender {
    fn run(&self, input: &Path, output: &Path) -> Result<Verdict<Figures>> {
        let cache = output.with_added_extension("cache");
        if !self.keeps_output {
            let _ = fs::remove_dir_all(output);
            let _ = fs::remove_dir_all(&cache);
        }
        fs::create_dir_all(output)?;
        let argument = |word: &str| match word {
            "IN" => input.to_owned(),
            "OUT" => output.to_owned(),
            word => word.strip_prefix("SCRATCH/").map_or(word.into(), scratch),
        };
        let mut command = Command::new(&self.program);
        command.env("ATLASMITH_CACHE_DIR", cache);
        command.args(self.arguments.split_whitespace().map(argument)).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let mut child = command.spawn()?;
        let usage = loop {
            // Polling blurs a time by a millisecond, so only the peers, which may need stopping, are polled.
            if !self.is_peer {
                break child.wait4()?;
            }
            match child.try_wait4()? {
                Some(usage) => break usage,
                None if start.elapsed() < PEER_LIMIT => std::thread::sleep(Duration::from_millis(1)),
                None => {
                    child.kill().and_then(|()| child.wait())?;
                    return Ok(Err(format!("over {}", PEER_LIMIT.as_secs())));
                }
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        let mebibytes = usage.rusage.maxrss as f64 / f64::from(1 << 20);
        let mut figures = Figures { seconds, mebibytes, pixels: 0, bytes: 0 };
        for page in png_files(output) {
            let (w, h) = image::image_dimensions(&page)?;
            figures.pixels += u64::from(w * h);
            figures.bytes += fs::metadata(page)?.len();
        }
        Ok(if usage.status.success() { Ok(figures) } else { Err("failed".into()) })
    }
}
