//! A page's palette: exact when 256 colours suffice, and quantised when they do not.

use quantizr::{Histogram, QuantizeResult};
use rayon::prelude::*;

use crate::compose::{Scene, Stamp};
use crate::model::{ALPHA, Pixel};

const MOST_COLOURS: usize = 256;
/// One entry is kept for transparency.
const VISIBLE_COLOURS: usize = MOST_COLOURS - 1;
/// What the opaque and the translucent pixels each get at least, if there are both.
const LEAST_SHARE: usize = 32;
const TRANSPARENT: Pixel = 0;

/// Colours as little-endian numbers, in order: transparency is first, and the opaque ones are last.
pub(in crate::encode) struct Palette(Vec<u32>);

impl Palette {
    pub fn colours(&self) -> impl Iterator<Item = [u8; 4]> {
        self.0.iter().map(|colour| colour.to_le_bytes())
    }

    /// Only colours under alpha 0 can be missing. They take the first entry, which is transparent.
    pub fn index_of(&self, pixel: Pixel) -> u8 {
        self.0.binary_search(&pixel.to_le()).unwrap_or(0) as u8
    }

    /// There is none if the pixels have too many colours.
    fn of(pixels: impl Iterator<Item = Pixel>) -> Option<Self> {
        let mut colours = Vec::new();
        let mut previous = None;
        for pixel in pixels {
            if previous == Some(pixel) {
                continue;
            }
            previous = Some(pixel);
            let colour = pixel.to_le();
            match colours.binary_search(&colour) {
                Err(_) if colours.len() == MOST_COLOURS => return None,
                Err(at) => colours.insert(at, colour),
                Ok(_) => {}
            }
        }
        Some(Self(colours))
    }
}

/// Returns the palette, and whether the scene's colours had to change to fit it.
pub(in crate::encode) fn fit(scene: &mut Scene, dither: bool) -> (Palette, bool) {
    if let Some(palette) = exact(scene) {
        return (palette, false);
    }
    // Apart, so that no opaque pixel turns translucent and no transparent one turns visible.
    let share = translucent_share(scene);
    quantize(scene, is_opaque, VISIBLE_COLOURS - share, dither);
    quantize(scene, is_translucent, share, dither);
    (exact(scene).expect("255 colours and transparency are left"), true)
}

/// How many of the colours go to the translucent pixels.
fn translucent_share(scene: &Scene) -> usize {
    let opaque = pixels_of(scene).filter(is_opaque).count();
    let translucent = pixels_of(scene).filter(is_translucent).count();
    match (opaque, translucent) {
        (_, 0) => 0,
        (0, _) => VISIBLE_COLOURS,
        _ => (VISIBLE_COLOURS * translucent / (opaque + translucent)).clamp(LEAST_SHARE, VISIBLE_COLOURS - LEAST_SHARE),
    }
}

/// What gives way first is the colour under alpha 0, and then the transparency of the gaps between sprites.
fn exact(scene: &Scene) -> Option<Palette> {
    let gaps = [TRANSPARENT];
    if let Some(palette) = Palette::of(gaps.into_iter().chain(pixels_of(scene))) {
        return Some(palette);
    }
    if let Some(palette) = Palette::of(gaps.into_iter().chain(pixels_of(scene).map(cleared))) {
        return Some(palette);
    }
    Palette::of(pixels_of(scene).map(cleared))
}

fn pixels_of(scene: &Scene) -> impl Iterator<Item = Pixel> {
    scene.stamps.iter().flat_map(|stamp| stamp.pixels.iter()).copied()
}

/// Drops the colour under alpha 0.
fn cleared(pixel: Pixel) -> Pixel {
    if pixel & ALPHA == 0 { TRANSPARENT } else { pixel }
}

fn is_opaque(pixel: &Pixel) -> bool {
    pixel & ALPHA == ALPHA
}

fn is_translucent(pixel: &Pixel) -> bool {
    pixel & ALPHA != 0 && !is_opaque(pixel)
}

/// The arrangement of the pixels does not matter.
fn view(pixels: &[Pixel]) -> quantizr::Image<'_> {
    quantizr::Image::new(bytemuck::cast_slice(pixels), 1, pixels.len()).expect("the size is the slice's")
}

fn chosen_pixels(stamp: &Stamp, is_chosen: fn(&Pixel) -> bool) -> Vec<Pixel> {
    stamp.pixels.iter().copied().filter(is_chosen).collect()
}

/// Reduces the chosen pixels to `colours` colours.
fn quantize(scene: &mut Scene, is_chosen: fn(&Pixel) -> bool, colours: usize, dither: bool) {
    let mut options = quantizr::Options::default();
    if options.set_max_colors(colours as i32).is_err() {
        return;
    }
    let mut histogram = Histogram::new();
    for stamp in &scene.stamps {
        histogram.add_image(&view(&chosen_pixels(stamp, is_chosen)));
    }
    let mut result = QuantizeResult::quantize_histogram(&histogram, &options);
    // Its dither spreads errors, so a change anywhere in a frame would make the still parts crawl.
    result.set_dithering_level(0.0).expect("the level is from 0 to 1");
    let colours =
        result.get_palette().entries.map(|colour| Pixel::from_ne_bytes([colour.r, colour.g, colour.b, colour.a]));

    let mapper = Mapper { result, colours, is_chosen, dither };
    scene.stamps.par_iter_mut().for_each(|stamp| mapper.map(stamp));
}

/// Gives the chosen pixels their quantised colours.
struct Mapper {
    result: QuantizeResult,
    colours: [Pixel; MOST_COLOURS],
    is_chosen: fn(&Pixel) -> bool,
    dither: bool,
}

impl Mapper {
    fn map(&self, stamp: &mut Stamp) {
        let places = Vec::from_iter((0..stamp.pixels.len()).filter(|&at| (self.is_chosen)(&stamp.pixels[at])));
        let wanted = chosen_pixels(stamp, self.is_chosen);
        let mut given = self.nearest(&wanted);
        if self.dither {
            let others =
                self.nearest(&Vec::from_iter(given.iter().zip(&wanted).map(|(&near, &wanted)| beyond(near, wanted))));
            for (number, near) in given.iter_mut().enumerate() {
                if is_turn_of(others[number], *near, wanted[number], stamp.dither_rank(places[number])) {
                    *near = others[number];
                }
            }
        }
        for (at, pixel) in places.into_iter().zip(given) {
            stamp.pixels.to_mut()[at] = pixel;
        }
    }

    fn nearest(&self, pixels: &[Pixel]) -> Vec<Pixel> {
        let mut indices = vec![0; pixels.len()];
        self.result.remap_image(&view(pixels), &mut indices).expect("there is an index for each pixel");
        indices.into_iter().map(|index| self.colours[usize::from(index)]).collect()
    }
}

fn way(from: Pixel, to: Pixel) -> [i32; 4] {
    std::array::from_fn(|at| i32::from(to.to_ne_bytes()[at]) - i32::from(from.to_ne_bytes()[at]))
}

/// A colour well past the wanted one, as seen from the nearest. The second colour of its dither is near that.
fn beyond(near: Pixel, wanted: Pixel) -> Pixel {
    let (start, way) = (near.to_ne_bytes(), way(near, wanted));
    let mut far: [u8; 4] = std::array::from_fn(|at| (i32::from(start[at]) + 4 * way[at]).clamp(0, 255) as u8);
    far[3] = far[3].max(1);
    Pixel::from_ne_bytes(far)
}

/// The other colour gets as many of the 16 ranks as the wanted one lies towards it.
fn is_turn_of(other: Pixel, near: Pixel, wanted: Pixel, rank: u32) -> bool {
    let product = |a: [i32; 4], b: [i32; 4]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i32>();
    let (error, step) = (way(near, wanted), way(near, other));
    32 * product(error, step) > (2 * rank as i32 + 1) * product(step, step)
}
