//! BC7 and ASTC beside the same encoders over the whole page, and as an independent decoder sees them.

use std::fs;
use std::path::Path;
use std::time::Instant;

use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, bindings};
use image::RgbaImage;
use rayon::prelude::*;

use crate::measure::{Figures, race};
use crate::{Result, atlasmith, scratch, watch};

const FILES: [&str; 2] = ["bc7.ktx", "astc4x4.ktx"];
const ROUNDS: usize = 5;
const BAND_ROWS: usize = 64;

pub fn against_whole_pages(art: &Path, icon: &Path) -> Result<()> {
    let mut contenders = vec![atlasmith("png", "--align 4")];
    contenders.extend(FILES.map(|file| atlasmith(file, &format!("--image-format {file}"))));
    let cold_runs = || -> Result<Vec<Figures>> {
        Ok(race(&contenders, art, &scratch("out/blocks"))?.into_iter().collect::<std::result::Result<_, _>>()?)
    };
    // A child's peak memory starts at that of this process, so the first round comes before the page is read.
    let runs = cold_runs()?;
    let page = image::open(scratch("out/blocks/png/atlas.png"))?.into_rgba8();
    let mut ratios = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((run, encode), ratios) in cold_runs()?[1..].iter().zip([whole_bc7, whole_astc]).zip(&mut ratios) {
            let start = Instant::now();
            page.par_chunks(page.width() as usize * 4 * BAND_ROWS).for_each(|rows| encode(rows, page.width()));
            ratios.push(run.seconds / start.elapsed().as_secs_f64());
        }
    }
    println!(
        "\n| | seconds | ÷ the whole page | memory ÷ PNG | dB | stray alpha | one more sprite ÷ cold |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for ((file, run), mut ratios) in FILES.into_iter().zip(&runs[1..]).zip(ratios) {
        ratios.sort_by(f64::total_cmp);
        let time = ratios[ROUNDS / 2];
        let memory = run.mebibytes / runs[0].mebibytes;
        let is_bc7 = file.starts_with("bc7");
        let (psnr, stray) = quality(&page, &fs::read(scratch(&format!("out/blocks/{file}/atlas.{file}")))?, is_bc7)?;
        let live = watch::seconds_for_one_more(art, icon, &["--image-format", file])? / run.seconds;
        println!("| `{file}` | {:.2} | {time:.2} | {memory:.2} | {psnr:.1} | {stray} | {live:.2} |", run.seconds);
    }
    Ok(())
}

fn whole_bc7(rows: &[u8], width: u32) {
    let mut options = dds::EncodeOptions::default();
    options.quality = dds::CompressionQuality::Fast;
    let view =
        dds::ImageView::new(rows, dds::Size::new(width, rows.len() as u32 / 4 / width), dds::ColorFormat::RGBA_U8);
    dds::encode(&mut Vec::new(), view.expect("the size is its own"), dds::Format::BC7_UNORM, None, &options)
        .expect("it encodes");
}

fn whole_astc(rows: &[u8], width: u32) {
    let flags = Flags::USE_ALPHA_WEIGHT | Flags::USE_DECODE_UNORM8;
    let mut config = ctt_astcenc::config_init(Profile::LdrSrgb, 4, 4, 1, Preset::Medium, flags).expect("it is valid");
    config.cw_a_weight = 4.0;
    let mut pixels = rows.to_vec();
    let dim_y = rows.len() as u32 / 4 / width;
    let mut slice = pixels.as_mut_ptr().cast();
    let data_type = bindings::astcenc_type_ASTCENC_TYPE_U8;
    let mut image = bindings::astcenc_image { dim_x: width, dim_y, dim_z: 1, data_type, data: &raw mut slice };
    let result = Context::new(&config)
        .and_then(|mut context| context.compress(&mut image, Swizzle::IDENTITY, &mut vec![0; rows.len() / 4]));
    result.expect("it encodes");
}

/// The PSNR of premultiplied RGBA over the visible pixels, and the most alpha that a transparent one has gained.
fn quality(page: &RgbaImage, file: &[u8], is_bc7: bool) -> Result<(f64, u8)> {
    let blocks = &file[file.len() - page.len() / 4..];
    let mut decoded = vec![0; page.len() / 4];
    let decode = if is_bc7 { texture2ddecoder::decode_bc7 } else { texture2ddecoder::decode_astc_4_4 };
    decode(blocks, page.width() as usize, page.height() as usize, &mut decoded)?;
    let premultiplied = |[red, green, blue, alpha]: [u8; 4]| {
        [red, green, blue, 255].map(|value| f64::from(value) * f64::from(alpha) / 255.0)
    };
    let mut squares = 0.0;
    let mut samples = 0.0;
    let mut stray = 0;
    for (exact, [blue, green, red, alpha]) in page.pixels().zip(decoded.into_iter().map(u32::to_le_bytes)) {
        if exact[3] == 0 {
            stray = stray.max(alpha);
        } else {
            let pairs = premultiplied(exact.0).into_iter().zip(premultiplied([red, green, blue, alpha]));
            squares += pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>();
            samples += 4.0;
        }
    }
    Ok((10.0 * (255.0 * 255.0 * samples / squares).log10(), stray))
}
