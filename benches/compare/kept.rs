//! What `keep-layout` saves in git, and what it costs in pixels as art comes and goes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use atlasmith::{Format, Packer, Report};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::baselines::png_files;
use crate::{Result, scratch, sets};

const SWAPS: u64 = 100;

fn packer(project: &Path) -> Packer {
    Packer::new("atlas").input(project.join("art")).output(project.join("out")).format([Format::Json])
}

fn pixels(report: &Report) -> f64 {
    report.atlases[0].pages.iter().map(|page| f64::from(page.w) * f64::from(page.h)).sum()
}

fn places(project: &Path) -> Result<BTreeMap<String, [Option<u64>; 2]>> {
    let data: serde_json::Value = serde_json::from_slice(&fs::read(project.join("out/atlas.json"))?)?;
    let sprites = data["atlasImages"].as_array().into_iter().flatten();
    Ok(sprites.map(|sprite| (sprite["name"].to_string(), [sprite["x"].as_u64(), sprite["y"].as_u64()])).collect())
}

/// Commits the output, and returns the size of the repository once git has packed it.
fn commit(project: &Path) -> Result<u64> {
    let script = "git init -q && git add out && git -c user.name=Bench -c user.email=bench@example.invalid \
                  commit -qm change && git gc -q && cat .git/objects/pack/*.pack | wc -c";
    let output = Command::new("sh").args(["-c", script]).current_dir(project).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn one_more_icon(art: &Path, icon: &Path) -> Result<()> {
    println!("\n| One more icon | sprites that move | bytes that git adds | ÷ the page |\n|---|--:|--:|--:|");
    for (name, keep) in [("a fresh layout", false), ("`keep-layout`", true)] {
        let project = tempfile::tempdir_in(scratch(""))?;
        let project = project.path();
        let packer = packer(project).keep_layout(keep);
        sets::copy_pngs(art, &project.join("art"))?;
        let page = packer.run()?.atlases[0].pages[0].bytes;
        let before = places(project)?;
        let stored = commit(project)?;
        fs::copy(icon, project.join("art/icon.png"))?;
        packer.run()?;
        let after = places(project)?;
        let added = commit(project)? - stored;
        let moved = before.iter().filter(|(name, place)| after.get(*name) != Some(place)).count();
        println!("| {name} | {moved} | {added} | {:.3} |", added as f64 / page as f64);
    }
    Ok(())
}

/// A tenth of the sprites start outside the atlas. Each swap takes one out, puts one in and builds.
pub fn swaps(art: &Path) -> Result<()> {
    let mut ratios = Vec::new();
    for seed in 0..3 {
        let project = tempfile::tempdir_in(scratch(""))?;
        let project = project.path();
        let packer = packer(project);
        sets::copy_pngs(art, &project.join("art"))?;
        let mut count = 0u64;
        let mut take_any = |files: &mut Vec<PathBuf>| {
            count += 1;
            files.swap_remove(xxh3_64_with_seed(&count.to_le_bytes(), seed) as usize % files.len())
        };
        let hidden = |file: &Path| file.with_extension("out");
        let mut inside = png_files(&project.join("art"));
        let mut outside = Vec::new();
        for _ in 0..inside.len() / 10 {
            outside.push(take_any(&mut inside));
        }
        outside.iter().try_for_each(|file| fs::rename(file, hidden(file)))?;
        let mut report = packer.clone().keep_layout(true).run()?;
        for _ in 0..SWAPS {
            let leaving = take_any(&mut inside);
            let coming = take_any(&mut outside);
            fs::rename(&leaving, hidden(&leaving)).and_then(|()| fs::rename(hidden(&coming), &coming))?;
            inside.push(coming);
            outside.push(leaving);
            report = packer.clone().keep_layout(true).run()?;
        }
        ratios.push(pixels(&report) / pixels(&packer.run()?));
    }
    println!("\nPage pixels after {SWAPS} swaps ÷ a fresh layout's, for three seeds: {ratios:.3?}");
    Ok(())
}
