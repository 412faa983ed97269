//! Layered files that are split, beside the same layers as loose files.

use std::fs;
use std::path::Path;

use image::{RgbaImage, imageops};

use crate::baselines::png_files;
use crate::measure::race;
use crate::{Result, aseprite_writer, contender, photoshop_writer, scratch, sets};

const LAYERS: usize = 20;
const SIDE: u32 = 1024;

/// The layers are the largest pictures of `art` that fit the canvas.
pub fn split_and_loose(art: &Path) -> Result<()> {
    let folder = sets::once("layers", |draft| write_layers(art, draft))?;
    let contenders = ["loose", "doll.aseprite", "doll.psd"].map(|name| {
        contender(name, env!("CARGO_BIN_EXE_atlasmith"), &format!("pack SCRATCH/layers/{name} -o OUT --split layers"))
    });
    let results =
        race(&contenders, &folder, &scratch("out/layers"))?.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    println!("\n| {LAYERS} layers | seconds | ÷ loose |\n|---|--:|--:|");
    for (contender, figures) in contenders.iter().zip(&results) {
        println!("| {} | {:.3} | {:.2} |", contender.name, figures.seconds, figures.seconds / results[0].seconds);
    }
    Ok(())
}

fn write_layers(art: &Path, folder: &Path) -> Result<()> {
    let all = png_files(art).into_iter().filter_map(|file| image::open(file).ok()).map(|image| image.into_rgba8());
    let mut pictures: Vec<_> = all.filter(|image| image.width().max(image.height()) <= SIDE).collect();
    pictures.sort_by_key(|picture| std::cmp::Reverse(picture.len()));
    fs::create_dir(folder.join("loose"))?;
    let mut composite = RgbaImage::new(SIDE, SIDE);
    let mut chunks = Vec::new();
    let mut layers = Vec::new();
    for (index, picture) in (0..).zip(&pictures[..LAYERS]) {
        let name = format!("part{index}x");
        let mut canvas = RgbaImage::new(SIDE, SIDE);
        imageops::replace(&mut canvas, picture, 0, 0);
        imageops::overlay(&mut composite, picture, 0, 0);
        canvas.save(folder.join(format!("loose/{name}.png")))?;
        chunks.extend([aseprite_writer::layer(&name), aseprite_writer::cel(index, picture)]);
        layers.push(photoshop_writer::layer(&name, 0, 0, picture));
    }
    let sprite = aseprite_writer::Sprite::new(SIDE as u16, SIDE as u16).frame(100, chunks);
    fs::write(folder.join("doll.aseprite"), sprite.bytes())?;
    Ok(fs::write(folder.join("doll.psd"), photoshop_writer::Document::new(&composite, layers).bytes())?)
}
