//! Whole runs of atlasmith beside other programs: `cargo bench --bench compare -- [--no-peers] [SET|FOLDER]...`
//! Times differ between machines, so what counts is their ratio within one run.

#[path = "../../tests/it/art/aseprite_writer.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod aseprite_writer;
mod baselines;
mod blocks;
mod codecs;
mod kept;
mod layers;
mod measure;
mod page_files;
#[path = "../../tests/it/art/photoshop_writer.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod photoshop_writer;
mod review;
mod rules;
mod sets;
mod shapes;
mod sheets;
mod targets;
mod watch;
mod webp;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{Contender, Figures, race};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The work that every contender can do: no extrusion and no bleed.
const SAME_WORK: &str = "--extrude 0 --alpha clear";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["as-decoder", input] => baselines::decode(Path::new(input)),
        ["as-plain", input, output] => baselines::plain(Path::new(input), Path::new(output)),
        // `cargo test --all-targets` runs this too, without the flag.
        words if words.contains(&"--bench") => compare(words),
        _ => Ok(()),
    }
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("compare").join(name)
}

/// A command line, in which IN, OUT and SCRATCH stand for the folders.
fn contender(name: &str, program: impl Into<PathBuf>, arguments: &str) -> Contender {
    Contender {
        name: name.into(),
        program: program.into(),
        arguments: arguments.into(),
        keeps_output: false,
        is_peer: false,
    }
}

fn atlasmith(name: &str, flags: &str) -> Contender {
    contender(name, env!("CARGO_BIN_EXE_atlasmith"), &format!("pack IN -o OUT {flags}"))
}

fn peers() -> Vec<Contender> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/compare/free-tex-packer.mjs");
    let tex_packer = "pack IN -o OUT -q --trim --max-width 4096 --max-height 4096";
    let fastpack = "pack IN -o OUT --no-allow-rotation --border-padding 0 --trim-threshold 0 --multipack";
    let candidates = [
        (contender("tex-packer-cli", "tex-packer", tex_packer), Command::new("tex-packer").arg("--help").output()),
        (contender("fastpack", "fastpack", fastpack), Command::new("fastpack").arg("--help").output()),
        (contender("free-tex-packer-core", &script, "IN OUT"), Command::new(&script).output()),
    ];
    let installed = |(peer, probe): (Contender, std::io::Result<std::process::Output>)| {
        let is_installed = probe.is_ok_and(|output| output.status.success());
        if !is_installed {
            println!("{} is not installed, so it is skipped", peer.name);
        }
        is_installed.then_some(Contender { is_peer: true, ..peer })
    };
    candidates.into_iter().filter_map(installed).collect()
}

fn compare(words: &[&str]) -> Result<()> {
    let mut chosen: Vec<&str> = words.iter().copied().filter(|word| !word.starts_with("--")).collect();
    if chosen.is_empty() {
        chosen = sets::REAL
            .iter()
            .map(|set| set.name)
            .chain(["growth", "blocks", "codecs", "team", "sheets", "layers", "shapes", "pages", "webp"])
            .chain(["targets", "review"])
            .collect();
    }
    if chosen.len() > 1 {
        // A child's peak memory starts at that of its parent, so each part gets a fresh one.
        let flags = words.iter().filter(|word| word.starts_with("--"));
        for name in chosen {
            if !Command::new(env::current_exe()?).args(flags.clone()).arg(name).status()?.success() {
                return Err(format!("the benchmark `{name}` failed").into());
            }
        }
        return Ok(());
    }
    let peers = if words.contains(&"--no-peers") { Vec::new() } else { peers() };
    let earlier_build = words.iter().find_map(|word| word.strip_prefix("--against="));
    let name = chosen[0];
    let label = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    match (name, earlier_build) {
        ("growth", _) => growth()?,
        ("codecs", _) => {
            for set in ["creatures", "units"] {
                codecs::quality_and_size(set, &sets::folder(set)?)?;
            }
        }
        ("team", _) => team()?,
        ("pages", _) => {
            for set in ["creatures", "units"] {
                page_files::sizes(set, &sets::folder(set)?)?;
            }
        }
        ("webp", _) => {
            for set in &sets::REAL {
                webp::against_png(set.name, &sets::folder(set.name)?)?;
            }
        }
        ("blocks", _) => {
            let icon = &baselines::png_files(&sets::folder("icons")?)[0];
            blocks::against_whole_pages(&sets::folder("creatures")?, icon)?;
            blocks::downloads_and_cache(&sets::folder("creatures")?, icon)?;
        }
        ("shapes", _) => shapes::savings().and_then(|()| shapes::growth())?,
        ("targets", _) => targets::several_and_one(&sets::folder("creatures")?)?,
        ("layers", _) => layers::split_and_loose(&sets::folder("creatures")?)?,
        ("review", _) => review::against_a_build()?,
        ("sheets", _) => sheets::sliced_and_loose(&sets::folder("units")?)?,
        (_, Some(program)) => against(&label, &sets::folder(name)?, program)?,
        (_, None) => table(&label, &sets::folder(name)?, &peers)?,
    }
    Ok(())
}

fn own_contenders() -> Vec<Contender> {
    vec![
        atlasmith("fast", &format!("{SAME_WORK} --effort fast")),
        atlasmith("default", SAME_WORK),
        atlasmith("default, extruded and bled", ""),
        Contender { keeps_output: true, ..atlasmith("default, cached", SAME_WORK) },
        atlasmith("best", &format!("{SAME_WORK} --effort best")),
    ]
}

/// This build beside another build of atlasmith.
fn against(name: &str, folder: &Path, program: &str) -> Result<()> {
    println!("\n| {name} | seconds | ÷ the other build | peak MiB | ÷ the other build |\n|---|--:|--:|--:|--:|");
    for own in own_contenders() {
        let other = Contender { name: "other".into(), program: program.into(), ..own.clone() };
        let mut results = race(&[own.clone(), other], folder, &scratch("out/against"))?;
        let Figures { seconds, mebibytes, .. } = results.remove(0)?;
        let other = results.remove(0)?;
        let time = seconds / other.seconds;
        let memory = mebibytes / other.mebibytes;
        println!("| {} | {seconds:.3} | {time:.2} | {mebibytes:.0} | {memory:.2} |", own.name);
    }
    Ok(())
}

fn team() -> Result<()> {
    let creatures = sets::folder("creatures")?;
    kept::one_more_icon(&creatures, &baselines::png_files(&sets::folder("icons")?)[0])?;
    kept::swaps(&creatures)?;
    rules::one_for_each_sprite(&sets::folder("units")?)?;
    watch::memory()
}

fn table(name: &str, folder: &Path, peers: &[Contender]) -> Result<()> {
    let mut contenders = vec![
        contender("plain", env::current_exe()?, "as-plain IN OUT"),
        contender("decoding alone", env::current_exe()?, "as-decoder IN"),
    ];
    contenders.extend(own_contenders());
    contenders.extend_from_slice(peers);
    let results = race(&contenders, folder, &scratch(&format!("out/{name}")))?;
    let plain = results[0].as_ref().map_or(f64::NAN, |plain| plain.seconds);
    println!("\n| {name} | seconds | ÷ plain | peak MiB | page pixels | PNG bytes |\n|---|--:|--:|--:|--:|--:|");
    for (contender, result) in contenders.iter().zip(&results) {
        match result {
            Ok(Figures { seconds, mebibytes, pixels, bytes }) => {
                println!(
                    "| {} | {seconds:.3} | {:.2} | {mebibytes:.0} | {pixels} | {bytes} |",
                    contender.name,
                    seconds / plain
                );
            }
            Err(cause) => println!("| {} | {cause} | | | | |", contender.name),
        }
    }
    let latency = watch::seconds_from_save_to_atlas(folder)?;
    let cold = results[4].as_ref().map_or(f64::NAN, |cold| cold.seconds);
    println!("| a save under `--watch` | {latency:.3} | {:.2} | | | |", latency / plain);
    if let (Ok(default), Ok(cached)) = (&results[3], &results[5]) {
        println!(
            "\n÷ default: extruded and bled {:.2}, cached {:.2}",
            cold / default.seconds,
            cached.seconds / default.seconds
        );
    }
    Ok(())
}

fn growth() -> Result<()> {
    println!("\n| distinct sprites | seconds | peak MiB | page pixels | PNG bytes |\n|--:|--:|--:|--:|--:|");
    let mut runs = Vec::new();
    for count in [8_000, 80_000] {
        let folder = sets::generated(count)?;
        let figures = race(&[atlasmith("default", SAME_WORK)], &folder, &scratch("out/growth"))?.remove(0)?;
        let Figures { seconds, mebibytes, pixels, bytes } = figures;
        println!("| {count} | {seconds:.3} | {mebibytes:.0} | {pixels} | {bytes} |");
        runs.push(figures);
    }
    println!("| ratio | {:.1} | {:.1} | | |", runs[1].seconds / runs[0].seconds, runs[1].mebibytes / runs[0].mebibytes);
    Ok(fs::remove_dir_all(scratch("out/growth"))?)
}
