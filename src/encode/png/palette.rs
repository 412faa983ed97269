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
pub(super) struct Palette(Vec<u32>);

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
pub(super) fn fit(scene: &mut Scene, dither: bool) -> (Palette, bool) {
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

fn view(pixels: &[Pixel], width: usize) -> quantizr::Image<'_> {
    quantizr::Image::new(bytemuck::cast_slice(pixels), width, pixels.len() / width).expect("the size is the slice's")
}

/// For pixels whose arrangement does not matter.
fn view_as_column(pixels: &[Pixel]) -> quantizr::Image<'_> {
    view(pixels, 1)
}

fn chosen_pixels(stamp: &Stamp, is_chosen: fn(&Pixel) -> bool) -> Vec<Pixel> {
    stamp.pixels.iter().copied().filter(is_chosen).collect()
}

/// Reduces the chosen pixels to `colours` colours. Each sprite is mapped alone, so no dither crosses into another.
fn quantize(scene: &mut Scene, is_chosen: fn(&Pixel) -> bool, colours: usize, dither: bool) {
    let mut options = quantizr::Options::default();
    if options.set_max_colors(colours as i32).is_err() {
        return;
    }
    let mut histogram = Histogram::new();
    for stamp in &scene.stamps {
        histogram.add_image(&view_as_column(&chosen_pixels(stamp, is_chosen)));
    }
    let mut result = QuantizeResult::quantize_histogram(&histogram, &options);
    result.set_dithering_level(if dither { 1.0 } else { 0.0 }).expect("the level is from 0 to 1");
    let colours =
        result.get_palette().entries.map(|colour| Pixel::from_ne_bytes([colour.r, colour.g, colour.b, colour.a]));

    let mapper = Mapper { result, colours, is_chosen };
    if dither {
        scene.stamps.par_iter_mut().for_each(|stamp| mapper.map_dithered(stamp));
    } else {
        scene.stamps.par_iter_mut().for_each(|stamp| mapper.map_to_nearest(stamp));
    }
}

/// Gives the chosen pixels their quantised colours.
struct Mapper {
    result: QuantizeResult,
    colours: [Pixel; MOST_COLOURS],
    is_chosen: fn(&Pixel) -> bool,
}

impl Mapper {
    fn map_to_nearest(&self, stamp: &mut Stamp) {
        let input = chosen_pixels(stamp, self.is_chosen);
        let mut indices = vec![0; input.len()];
        self.find_indices(&view_as_column(&input), &mut indices);
        let chosen = stamp.pixels.to_mut().iter_mut().filter(|pixel| (self.is_chosen)(pixel));
        for (pixel, index) in chosen.zip(indices) {
            *pixel = self.colours[index as usize];
        }
    }

    fn map_dithered(&self, stamp: &mut Stamp) {
        // The other pixels stand in as a colour of the palette, which spreads no error.
        let mut input = stamp.pixels.to_vec();
        for pixel in &mut input {
            if !(self.is_chosen)(pixel) {
                *pixel = self.colours[0];
            }
        }
        let mut indices = vec![0; input.len()];
        self.find_indices(&view(&input, stamp.inner.w as usize), &mut indices);
        for (pixel, index) in stamp.pixels.to_mut().iter_mut().zip(indices) {
            if (self.is_chosen)(pixel) {
                *pixel = self.colours[index as usize];
            }
        }
    }

    fn find_indices(&self, image: &quantizr::Image, indices: &mut [u8]) {
        self.result.remap_image(image, indices).expect("there is an index for each pixel");
    }
}
