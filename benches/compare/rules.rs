//! The cost of one rule for each sprite.

use std::fs;
use std::path::Path;

use crate::baselines::png_files;
use crate::measure::race;
use crate::{Result, contender, scratch};

pub fn one_for_each_sprite(art: &Path) -> Result<()> {
    let files = png_files(art);
    let table = format!("pivot = 'center'\n[atlas.all]\ninput = '{}'\n", art.display());
    let mut contenders = Vec::new();
    for (name, ending) in [("none", None), ("exact names", Some(".png")), ("globs", Some(".*"))] {
        let mut config = table.clone();
        for (file, ending) in files.iter().zip(ending.iter().cycle()) {
            let stem = file.strip_prefix(art)?.with_extension("");
            config += &format!("[[rule]]\nmatch = \"{}{ending}\"\npivot = '1px,2px'\n", stem.display());
        }
        let file = format!("rules-{}.toml", contenders.len());
        fs::write(scratch(&file), config)?;
        contenders.push(contender(name, env!("CARGO_BIN_EXE_atlasmith"), &format!("build SCRATCH/{file} -o OUT")));
    }
    let results =
        race(&contenders, art, &scratch("out/rules"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    println!("\n| {} rules | seconds | ÷ none |\n|---|--:|--:|", files.len());
    for (contender, figures) in contenders.iter().zip(&results) {
        println!("| {} | {:.3} | {:.2} |", contender.name, figures.seconds, figures.seconds / results[0].seconds);
    }
    Ok(())
}
