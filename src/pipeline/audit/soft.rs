//! Finds the sprites that would look the same if they were stored at half their size and drawn enlarged.

use crate::encode::Loss;
use crate::model::image::multiply_by_alpha;
use crate::model::{Image, Pixel, Size, Wrap};
use crate::sprite::resize_smooth;

/// The least area of a sprite that is worth scaling.
const LEAST_PIXELS: u64 = 48 * 48;
/// The PSNR, in dB, from which on the enlarged sprite looks the same.
const LEAST_PSNR: f64 = 42.0;
/// The most that any channel of any pixel may change.
const MOST_ERROR: u8 = 12;

/// A quick test on the trimmed pixels, which rules most sprites out at their first sharp edge.
pub(super) fn may_be_soft(pixels: &[Pixel], size: Size) -> bool {
    let is_smooth = |three: &[Pixel]| {
        let mut three = [three[0], three[1], three[2]];
        multiply_by_alpha(&mut three);
        let [before, here, after] = three.map(|pixel| pixel.to_ne_bytes().map(i32::from));
        (0..4).all(|channel| (before[channel] - 2 * here[channel] + after[channel]).abs() <= 4 * i32::from(MOST_ERROR))
    };
    let mut rows = pixels.chunks_exact(size.w as usize).step_by(size.h as usize / 16 + 1);
    size.area() >= LEAST_PIXELS && rows.all(|row| row.windows(3).all(is_smooth))
}

/// What a game draws of a canvas that is stored at half its size.
pub(crate) fn halved_and_enlarged(canvas: &Image) -> Image {
    resize_smooth(&resize_smooth(canvas, canvas.size.scaled(0.5), Wrap::None), canvas.size, Wrap::None)
}

/// How close a canvas stays to itself when it is halved and enlarged, in dB, if it looks the same.
pub(super) fn psnr_at_half_size(canvas: &Image) -> Option<f64> {
    let mut exact = canvas.pixels.clone();
    let mut drawn = halved_and_enlarged(canvas).pixels;
    multiply_by_alpha(&mut exact);
    multiply_by_alpha(&mut drawn);
    let channels = bytemuck::cast_slice::<_, u8>(&exact).iter().zip(bytemuck::cast_slice(&drawn));
    let most_error = channels.map(|(exact, &drawn)| exact.abs_diff(drawn)).max()?;
    let psnr = Loss::between(&exact, &drawn, true).psnr();
    (most_error <= MOST_ERROR && psnr >= LEAST_PSNR).then_some(psnr)
}
