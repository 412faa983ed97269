//! The types of page files beside PNG.

use std::path::Path;
use std::time::Instant;

use atlasmith::ImageFormat;
use atlasmith::Packer;

use crate::{Result, scratch};

pub fn sizes(name: &str, art: &Path) -> Result<()> {
    println!("\n| {name} | MB | ÷ PNG | dB | seconds | ÷ PNG |\n|---|--:|--:|--:|--:|--:|");
    let plain = Packer::new("atlas").input(art).output(scratch("out/page-files")).force(true);
    let mut png = None;
    for (label, packer) in [
        ("`png`", plain.clone().image_format([ImageFormat::PNG])),
        ("`webp`", plain.clone().image_format([ImageFormat::WEBP])),
        ("`webp`, `quality = 90`", plain.clone().image_format([ImageFormat::WEBP]).quality(90)),
        ("`bc1.dds`", plain.clone().image_format(["bc1.dds".parse()?])),
        ("`bc3.dds`", plain.clone().image_format(["bc3.dds".parse()?])),
        ("`bc7.dds`", plain.clone().image_format(["bc7.dds".parse()?])),
        ("`etc2.ktx`", plain.clone().image_format(["etc2.ktx".parse()?])),
        ("`astc4x4.ktx`", plain.clone().image_format(["astc4x4.ktx".parse()?])),
        ("`astc6x6.ktx`", plain.clone().image_format(["astc6x6.ktx".parse()?])),
    ] {
        let start = Instant::now();
        let pages = packer.run()?.atlases.remove(0).pages;
        let seconds = start.elapsed().as_secs_f64();
        let bytes = pages.iter().map(|page| page.bytes as f64).sum::<f64>();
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
