//! A page's palette: exact when 256 colours suffice, and quantised when they do not.

use quantizr::{Histogram, QuantizeResult};
use rayon::prelude::*;

use crate::compose::{Scene, Stamp};
use crate::model::{ALPHA, Pixel};

/// Colours as little-endian numbers, in order: transparency is first, and the opaque ones are last.
pub(super) struct Palette(Vec<u32>);

impl Palette {
    pub fn colours(&self) -> impl Iterator<Item = [u8; 4]> {
        self.0.iter().map(|colour| colour.to_le_bytes())
    }

    /// Only colours under alpha 0 can be missing. They take the first entry, which is transparent.
    pub fn index_of(&self, pixel: Pixel) -> u8 {
        self.0.binary_search(&pixel.to_le()).unwrap_or(0) as u8
    }

    fn of(pixels: impl Iterator<Item = Pixel>) -> Option<Self> {
        let mut colours = Vec::new();
        let mut previous = None;
        for colour in pixels.map(Pixel::to_le).filter(|&colour| previous.replace(colour) != Some(colour)) {
            match colours.binary_search(&colour) {
                Err(_) if colours.len() == 256 => return None,
                Err(at) => colours.insert(at, colour),
                Ok(_) => {}
            }
        }
        Some(Self(colours))
    }
}

/// Returns the palette, and whether the scene's colours had to change to fit it.
pub(super) fn fit(scene: &mut Scene, dither: bool) -> (Palette, bool) {
    if let Some(palette) = exact(scene) {
        return (palette, false);
    }
    // Apart, so that no opaque pixel turns translucent and no transparent one turns visible.
    let pixels = || scene.stamps.iter().flat_map(|stamp| stamp.pixels.iter());
    let (opaque, translucent) =
        (pixels().filter(|pixel| is_opaque(pixel)).count(), pixels().filter(|pixel| is_translucent(pixel)).count());
    let share = match (opaque, translucent) {
        (_, 0) => 0,
        (0, _) => 255,
        _ => (255 * translucent / (opaque + translucent)).clamp(32, 223) as i32,
    };
    quantize(scene, is_opaque, 255 - share, dither);
    quantize(scene, is_translucent, share, dither);
    (exact(scene).expect("255 colours and transparency are left"), true)
}

/// What gives way first is the colour under alpha 0, and then the transparency of the gaps between sprites.
fn exact(scene: &Scene) -> Option<Palette> {
    let pixels = || scene.stamps.iter().flat_map(|stamp| stamp.pixels.iter()).copied();
    let cleared = || pixels().map(|pixel| if pixel & ALPHA == 0 { 0 } else { pixel });
    Palette::of([0].into_iter().chain(pixels()))
        .or_else(|| Palette::of([0].into_iter().chain(cleared())))
        .or_else(|| Palette::of(cleared()))
}

fn is_opaque(pixel: &Pixel) -> bool {
    pixel & ALPHA == ALPHA
}

fn is_translucent(pixel: &Pixel) -> bool {
    pixel & ALPHA != 0 && !is_opaque(pixel)
}

fn view(pixels: &[Pixel], width: usize) -> quantizr::Image<'_> {
    quantizr::Image::new(bytemuck::cast_slice(pixels), width, pixels.len() / width).expect("the size is the slice's")
}

/// Reduces the chosen pixels to `colours` colours. Each sprite is mapped alone, so no dither crosses into another.
fn quantize(scene: &mut Scene, is_chosen: fn(&Pixel) -> bool, colours: i32, dither: bool) {
    let mut options = quantizr::Options::default();
    if options.set_max_colors(colours).is_err() {
        return;
    }
    let chosen = |stamp: &Stamp| stamp.pixels.iter().copied().filter(is_chosen).collect::<Vec<Pixel>>();
    let mut histogram = Histogram::new();
    scene.stamps.iter().for_each(|stamp| histogram.add_image(&view(&chosen(stamp), 1)));
    let mut result = QuantizeResult::quantize_histogram(&histogram, &options);
    result.set_dithering_level(if dither { 1.0 } else { 0.0 }).expect("the level is from 0 to 1");
    let palette =
        result.get_palette().entries.map(|colour| Pixel::from_ne_bytes([colour.r, colour.g, colour.b, colour.a]));

    let remap = |stamp: &mut Stamp| {
        let (input, width) = if dither {
            // The other pixels stand in as a colour of the palette, which spreads no error.
            (
                stamp.pixels.iter().map(|pixel| if is_chosen(pixel) { *pixel } else { palette[0] }).collect(),
                stamp.inner.w,
            )
        } else {
            (chosen(stamp), 1)
        };
        let mut indices = vec![0; input.len()];
        result.remap_image(&view(&input, width as usize), &mut indices).expect("there is an index for each pixel");
        let targets = stamp.pixels.to_mut().iter_mut().filter(|pixel| dither || is_chosen(pixel));
        targets
            .zip(indices)
            .filter(|(pixel, _)| is_chosen(pixel))
            .for_each(|(pixel, index)| *pixel = palette[index as usize]);
    };
    scene.stamps.par_iter_mut().for_each(remap);
}
