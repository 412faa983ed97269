//! BC7 and ASTC beside the same encoders over the whole page, and as an independent decoder sees them. Then their
//! downloads, and what the block cache costs and saves.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, bindings};
use image::RgbaImage;
use rayon::prelude::*;

use crate::measure::{Figures, race};
use crate::{Result, atlasmith, scratch, sets, watch};

const FILES: [&str; 2] = ["bc7.ktx", "astc4x4.ktx"];
const ROUNDS: usize = 5;
/// The atlases of other projects in a full cache. Each adds a file, and the cache holds 4,096 of those.
const OTHER_ATLASES: u32 = 4000;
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

/// Each ratio is the median of several rounds, in each of which a copy of the art gains one more icon.
pub fn downloads_and_cache(art: &Path, icon: &Path) -> Result<()> {
    let project = tempfile::tempdir_in(scratch(""))?;
    let project = project.path();
    sets::copy_pngs(art, &project.join("art"))?;
    fill_cache(project, "full")?;
    let mut icon = image::open(icon)?.into_rgba8();
    println!(
        "\n| | MB | `downloadBytes`, MB | gzip, MB | cold seconds | ÷ `--no-cache` | a new run after one more sprite ÷ cold | the same with a full cache |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    for (number, file) in (0..).zip(["bc7.ktx2", "bc7.zst.ktx2", "astc4x4.ktx2", "astc4x4.zst.ktx2"]) {
        // Each cache has an output folder of its own.
        let run = |cache: &str, flags: &str| {
            pack(project, cache, &format!("art -o out/{cache} --image-format {file} {flags}"))
        };
        let (_, page) = run("warm", "")?;
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        gzip.write_all(&fs::read(project.join(format!("out/warm/atlas.{file}")))?)?;
        let sizes = [page["bytes"].as_f64(), page["downloadBytes"].as_f64(), Some(gzip.finish()?.len() as f64)];
        let [bytes, download, gzipped] = sizes.map(|size| size.unwrap_or(f64::NAN) / 1e6);
        run("full", "")?;

        let mut rounds = Vec::new();
        for round in 0..ROUNDS as u8 {
            icon.pixels_mut().for_each(|pixel| pixel[0] = pixel[0].wrapping_add(1));
            icon.save(project.join(format!("art/{number}-{round}x.png")))?;
            for folder in ["cache/cold", "out/cold", "out/none"] {
                let _ = fs::remove_dir_all(project.join(folder));
            }
            let cold = run("cold", "")?.0;
            rounds.push([
                cold,
                cold / run("none", "--no-cache")?.0,
                run("warm", "")?.0 / cold,
                run("full", "")?.0 / cold,
            ]);
        }
        let [cold, writing, warm, full] = std::array::from_fn(|column| {
            rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
            rounds[ROUNDS / 2][column]
        });
        println!(
            "| `{file}` | {bytes:.2} | {download:.2} | {gzipped:.2} | {cold:.2} | {writing:.2} | {warm:.2} | {full:.2} |"
        );
        for round in 0..ROUNDS {
            fs::remove_file(project.join(format!("art/{number}-{round}x.png")))?;
        }
    }
    Ok(())
}

/// Runs `pack` in a project, with one of its caches. Returns the seconds, and the report of the first page.
fn pack(project: &Path, cache: &str, arguments: &str) -> Result<(f64, serde_json::Value)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_atlasmith"));
    command.args(["pack", "--json"]).args(arguments.split_whitespace()).current_dir(project);
    let start = Instant::now();
    let output = command.env("ATLASMITH_CACHE_DIR", project.join("cache").join(cache)).output()?;
    let seconds = start.elapsed().as_secs_f64();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok((seconds, serde_json::from_slice::<serde_json::Value>(&output.stdout)?["atlases"][0]["pages"][0].take()))
}

/// Fills a cache with the blocks of many small atlases of noise.
fn fill_cache(project: &Path, cache: &str) -> Result<()> {
    for atlas in 0..OTHER_ATLASES {
        let noise = |x: u32, y: u32| xxhash_rust::xxh3::xxh3_64(&(atlas << 16 | y << 8 | x).to_le_bytes()) as u32;
        let folder = project.join(format!("others/{atlas}x"));
        fs::create_dir_all(&folder)?;
        RgbaImage::from_fn(32, 32, |x, y| image::Rgba(noise(x, y).to_le_bytes())).save(folder.join("noise.png"))?;
    }
    pack(project, cache, "others -o out/others --per-folder --format json --image-format etc2").map(drop)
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
