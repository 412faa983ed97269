//! Blends pixels in each of Aseprite's modes, with Aseprite's rounding, so that every pixel is the one that it shows.

use crate::model::{ALPHA, Pixel};

/// Red, green, blue and alpha, from 0 to 255.
type Rgba = [i32; 4];
/// Red, green and blue, from 0 to 1.
type Rgb = [f64; 3];

/// How the colours of a layer are mixed with those below it. Each function takes what is below first.
#[derive(Clone, Copy)]
pub(super) enum BlendMode {
    /// The layer covers what is below, as far as its alpha says.
    Normal,
    /// Red, green and blue are each mixed on their own, from 0 to 255.
    ByChannel(fn(i32, i32) -> i32),
    /// The colours are mixed as wholes, by hue, saturation and luminosity.
    ByColour(fn(Rgb, Rgb) -> Rgb),
}

impl BlendMode {
    /// The mode that has this number in the file, if it is a known one.
    pub fn from_number(number: u16) -> Option<Self> {
        const MODES: [BlendMode; 19] = [
            BlendMode::Normal,
            BlendMode::ByChannel(multiply),
            BlendMode::ByChannel(screen),
            BlendMode::ByChannel(overlay),
            BlendMode::ByChannel(i32::min), // Darken
            BlendMode::ByChannel(i32::max), // Lighten
            BlendMode::ByChannel(dodge),
            BlendMode::ByChannel(burn),
            BlendMode::ByChannel(hard_light),
            BlendMode::ByChannel(soft_light),
            BlendMode::ByChannel(difference),
            BlendMode::ByChannel(exclusion),
            BlendMode::ByColour(hue_mode),
            BlendMode::ByColour(saturation_mode),
            BlendMode::ByColour(colour_mode),
            BlendMode::ByColour(luminosity_mode),
            BlendMode::ByChannel(addition),
            BlendMode::ByChannel(subtract),
            BlendMode::ByChannel(divide),
        ];
        MODES.get(usize::from(number)).copied()
    }
}

/// Paints pixels over others with one blend mode and one opacity.
#[derive(Clone, Copy)]
pub(super) struct Blender {
    mode: BlendMode,
    opacity: i32,
}

impl Blender {
    /// Makes the blender for a cel, whose opacity is multiplied by that of its layer.
    pub fn new(mode: BlendMode, layer_opacity: u8, cel_opacity: u8) -> Self {
        Self { mode, opacity: multiply(layer_opacity.into(), cel_opacity.into()) }
    }

    /// Blends `pixel` over `target`.
    #[inline]
    pub fn paint(self, target: &mut Pixel, pixel: Pixel) {
        let covers = pixel & ALPHA == ALPHA && matches!(self.mode, BlendMode::Normal);
        if self.opacity == 255 && (covers || (*target == 0 && pixel & ALPHA != 0)) {
            *target = pixel;
        } else if pixel & ALPHA != 0 {
            let below = target.to_ne_bytes().map(i32::from);
            let above = pixel.to_ne_bytes().map(i32::from);
            *target = Pixel::from_ne_bytes(self.blend(below, above).map(|value| value as u8));
        }
    }

    /// The result of painting `above` over `below`, with the blender's mode and opacity.
    fn blend(self, below: Rgba, above: Rgba) -> Rgba {
        let [red, green, blue, alpha] = above;
        let above = [red, green, blue, multiply(alpha, self.opacity)];
        if below[3] == 0 {
            return above;
        }
        let [red, green, blue] = match self.mode {
            BlendMode::Normal => return blend_normal(below, above),
            BlendMode::ByChannel(mix) => [0, 1, 2].map(|channel| mix(below[channel], above[channel])),
            BlendMode::ByColour(mix) => mix(to_rgb(below), to_rgb(above)).map(|value| (value * 255.0) as i32),
        };
        // The more translucent what is below, the more the mode gives way to plain painting.
        let mixed = blend_normal(below, [red, green, blue, above[3]]);
        let halfway = interpolate(blend_normal(below, above), mixed, below[3]);
        interpolate(halfway, mixed, multiply(below[3], above[3]))
    }
}

/// Paints one colour over another in the normal mode. Both have straight alpha.
fn blend_normal(below: Rgba, above: Rgba) -> Rgba {
    let alpha = screen(below[3], above[3]);
    let mixed = |channel: usize| below[channel] + (above[channel] - below[channel]) * above[3] / alpha;
    [mixed(0), mixed(1), mixed(2), alpha]
}

/// The colour that lies `share` 255ths of the way from one colour to another.
fn interpolate(from: Rgba, to: Rgba, share: i32) -> Rgba {
    std::array::from_fn(|channel| from[channel] + multiply(to[channel] - from[channel], share))
}

/// Multiplies two fractions of 255, and rounds to the nearest.
fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// Divides `below` by `above` as fractions of 255. The result is at most 255.
fn divide(below: i32, above: i32) -> i32 {
    match below {
        0 => 0,
        _ if below >= above => 255,
        _ => (below * 255 + above / 2) / above,
    }
}

fn addition(below: i32, above: i32) -> i32 {
    (below + above).min(255)
}

fn subtract(below: i32, above: i32) -> i32 {
    (below - above).max(0)
}

fn difference(below: i32, above: i32) -> i32 {
    (below - above).abs()
}

/// The exclusion mode, which is like the difference but has less contrast.
fn exclusion(below: i32, above: i32) -> i32 {
    below + above - 2 * multiply(below, above)
}

/// The screen mode, which lightens by multiplying the inverses.
fn screen(below: i32, above: i32) -> i32 {
    below + above - multiply(below, above)
}

/// The hard light mode, which multiplies where `above` is dark and screens where it is light.
fn hard_light(below: i32, above: i32) -> i32 {
    if above < 128 { multiply(below, 2 * above) } else { screen(below, 2 * above - 255) }
}

/// The overlay mode, which multiplies where `below` is dark and screens where it is light.
fn overlay(below: i32, above: i32) -> i32 {
    hard_light(above, below)
}

/// The colour dodge mode, which lightens `below` the more, the lighter `above` is.
fn dodge(below: i32, above: i32) -> i32 {
    divide(below, 255 - above)
}

/// The colour burn mode, which darkens `below` the more, the darker `above` is.
fn burn(below: i32, above: i32) -> i32 {
    255 - divide(255 - below, above)
}

/// The soft light mode, which gently darkens where `above` is dark and lightens where it is light.
fn soft_light(below: i32, above: i32) -> i32 {
    let below = f64::from(below) / 255.0;
    let above = f64::from(above) / 255.0;
    let lightened = if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    let result = if above <= 0.5 {
        below - (1.0 - 2.0 * above) * below * (1.0 - below)
    } else {
        below + (2.0 * above - 1.0) * (lightened - below)
    };
    (result * 255.0 + 0.5) as i32
}

/// The hue of `above`, with the saturation and the luminosity of `below`.
fn hue_mode(below: Rgb, above: Rgb) -> Rgb {
    with_luminosity(with_saturation(above, below), below)
}

/// The saturation of `above`, with the hue and the luminosity of `below`.
fn saturation_mode(below: Rgb, above: Rgb) -> Rgb {
    with_luminosity(with_saturation(below, above), below)
}

/// The hue and the saturation of `above`, with the luminosity of `below`.
fn colour_mode(below: Rgb, above: Rgb) -> Rgb {
    with_luminosity(above, below)
}

/// The luminosity of `above`, with the hue and the saturation of `below`.
fn luminosity_mode(below: Rgb, above: Rgb) -> Rgb {
    with_luminosity(below, above)
}

/// Drops the alpha of a colour, and scales the other channels to run from 0 to 1.
fn to_rgb([red, green, blue, _]: Rgba) -> Rgb {
    [red, green, blue].map(|value| f64::from(value) / 255.0)
}

/// How bright a colour looks, from 0 to 1.
fn luminosity([red, green, blue]: Rgb) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

/// The values of a colour's lowest and highest channel.
fn min_and_max([red, green, blue]: Rgb) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// Gives a colour the luminosity of `reference`. If a channel then leaves its range, the colour is moved towards grey.
fn with_luminosity(colour: Rgb, reference: Rgb) -> Rgb {
    let change = luminosity(reference) - luminosity(colour);
    let mut colour = colour.map(|value| value + change);
    let grey = luminosity(colour);
    let (min, max) = min_and_max(colour);
    if min < 0.0 {
        colour = colour.map(|value| grey + (value - grey) * grey / (grey - min));
    }
    if max > 1.0 {
        colour = colour.map(|value| grey + (value - grey) * (1.0 - grey) / (max - grey));
    }
    colour
}

/// Gives a colour the saturation of `reference`, which is the distance from its lowest channel to its highest.
fn with_saturation(colour: Rgb, reference: Rgb) -> Rgb {
    let (min, max) = min_and_max(colour);
    let (reference_min, reference_max) = min_and_max(reference);
    let saturation = reference_max - reference_min;
    if max > min { colour.map(|value| (value - min) * saturation / (max - min)) } else { [0.0; 3] }
}
