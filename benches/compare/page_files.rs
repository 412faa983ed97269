//! The types of page files beside PNG.

use std::path::Path;
use std::time::Instant;

use atlasmith::ImageFormat;
use atlasmith::{Effort, Packer};

use block_compression::{BC7Settings, CompressionVariant};
use image::Rgba;
use rayon::prelude::*;

use crate::{Result, scratch};

pub fn sizes(name: &str, art: &Path) -> Result<()> {
    println!("\n| {name} | MB | ÷ PNG | dB | seconds | ÷ PNG |\n|---|--:|--:|--:|--:|--:|");
    let plain = Packer::new("atlas").input(art).output(scratch("out/page-files")).force(true);
    let mut png = None;
    for (label, packer) in [
        ("`png`", plain.clone().image_format([ImageFormat::PNG])),
        ("`webp`, `fast`", plain.clone().image_format([ImageFormat::WEBP]).effort(Effort::Fast)),
        ("`webp`", plain.clone().image_format([ImageFormat::WEBP])),
        ("`webp`, `best`", plain.clone().image_format([ImageFormat::WEBP]).effort(Effort::Best)),
        ("`webp`, `quality = 90`", plain.clone().image_format([ImageFormat::WEBP]).quality(90)),
        ("`bc1.dds`", plain.clone().image_format(["bc1.dds".parse()?])),
        ("`bc3.dds`", plain.clone().image_format(["bc3.dds".parse()?])),
        ("`bc7.dds`", plain.clone().image_format(["bc7.dds".parse()?])),
    ] {
        let start = Instant::now();
        let pages = packer.run()?.atlases.remove(0).pages;
        let (seconds, bytes) = (start.elapsed().as_secs_f64(), pages.iter().map(|page| page.bytes as f64).sum::<f64>());
        let psnr = pages[0].psnr.map_or("exact".to_owned(), |psnr| psnr.to_string());
        let (png_seconds, png_bytes) = *png.get_or_insert((seconds, bytes));
        println!(
            "| {label} | {:.2} | {:.2} | {psnr} | {seconds:.1} | {:.0} |",
            bytes / 1e6,
            bytes / png_bytes,
            seconds / png_seconds
        );
    }
    Ok(())
}

/// A run beside the same encoder over the whole page, and its quality as another decoder sees it.
pub fn bc7(art: &Path) -> Result<()> {
    let output = scratch("out/page-files");
    let packer = Packer::new("atlas").input(art).output(&output).force(true);
    packer.clone().align(4).run()?;
    let page = image::open(output.join("atlas.png"))?.into_rgba8();
    let (width, start) = (page.width(), Instant::now());
    let mut options = dds::EncodeOptions::default();
    options.quality = dds::CompressionQuality::Fast;
    page.par_chunks(width as usize * 4 * 16).try_for_each(|rows| {
        let size = dds::Size::new(width, rows.len() as u32 / 4 / width);
        let view = dds::ImageView::new(rows, size, dds::ColorFormat::RGBA_U8).expect("the size is its own");
        dds::encode(&mut Vec::new(), view, dds::Format::BC7_UNORM, None, &options)
    })?;
    let (whole, start) = (start.elapsed().as_secs_f64(), Instant::now());
    packer.image_format(["bc7.dds".parse()?]).run()?;
    let ratio = start.elapsed().as_secs_f64() / whole;

    let (file, mut decoded) = (std::fs::read(output.join("atlas.bc7.dds"))?, page.clone());
    let (variant, blocks) = (CompressionVariant::BC7(BC7Settings::alpha_basic()), &file[file.len() - page.len() / 4..]);
    block_compression::decode::decompress_blocks_as_rgba8(variant, width, page.height(), blocks, &mut decoded);
    let (mut squares, mut samples, mut stray) = (0.0, 0.0, 0);
    for (exact, found) in page.pixels().zip(decoded.pixels()) {
        let premultiplied = |pixel: &Rgba<u8>, at: usize| {
            f64::from(if at == 3 { 255 } else { pixel[at] }) * f64::from(pixel[3]) / 255.0
        };
        if exact[3] == 0 {
            stray = stray.max(found[3]);
        } else {
            squares += (0..4).map(|at| (premultiplied(exact, at) - premultiplied(found, at)).powi(2)).sum::<f64>();
            samples += 4.0;
        }
    }
    let psnr = 10.0 * (255.0 * 255.0 * samples / squares).log10();
    println!(
        "\nBC7: {ratio:.2} of the time of the encoder over the whole page; {psnr:.1} dB; stray alpha up to {stray}"
    );
    Ok(())
}
