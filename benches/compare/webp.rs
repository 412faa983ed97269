//! Whole runs to lossless WebP, beside a run to PNG and beside cwebp on the finished page.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::race;
use crate::{Result, atlasmith, contender, scratch};

pub fn against_png(name: &str, art: &Path) -> Result<()> {
    let page = scratch("out/webp/png/atlas.png");
    let mut contenders = vec![
        atlasmith("png", ""),
        atlasmith("fast", "--image-format webp --effort fast"),
        atlasmith("default", "--image-format webp"),
        atlasmith("best", "--image-format webp --effort best"),
    ];
    if Command::new("cwebp").arg("-version").output().is_ok() {
        let arguments = "-lossless -exact -mt SCRATCH/out/webp/png/atlas.png -o SCRATCH/out/webp/cwebp/atlas.webp";
        contenders.push(contender("cwebp", "cwebp", arguments));
    } else {
        println!("cwebp is not installed, so it is skipped");
    }
    let results =
        race(&contenders, art, &scratch("out/webp"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    // Other efforts have other layouts, so only this page must equal the PNG.
    if image::open(scratch("out/webp/default/atlas.webp"))?.into_rgba8() != image::open(&page)?.into_rgba8() {
        return Err(format!("the WebP of {name} differs from its PNG").into());
    }

    println!("\n| {name} | MB | seconds | ÷ PNG | peak MiB | ÷ PNG |\n|---|--:|--:|--:|--:|--:|");
    for (contender, figures) in contenders.iter().zip(&results) {
        let webp = fs::metadata(scratch(&format!("out/webp/{}/atlas.webp", contender.name)));
        let megabytes = webp.map_or(figures.bytes, |file| file.len()) as f64 / 1e6;
        let time = figures.seconds / results[0].seconds;
        let memory = figures.mebibytes / results[0].mebibytes;
        println!(
            "| {} | {megabytes:.3} | {:.3} | {time:.2} | {:.0} | {memory:.2} |",
            contender.name, figures.seconds, figures.mebibytes
        );
    }
    Ok(())
}
