//! The yardsticks: decoding alone, and image, rectangle-pack, rayon and walkdir used the obvious way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use image::{GenericImage, ImageResult, RgbaImage, imageops};
use rayon::prelude::*;
use rectangle_pack::{
    GroupedRectsToPlace, RectToInsert, TargetBin, contains_smallest_box, pack_rects, volume_heuristic,
};

use crate::Result;

const PADDING: u32 = 2;

pub fn png_files(folder: &Path) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let mut files: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png"))).collect();
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files
}

fn load(file: &PathBuf) -> ImageResult<RgbaImage> {
    Ok(image::load_from_memory(&std::fs::read(file)?)?.into_rgba8())
}

pub fn decode(input: &Path) -> Result<()> {
    Ok(png_files(input).par_iter().try_for_each(|file| load(file).map(|image| drop(std::hint::black_box(image))))?)
}

fn trim(image: RgbaImage) -> RgbaImage {
    let mut left = u32::MAX;
    let mut top = u32::MAX;
    let mut right = 0;
    let mut bottom = 0;
    for (x, y, _) in image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
        left = left.min(x);
        top = top.min(y);
        right = right.max(x);
        bottom = bottom.max(y);
    }
    if left > right {
        RgbaImage::new(1, 1)
    } else {
        imageops::crop_imm(&image, left, top, right + 1 - left, bottom + 1 - top).to_image()
    }
}

/// Trims in parallel, grows a square bin 5% at a time until everything fits, copies, and saves with the defaults.
pub fn plain(input: &Path, output: &Path) -> Result<()> {
    let sprites: Vec<RgbaImage> =
        png_files(input).par_iter().map(|file| load(file).map(trim)).collect::<ImageResult<_>>()?;
    let mut rects = GroupedRectsToPlace::<usize, ()>::new();
    for (at, sprite) in sprites.iter().enumerate() {
        rects.push_rect(at, None, RectToInsert::new(sprite.width() + PADDING, sprite.height() + PADDING, 1));
    }
    let area: u64 =
        sprites.iter().map(|sprite| u64::from((sprite.width() + PADDING) * (sprite.height() + PADDING))).sum();
    let mut side = area.isqrt() as u32;
    let packed = loop {
        let mut bins = BTreeMap::from([((), TargetBin::new(side, side, 1))]);
        match pack_rects(&rects, &mut bins, &volume_heuristic, &contains_smallest_box) {
            Ok(packed) => break packed,
            Err(_) => side += side.div_ceil(20),
        }
    };
    let mut page = RgbaImage::new(side, side);
    for (&at, ((), location)) in packed.packed_locations() {
        page.copy_from(&sprites[at], location.x(), location.y())?;
    }
    Ok(page.save(output.join("atlas.png"))?)
}
