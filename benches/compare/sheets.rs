//! Sheets beside the same frames as loose files.

use std::fs;
use std::path::Path;

use image::{RgbaImage, imageops};

use crate::baselines::png_files;
use crate::measure::race;
use crate::{Result, contender, scratch, sets};

const CELL: u32 = 72;
const FRAMES: usize = 4096;

/// The frames are the first of `art` that have the size of a cell.
pub fn sliced_and_loose(art: &Path) -> Result<()> {
    let folder = sets::once("sheets", |draft| write_frames(art, draft))?;
    let mut contenders = Vec::new();
    for (name, flags) in [("loose", ""), ("strips", "--slice 72"), ("sheet", "--slice 72")] {
        let arguments = format!("pack SCRATCH/sheets/{name} -o OUT {flags}");
        contenders.push(contender(name, env!("CARGO_BIN_EXE_atlasmith"), &arguments));
    }
    let results =
        race(&contenders, &folder, &scratch("out/sheets"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    println!("\n| {FRAMES} frames | seconds | ÷ loose |\n|---|--:|--:|");
    for (contender, figures) in contenders.iter().zip(&results) {
        let ratio = figures.seconds / results[0].seconds;
        println!("| {} | {:.3} | {ratio:.2} |", contender.name, figures.seconds);
    }
    Ok(())
}

/// As loose files, as strips of 16, and as one square sheet.
fn write_frames(art: &Path, folder: &Path) -> Result<()> {
    let all = png_files(art).into_iter().filter_map(|file| image::open(file).ok()).map(|image| image.into_rgba8());
    let frames: Vec<_> = all.filter(|image| image.dimensions() == (CELL, CELL)).take(FRAMES).collect();
    for name in ["loose", "strips", "sheet"] {
        fs::create_dir(folder.join(name))?;
    }
    for (number, strip) in frames.chunks(16).enumerate() {
        joined(strip, 16).save(folder.join(format!("strips/unit{number}x.png")))?;
        for (at, frame) in strip.iter().enumerate() {
            frame.save(folder.join(format!("loose/unit{number}x_{at}.png")))?;
        }
    }
    Ok(joined(&frames, FRAMES.isqrt() as u32).save(folder.join("sheet/units.png"))?)
}

fn joined(frames: &[RgbaImage], columns: u32) -> RgbaImage {
    let mut sheet = RgbaImage::new(columns * CELL, (frames.len() as u32).div_ceil(columns) * CELL);
    for (at, frame) in (0..).zip(frames) {
        imageops::replace(&mut sheet, frame, (at % columns * CELL).into(), (at / columns * CELL).into());
    }
    sheet
}
