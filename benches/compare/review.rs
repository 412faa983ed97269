//! The time of `diff` and `audit`, against that of a cold build.

use std::fs;
use std::process::Command;

use crate::measure::race;
use crate::{Result, atlasmith, contender, scratch, sets};

pub fn against_a_build() -> Result<()> {
    let program = env!("CARGO_BIN_EXE_atlasmith");
    println!("\n| set | build, s | diff, s | ÷ build | audit, s | ÷ build | with a preview, s | ÷ build |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let sets = [
        ("units", sets::folder("units")?),
        ("creatures", sets::folder("creatures")?),
        ("8,000 generated", sets::generated(8_000)?),
        ("80,000 generated", sets::generated(80_000)?),
    ];
    for (name, art) in sets {
        for (side, flags) in [("review-old", &[][..]), ("review-new", &["--padding", "4", "--max-size", "2048"])] {
            let _ = fs::remove_dir_all(scratch(side));
            let mut pack = Command::new(program);
            if !pack.arg("pack").arg(&art).arg("-qo").arg(scratch(side)).args(flags).status()?.success() {
                return Err(format!("{name} does not pack").into());
            }
        }
        let contenders = [
            atlasmith("build", ""),
            contender("diff", program, "diff --check SCRATCH/review-old SCRATCH/review-new"),
            contender("audit", program, "audit IN"),
            atlasmith("preview", "--format mlem,json,html"),
        ];
        let results =
            race(&contenders, &art, &scratch("out/review"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
        let build = results[0].seconds;
        let others: String =
            results[1..].iter().map(|run| format!(" {:.3} | {:.2} |", run.seconds, run.seconds / build)).collect();
        println!("| {name} | {build:.3} |{others}");
    }
    Ok(())
}
