//! What BC7 and ASTC lose and how well their blocks compress, beside other encoders that get the finished page.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use image::RgbaImage;
use rayon::prelude::*;

use crate::measure::{Contender, race};
use crate::{Result, atlasmith, contender, scratch};

const OUTPUT: &str = "out/codecs";
const BAND_ROWS: usize = 64;

type Decoder = fn(&[u8], usize, usize, &mut [u32]) -> std::result::Result<(), &'static str>;
const BC7: Decoder = texture2ddecoder::decode_bc7;
const ASTC: Decoder = texture2ddecoder::decode_astc_4_4;

/// One program's run, and the file that ends with its blocks.
struct Row {
    label: String,
    contender: Contender,
    file: String,
    decoder: Decoder,
}

pub fn quality_and_size(name: &str, art: &Path) -> Result<()> {
    let has_astcenc = Command::new("astcenc").arg("-version").output().is_ok();
    if !has_astcenc {
        println!("\nastcenc is not installed, so it is skipped");
    }
    for is_premultiplied in [false, true] {
        let alpha = if is_premultiplied { "premultiply" } else { "bleed" };
        let png = atlasmith("png", &format!("--alpha {alpha}"));
        // A PNG by itself may have another layout than one beside a GPU file.
        let beside = atlasmith("beside", &format!("--alpha {alpha} --image-format etc2.ktx,png"));
        let png_seconds = race(&[png, beside], art, &scratch("out/codecs-page"))?.remove(0)?.seconds;
        let image = image::open(scratch("out/codecs-page/beside/atlas.png"))?.into_rgba8();
        let page = Page { image, is_premultiplied, png_seconds };

        let mut rows = own_rows(alpha);
        if has_astcenc {
            rows.extend(["fast", "medium"].map(|preset| astcenc_row(preset, is_premultiplied)));
        }
        let contenders: Vec<Contender> = rows.iter().map(|row| row.contender.clone()).collect();
        let runs = race(&contenders, art, &scratch(OUTPUT))?;

        println!("\n| {name}, `{alpha}` | seconds | ÷ PNG | MB after zstd 9 | dB | filtered dB | stray alpha |");
        println!("|---|--:|--:|--:|--:|--:|--:|");
        for (row, run) in rows.iter().zip(runs) {
            page.print_row(&row.label, run?.seconds, &fs::read(scratch(OUTPUT).join(&row.file))?, row.decoder)?;
        }
        let start = Instant::now();
        let blocks = bc7_of_library(&page.image);
        page.print_row("BC7 by the crate `dds`, fast", start.elapsed().as_secs_f64(), &blocks, BC7)?;
    }
    Ok(())
}

fn own_rows(alpha: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for (codec, decoder, flags) in [
        ("bc7", BC7, ""),
        ("bc7", BC7, " --gpu-quality 80"),
        ("bc7", BC7, " --gpu-quality 50"),
        ("astc4x4", ASTC, ""),
        ("astc4x4", ASTC, " --gpu-quality 80"),
    ] {
        let name = rows.len().to_string();
        let contender = atlasmith(&name, &format!("--alpha {alpha} --image-format {codec}.ktx{flags}"));
        rows.push(Row {
            label: format!("`{codec}{flags}`"),
            contender,
            file: format!("{name}/atlas.{codec}.ktx"),
            decoder,
        });
    }
    rows
}

/// Arm's command, which is told to weigh straight colours by their alpha, as we tell its library.
fn astcenc_row(preset: &str, is_premultiplied: bool) -> Row {
    let file = format!("{preset}/atlas.astc");
    let weighting = if is_premultiplied { "" } else { "-a 0" };
    let files = format!("SCRATCH/out/codecs-page/beside/atlas.png SCRATCH/{OUTPUT}/{file}");
    let contender = contender(preset, "astcenc", &format!("-cs {files} 4x4 -{preset} {weighting}"));
    Row { label: format!("`astcenc -{preset}`"), contender, file, decoder: ASTC }
}

fn bc7_of_library(page: &RgbaImage) -> Vec<u8> {
    let width = page.width();
    let encode = |rows: &[u8]| {
        let mut options = dds::EncodeOptions::default();
        options.quality = dds::CompressionQuality::Fast;
        let size = dds::Size::new(width, rows.len() as u32 / 4 / width);
        let view = dds::ImageView::new(rows, size, dds::ColorFormat::RGBA_U8).expect("the size is its own");
        let mut blocks = Vec::new();
        dds::encode(&mut blocks, view, dds::Format::BC7_UNORM, None, &options).expect("it encodes");
        blocks
    };
    page.par_chunks(width as usize * 4 * BAND_ROWS).flat_map_iter(encode).collect()
}

/// The exact page that every row is measured against.
struct Page {
    image: RgbaImage,
    is_premultiplied: bool,
    png_seconds: f64,
}

impl Page {
    fn print_row(&self, label: &str, seconds: f64, file: &[u8], decoder: Decoder) -> Result<()> {
        let width = self.image.width() as usize;
        let exact: &[[u8; 4]] = self.image.as_chunks().0;
        let blocks = &file[file.len() - exact.len()..];
        let mut words = vec![0; exact.len()];
        decoder(blocks, width, exact.len() / width, &mut words)?;
        let decoded: Vec<[u8; 4]> = words
            .into_iter()
            .map(u32::to_le_bytes)
            .map(|[blue, green, red, alpha]| [red, green, blue, alpha])
            .collect();

        let megabytes = zstd::bulk::compress(blocks, 9)?.len() as f64 / 1e6;
        let psnr = self.psnr(&decoded, &[0]);
        let filtered = self.psnr(&decoded, &[0, 1, width, width + 1]);
        let clear = exact.iter().zip(&decoded).filter(|(exact, _)| exact[3] == 0);
        let stray = clear.map(|(_, decoded)| decoded[3]).max().unwrap_or(0);
        let time = seconds / self.png_seconds;
        println!("| {label} | {seconds:.2} | {time:.1} | {megabytes:.2} | {psnr:.1} | {filtered:.1} | {stray} |");
        Ok(())
    }

    /// The PSNR of premultiplied RGBA over the visible samples. A sample averages the texels at these `offsets`, so a
    /// square of four is a bilinear filter half a texel off. Unlike one texel, that notices a loss of bleed.
    fn psnr(&self, decoded: &[[u8; 4]], offsets: &[usize]) -> f64 {
        let exact: &[[u8; 4]] = self.image.as_chunks().0;
        let sample = |texels: &[[u8; 4]], at: usize| {
            let sum =
                |channel: usize| offsets.iter().map(|offset| f64::from(texels[at + offset][channel])).sum::<f64>();
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| sum(channel) / offsets.len() as f64);
            let weight = if self.is_premultiplied { 1.0 } else { alpha / 255.0 };
            [red * weight, green * weight, blue * weight, alpha]
        };
        let mut squares = 0.0;
        let mut count = 0.0;
        for at in 0..exact.len() - offsets[offsets.len() - 1] {
            let wanted = sample(exact, at);
            if wanted[3] > 0.0 {
                squares += wanted.iter().zip(sample(decoded, at)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
                count += 4.0;
            }
        }
        10.0 * (255.0 * 255.0 * count / squares).log10()
    }
}
