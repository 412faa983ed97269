//! The cost of building several targets in one run.

use std::fs;
use std::path::Path;

use crate::measure::race;
use crate::{Result, contender, scratch};

/// Targets that differ only in their data format, and so share their pages.
const ALIKE: &str = "[target.a]\nformat = 'json'\n[target.b]\nformat = 'pixi'\n[target.c]\nformat = 'phaser'\n";
/// Targets that share nothing but the decoded files. The last is the largest.
const UNLIKE: &str = "[target.a]\nscale = 0.5\n[target.b]\nscale = 0.75\n[target.c]\n";
/// Targets of one size that each need other pixels.
const MANY: &str = "[target.a]\n[target.b]\nalpha = 'premultiply'\n[target.c]\nalpha = 'clear'\n[target.d]\nbleed = 4\n\
    [target.e]\npixel-format = 'RGBA4444'\n[target.f]\nextrude = 0\n";

pub fn several_and_one(art: &Path) -> Result<()> {
    let runs = [
        ("one target", "[target.a]\nformat = 'json'\n"),
        ("no targets", ""),
        ("three data formats", ALIKE),
        ("three scales", UNLIKE),
        ("six kinds of pixels", MANY),
    ];
    fs::create_dir_all(scratch(""))?;
    let mut contenders = Vec::new();
    for (name, targets) in runs {
        let file = format!("targets-{}.toml", contenders.len());
        fs::write(scratch(&file), format!("format = 'json'\n[atlas.all]\ninput = '{}'\n{targets}", art.display()))?;
        contenders.push(contender(name, env!("CARGO_BIN_EXE_atlasmith"), &format!("build SCRATCH/{file} -o OUT")));
    }
    let results =
        race(&contenders, art, &scratch("out/targets"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    println!("\n| targets | seconds | ÷ one | peak MiB | ÷ one |\n|---|--:|--:|--:|--:|");
    for (contender, figures) in contenders.iter().zip(&results) {
        let time = figures.seconds / results[0].seconds;
        let memory = figures.mebibytes / results[0].mebibytes;
        println!(
            "| {} | {:.3} | {time:.2} | {:.0} | {memory:.2} |",
            contender.name, figures.seconds, figures.mebibytes
        );
    }
    Ok(())
}
