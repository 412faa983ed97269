//! The types of page files beside PNG. GPU files are compressed with Zstandard, so that their size is their download.

use std::path::Path;
use std::time::Instant;

use atlasmith::ImageFormat;
use atlasmith::Packer;

use crate::{Result, scratch};

pub fn sizes(name: &str, art: &Path) -> Result<()> {
    println!("\n| {name} | MB | ÷ PNG | GPU MB | dB | seconds | ÷ PNG |\n|---|--:|--:|--:|--:|--:|--:|");
    let plain = Packer::new("atlas").input(art).output(scratch("out/page-files")).force(true);
    let gpu = |codec: &str| format!("{codec}.zst.ktx2").parse().map(|format| plain.clone().image_format([format]));
    let mut png = None;
    for (label, packer) in [
        ("`png`", plain.clone().image_format([ImageFormat::PNG])),
        ("`webp`", plain.clone().image_format([ImageFormat::WEBP])),
        ("`webp`, `quality = 90`", plain.clone().image_format([ImageFormat::WEBP]).quality(90)),
        ("`bc1`", gpu("bc1")?),
        ("`bc3`", gpu("bc3")?),
        ("`bc7`", gpu("bc7")?),
        ("`bc7`, `gpu-quality = 80`", gpu("bc7")?.gpu_quality(80)),
        ("`etc2`", gpu("etc2")?),
        ("`astc4x4`", gpu("astc4x4")?),
        ("`astc6x6`", gpu("astc6x6")?),
    ] {
        let start = Instant::now();
        let pages = packer.run()?.atlases.remove(0).pages;
        let seconds = start.elapsed().as_secs_f64();
        let bytes = pages.iter().map(|page| page.bytes as f64).sum::<f64>();
        let gpu_bytes = pages.iter().map(|page| page.gpu_bytes as f64).sum::<f64>();
        let psnr = pages[0].psnr.map_or("exact".to_owned(), |psnr| psnr.to_string());
        let (png_seconds, png_bytes) = *png.get_or_insert((seconds, bytes));
        println!(
            "| {label} | {:.2} | {:.2} | {:.1} | {psnr} | {seconds:.1} | {:.0} |",
            bytes / 1e6,
            bytes / png_bytes,
            gpu_bytes / 1e6,
            seconds / png_seconds
        );
    }
    Ok(())
}
