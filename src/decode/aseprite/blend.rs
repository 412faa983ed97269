//! Aseprite's blend modes, with its rounding, so that every pixel is the one that it shows.

use crate::model::{ALPHA, Pixel};

/// Red, green, blue and alpha, from 0 to 255.
type Colour = [i32; 4];
/// Red, green and blue, from 0 to 1.
type Shade = [f64; 3];

/// Each function takes what is below, and then what is painted over it.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    Normal,
    ByChannel(fn(i32, i32) -> i32),
    ByShade(fn(Shade, Shade) -> Shade),
}

impl Mode {
    /// By its number in the file.
    pub fn numbered(number: u16) -> Option<Self> {
        const MODES: [Mode; 19] = [
            Mode::Normal,
            Mode::ByChannel(multiply),
            Mode::ByChannel(screen),
            Mode::ByChannel(overlay),
            Mode::ByChannel(i32::min),
            Mode::ByChannel(i32::max),
            Mode::ByChannel(dodge),
            Mode::ByChannel(burn),
            Mode::ByChannel(hard_light),
            Mode::ByChannel(soft_light),
            Mode::ByChannel(|below, above| (below - above).abs()),
            Mode::ByChannel(|below, above| below + above - 2 * multiply(below, above)),
            Mode::ByShade(|below, above| with_luminosity(with_saturation(above, below), below)),
            Mode::ByShade(|below, above| with_luminosity(with_saturation(below, above), below)),
            Mode::ByShade(|below, above| with_luminosity(above, below)),
            Mode::ByShade(with_luminosity),
            Mode::ByChannel(|below, above| (below + above).min(255)),
            Mode::ByChannel(|below, above| (below - above).max(0)),
            Mode::ByChannel(divide),
        ];
        MODES.get(usize::from(number)).copied()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Brush {
    mode: Mode,
    opacity: i32,
}

impl Brush {
    /// With the opacities of a layer and of its cel.
    pub fn new(mode: Mode, [layer, cel]: [u8; 2]) -> Self {
        Self { mode, opacity: multiply(layer.into(), cel.into()) }
    }

    #[inline]
    pub fn paint(self, target: &mut Pixel, pixel: Pixel) {
        if pixel & ALPHA == ALPHA && self.opacity == 255 && matches!(self.mode, Mode::Normal) {
            *target = pixel;
        } else if pixel & ALPHA != 0 {
            let [below, above] = [*target, pixel].map(|pixel| pixel.to_ne_bytes().map(i32::from));
            *target = Pixel::from_ne_bytes(self.blend(below, above).map(|value| value as u8));
        }
    }

    fn blend(self, below: Colour, [red, green, blue, alpha]: Colour) -> Colour {
        let above = [red, green, blue, multiply(alpha, self.opacity)];
        if below[3] == 0 {
            return above;
        }
        let [red, green, blue] = match self.mode {
            Mode::Normal => return over(below, above),
            Mode::ByChannel(mix) => [0, 1, 2].map(|at| mix(below[at], above[at])),
            Mode::ByShade(mix) => mix(shade(below), shade(above)).map(|value| (value * 255.0) as i32),
        };
        // The more translucent what is below, the more the mode gives way to plain painting.
        let mixed = over(below, [red, green, blue, above[3]]);
        let halfway = towards(over(below, above), mixed, below[3]);
        towards(halfway, mixed, multiply(below[3], above[3]))
    }
}

fn over(below: Colour, above: Colour) -> Colour {
    let alpha = screen(below[3], above[3]);
    let channel = |at: usize| below[at] + (above[at] - below[at]) * above[3] / alpha;
    [channel(0), channel(1), channel(2), alpha]
}

fn towards(from: Colour, to: Colour, share: i32) -> Colour {
    std::array::from_fn(|at| from[at] + multiply(to[at] - from[at], share))
}

/// As fractions of 255.
fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

fn divide(below: i32, above: i32) -> i32 {
    match below {
        0 => 0,
        _ if below >= above => 255,
        _ => (below * 255 + above / 2) / above,
    }
}

fn screen(below: i32, above: i32) -> i32 {
    below + above - multiply(below, above)
}

fn hard_light(below: i32, above: i32) -> i32 {
    if above < 128 { multiply(below, 2 * above) } else { screen(below, 2 * above - 255) }
}

fn overlay(below: i32, above: i32) -> i32 {
    hard_light(above, below)
}

fn dodge(below: i32, above: i32) -> i32 {
    divide(below, 255 - above)
}

fn burn(below: i32, above: i32) -> i32 {
    255 - divide(255 - below, above)
}

fn soft_light(below: i32, above: i32) -> i32 {
    let (below, above) = (f64::from(below) / 255.0, f64::from(above) / 255.0);
    let lightened = if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    let result = match above <= 0.5 {
        true => below - (1.0 - 2.0 * above) * below * (1.0 - below),
        false => below + (2.0 * above - 1.0) * (lightened - below),
    };
    (result * 255.0 + 0.5) as i32
}

fn shade([red, green, blue, _]: Colour) -> Shade {
    [red, green, blue].map(|value| f64::from(value) / 255.0)
}

fn luminosity([red, green, blue]: Shade) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn least_and_most([red, green, blue]: Shade) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn with_luminosity(shade: Shade, model: Shade) -> Shade {
    let change = luminosity(model) - luminosity(shade);
    let mut shade = shade.map(|value| value + change);
    let (grey, (least, most)) = (luminosity(shade), least_and_most(shade));
    if least < 0.0 {
        shade = shade.map(|value| grey + (value - grey) * grey / (grey - least));
    }
    if most > 1.0 {
        shade = shade.map(|value| grey + (value - grey) * (1.0 - grey) / (most - grey));
    }
    shade
}

fn with_saturation(shade: Shade, model: Shade) -> Shade {
    let ((least, most), (low, high)) = (least_and_most(shade), least_and_most(model));
    let mut result =
        shade.map(|value| if most > least { (value - least) * (high - low) / (most - least) } else { 0.0 });
    if let Some(highest) = shade.iter().rposition(|&value| value == most && most > least) {
        result[highest] = high - low;
    }
    // Where the two lowest channels are equal, Aseprite leaves the first as it was, in versions before August 2025.
    let [red, green, blue] = shade;
    if red == green && green <= blue {
        result[0] = red;
    } else if green == blue && blue < red {
        result[1] = green;
    }
    result
}
