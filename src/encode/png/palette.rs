//! Finds the palette of a page: an exact one when 256 colours suffice, and a quantised one when they do not.
//!
//! Quantising changes the pixels of the scene, after which an exact palette exists. Opaque and translucent pixels are
//! quantised apart, each with a share of the entries. The optional dither is ordered: a pixel gets either its nearest
//! colour or a second one on the other side of it, by its place in a 4×4 pattern.

use crate::compose::{Scene, Stamp};
use crate::model::{ALPHA, Pixel};
use crate::support::parallel;
use quantizr::{Histogram, QuantizeResult};

const MOST_COLOURS: usize = 256;
/// The entries that quantised colours may take. One more is kept for transparency.
const VISIBLE_COLOURS: usize = MOST_COLOURS - 1;
/// The fewest entries that the opaque and the translucent pixels each get, if there are both.
const LEAST_SHARE: usize = 32;
const TRANSPARENT: Pixel = 0;

/// Up to 256 colours, sorted as little-endian numbers, so that transparency is first and the opaque ones are last.
pub(in crate::encode) struct Palette(Vec<u32>);

impl Palette {
    /// The entries in order, as RGBA.
    pub fn colours(&self) -> impl Iterator<Item = [u8; 4]> {
        self.0.iter().map(|colour| colour.to_le_bytes())
    }

    /// The index of a pixel's colour. Only colours under alpha 0 can be missing; they get entry 0, which is
    /// transparent unless visible colours fill the palette.
    pub fn index_of(&self, pixel: Pixel) -> u8 {
        self.0.binary_search(&pixel.to_le()).unwrap_or(0) as u8
    }

    /// The colour that a pixel has in a file with this palette.
    pub fn entry_for(&self, pixel: Pixel) -> Pixel {
        Pixel::from_le(self.0[usize::from(self.index_of(pixel))])
    }

    /// Collects the distinct colours of the pixels. Returns `None` if there are too many for a palette.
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
                Err(index) => colours.insert(index, colour),
                Ok(_) => {}
            }
        }
        Some(Self(colours))
    }
}

/// Finds a palette for the scene, quantising its pixels if need be. Also returns whether it had to quantise.
pub(in crate::encode) fn fit(scene: &mut Scene, dither: bool) -> (Palette, bool) {
    if let Some(palette) = exact_palette(scene) {
        return (palette, false);
    }
    // Quantise the two groups apart, so that no opaque pixel turns translucent and no transparent one turns visible.
    let share = translucent_share(scene);
    quantize(scene, is_opaque, VISIBLE_COLOURS - share, dither);
    quantize(scene, is_translucent, share, dither);
    (exact_palette(scene).expect("255 colours and transparency are left"), true)
}

/// The number of palette entries that go to the translucent pixels, in proportion to how many those are.
fn translucent_share(scene: &Scene) -> usize {
    let opaque = pixels_of(scene).filter(is_opaque).count();
    let translucent = pixels_of(scene).filter(is_translucent).count();
    match (opaque, translucent) {
        (_, 0) => 0,
        (0, _) => VISIBLE_COLOURS,
        _ => (VISIBLE_COLOURS * translucent / (opaque + translucent)).clamp(LEAST_SHARE, VISIBLE_COLOURS - LEAST_SHARE),
    }
}

/// A palette that holds every visible colour of the scene, if there is one.
///
/// If entries are short, it first gives up the colours under alpha 0, and then the transparency of the gaps between
/// sprites.
fn exact_palette(scene: &Scene) -> Option<Palette> {
    let gaps = [TRANSPARENT];
    if let Some(palette) = Palette::of(gaps.into_iter().chain(pixels_of(scene))) {
        return Some(palette);
    }
    if let Some(palette) = Palette::of(gaps.into_iter().chain(pixels_of(scene).map(cleared))) {
        return Some(palette);
    }
    Palette::of(pixels_of(scene).map(cleared))
}

/// The pixels of all images on the page, without the gaps between them.
fn pixels_of(scene: &Scene) -> impl Iterator<Item = Pixel> {
    scene.stamps.iter().flat_map(|stamp| stamp.pixels.iter()).copied()
}

/// Returns the pixel, or transparent black if its alpha is 0.
fn cleared(pixel: Pixel) -> Pixel {
    if pixel & ALPHA == 0 { TRANSPARENT } else { pixel }
}

fn is_opaque(pixel: &Pixel) -> bool {
    pixel & ALPHA == ALPHA
}

/// Whether a pixel is neither fully transparent nor fully opaque.
fn is_translucent(pixel: &Pixel) -> bool {
    pixel & ALPHA != 0 && !is_opaque(pixel)
}

/// Presents pixels to the quantiser as an image of one column, since their arrangement does not matter.
fn as_quantizr_image(pixels: &[Pixel]) -> quantizr::Image<'_> {
    quantizr::Image::new(bytemuck::cast_slice(pixels), 1, pixels.len()).expect("the size is the slice's")
}

/// Copies the pixels of a stamp for which `is_chosen` holds.
fn chosen_pixels(stamp: &Stamp, is_chosen: fn(&Pixel) -> bool) -> Vec<Pixel> {
    stamp.pixels.iter().copied().filter(is_chosen).collect()
}

/// Changes the pixels of the scene for which `is_chosen` holds, so that they have at most `colours` colours.
fn quantize(scene: &mut Scene, is_chosen: fn(&Pixel) -> bool, colours: usize, dither: bool) {
    let mut options = quantizr::Options::default();
    if options.set_max_colors(colours as i32).is_err() {
        return;
    }
    let mut histogram = Histogram::new();
    for stamp in &scene.stamps {
        histogram.add_image(&as_quantizr_image(&chosen_pixels(stamp, is_chosen)));
    }
    let mut result = QuantizeResult::quantize_histogram(&histogram, &options);
    // The library's dither spreads errors, so a change anywhere in a frame would make the still parts crawl.
    result.set_dithering_level(0.0).expect("the level is from 0 to 1");
    let colours =
        result.get_palette().entries.map(|colour| Pixel::from_ne_bytes([colour.r, colour.g, colour.b, colour.a]));

    let mapper = Mapper { result, colours, is_chosen, dither };
    parallel::for_each(&mut scene.stamps, |stamp| mapper.remap(stamp));
}

/// Replaces pixels with the colours that the quantiser has found.
struct Mapper {
    result: QuantizeResult,
    /// The palette of `result`, as pixels.
    colours: [Pixel; MOST_COLOURS],
    /// Selects the pixels to replace.
    is_chosen: fn(&Pixel) -> bool,
    dither: bool,
}

impl Mapper {
    /// Gives each chosen pixel of a stamp its nearest colour or, where the dither says so, its second colour.
    fn remap(&self, stamp: &mut Stamp) {
        let positions: Vec<usize> =
            (0..stamp.pixels.len()).filter(|&index| (self.is_chosen)(&stamp.pixels[index])).collect();
        let wanted = chosen_pixels(stamp, self.is_chosen);
        let mut mapped = self.nearest(&wanted);
        if self.dither {
            let overshot: Vec<Pixel> =
                mapped.iter().zip(&wanted).map(|(&near, &wanted)| overshoot(near, wanted)).collect();
            let second_colours = self.nearest(&overshot);
            for (index, pixel) in mapped.iter_mut().enumerate() {
                let rank = stamp.dither_rank(positions[index]);
                if takes_second_colour(second_colours[index], *pixel, wanted[index], rank) {
                    *pixel = second_colours[index];
                }
            }
        }
        for (position, pixel) in positions.into_iter().zip(mapped) {
            stamp.pixels.to_mut()[position] = pixel;
        }
    }

    /// The nearest quantised colour for each pixel.
    fn nearest(&self, pixels: &[Pixel]) -> Vec<Pixel> {
        let mut indices = vec![0; pixels.len()];
        self.result.remap_image(&as_quantizr_image(pixels), &mut indices).expect("there is an index for each pixel");
        indices.into_iter().map(|index| self.colours[usize::from(index)]).collect()
    }
}

/// Subtracts `from` from `to`, channel by channel.
fn difference(from: Pixel, to: Pixel) -> [i32; 4] {
    std::array::from_fn(|index| i32::from(to.to_ne_bytes()[index]) - i32::from(from.to_ne_bytes()[index]))
}

/// A colour well past the wanted one, as seen from the nearest. The quantised colour next to it is the second colour of
/// the dither.
fn overshoot(near: Pixel, wanted: Pixel) -> Pixel {
    let start = near.to_ne_bytes();
    let error = difference(near, wanted);
    let mut far: [u8; 4] =
        std::array::from_fn(|channel| (i32::from(start[channel]) + 4 * error[channel]).clamp(0, 255) as u8);
    far[3] = far[3].max(1);
    Pixel::from_ne_bytes(far)
}

/// Whether the dither gives a pixel of this `rank` its second colour in place of its nearest.
///
/// The second colour gets a share of the 16 ranks, in proportion to how far the wanted colour lies towards it.
fn takes_second_colour(second: Pixel, near: Pixel, wanted: Pixel, rank: u32) -> bool {
    let dot_product = |a: [i32; 4], b: [i32; 4]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i32>();
    let error = difference(near, wanted);
    let step = difference(near, second);
    32 * dot_product(error, step) > (2 * rank as i32 + 1) * dot_product(step, step)
}
