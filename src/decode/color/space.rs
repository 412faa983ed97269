//! Colour spaces that consist of three primaries and a curve for each, and their conversion to sRGB.

use std::array;
use std::sync::LazyLock;

use crate::model::Pixel;

/// A matrix of 3x3, as its columns.
pub(super) type Matrix = [[f64; 3]; 3];

/// The white that ICC profiles measure their primaries against, in XYZ.
const D50: [f64; 3] = [0.9642, 1.0, 0.8249];
/// The chromaticity of the white of sRGB and of most other spaces.
pub(super) const D65: [f64; 2] = [0.3127, 0.3290];
/// The matrix from XYZ to the responses of the eye's cones, in which one white is adapted to another.
const BRADFORD: Matrix = [[0.8951, -0.7502, 0.0389], [0.2664, 1.7135, -0.0685], [-0.1614, 0.0367, 1.0296]];

/// The matrix from linear sRGB to XYZ.
pub(super) static SRGB_TO_XYZ: LazyLock<Matrix> =
    LazyLock::new(|| Chromaticities::SRGB.to_xyz().expect("the primaries of sRGB differ"));

/// The x and y of a space's white, and of its red, green and blue.
#[derive(Clone, Copy)]
pub(super) struct Chromaticities {
    pub white: [f64; 2],
    pub primaries: [[f64; 2]; 3],
}

impl Chromaticities {
    pub const SRGB: Self = Self { white: D65, primaries: [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06]] };

    /// The matrix from linear RGB to XYZ with a white of D50. Returns `None` if the numbers describe no space.
    pub fn to_xyz(self) -> Option<Matrix> {
        let with_z = |[x, y]: [f64; 2]| [x, y, 1.0 - x - y];
        let white = with_z(self.white).map(|value| value / self.white[1]);
        let primaries = self.primaries.map(with_z);
        let strengths = apply(inverse(primaries), white);

        let own_cones = apply(BRADFORD, white);
        let d50_cones = apply(BRADFORD, D50);
        let matrix: Matrix = array::from_fn(|channel| {
            let cones = apply(BRADFORD, primaries[channel].map(|value| value * strengths[channel]));
            apply(inverse(BRADFORD), array::from_fn(|cone| cones[cone] * d50_cones[cone] / own_cones[cone]))
        });
        matrix.as_flattened().iter().all(|value| value.is_finite()).then_some(matrix)
    }
}

/// Whether a matrix to XYZ is that of sRGB, apart from the rounding in which the profiles of paint programs differ.
pub(super) fn has_srgb_primaries(to_xyz: Matrix) -> bool {
    to_xyz.as_flattened().iter().zip(SRGB_TO_XYZ.as_flattened()).all(|(own, srgb)| (own - srgb).abs() < 0.003)
}

/// A function from a stored value to linear light, both from 0 to 1.
pub(super) enum Curve {
    /// The parameters that ICC calls g, a, b, c, d, e and f: `(ax + b)^g + e` from `d` on, and `cx + f` below.
    Formula([f64; 7]),
    /// At least two values at equal distances.
    Table(Vec<f32>),
}

impl Curve {
    pub const SRGB: Self = Self::Formula([2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045, 0.0, 0.0]);

    pub fn power(gamma: f64) -> Self {
        Self::Formula([gamma, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    fn at(&self, x: f64) -> f32 {
        match *self {
            Self::Formula([g, a, b, _, d, e, _]) if x >= d => ((a * x + b).max(0.0).powf(g) + e) as f32,
            Self::Formula([_, _, _, c, _, _, f]) => (c * x + f) as f32,
            Self::Table(ref table) => interpolate(table, x as f32),
        }
    }
}

/// A colour space, in the form in which its pixels are converted to sRGB.
pub(crate) struct ColorSpace {
    /// For each channel, the linear light of each stored value.
    linear: [[f32; 256]; 3],
    /// The columns of the matrix from the space's linear light to that of sRGB.
    to_srgb: [[f32; 3]; 3],
    has_srgb_primaries: bool,
}

impl ColorSpace {
    pub(super) fn new(to_xyz: Matrix, curves: [&Curve; 3]) -> Self {
        let from_xyz = inverse(*SRGB_TO_XYZ);
        Self {
            linear: curves.map(|curve| array::from_fn(|value| curve.at(value as f64 / 255.0))),
            to_srgb: to_xyz.map(|primary| apply(from_xyz, primary).map(|value| value as f32)),
            has_srgb_primaries: has_srgb_primaries(to_xyz),
        }
    }

    /// Whether the space has the primaries of sRGB, and curves that stay within a step and a half of its curve.
    pub(super) fn is_srgb(&self) -> bool {
        let is_near = |(value, &light): (usize, &f32)| (srgb_value(light.into()) - value as f64).abs() < 1.5;
        self.has_srgb_primaries && self.linear.iter().all(|curve| curve.iter().enumerate().all(is_near))
    }

    /// Converts pixels to sRGB. Colours that sRGB lacks are clipped, as browsers do, and alpha stays.
    pub(in crate::decode) fn convert(&self, pixels: &mut [Pixel]) {
        for pixel in pixels {
            let stored = pixel.to_ne_bytes();
            let light = array::from_fn(|channel| self.linear[channel][usize::from(stored[channel])]);
            *pixel = self.srgb_pixel(light, stored[3]);
        }
    }

    /// Converts one colour of 16 bits a channel. Rounding it to 8 bits first would lose the shadows of linear art.
    pub(in crate::decode) fn convert_deep(&self, colour: [u16; 3], alpha: u8) -> Pixel {
        let light = array::from_fn(|channel| interpolate(&self.linear[channel], f32::from(colour[channel]) / 65535.0));
        self.srgb_pixel(light, alpha)
    }

    /// The sRGB pixel for linear light in this space.
    fn srgb_pixel(&self, light: [f32; 3], alpha: u8) -> Pixel {
        const STEPS: usize = 1 << 14;
        static SRGB_VALUES: LazyLock<Vec<u8>> =
            LazyLock::new(|| (0..=STEPS).map(|step| srgb_value(step as f64 / STEPS as f64).round() as u8).collect());
        let [red, green, blue] = self.to_srgb;
        let value = |channel: usize| {
            let mixed = red[channel] * light[0] + green[channel] * light[1] + blue[channel] * light[2];
            SRGB_VALUES[(mixed.clamp(0.0, 1.0) * STEPS as f32 + 0.5) as usize]
        };
        Pixel::from_ne_bytes([value(0), value(1), value(2), alpha])
    }
}

/// The value from 0 to 255 that sRGB stores for linear light.
fn srgb_value(light: f64) -> f64 {
    255.0 * if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// The value of a table at `x`, which runs from 0 at its first entry to 1 at its last.
fn interpolate(table: &[f32], x: f32) -> f32 {
    let position = x * (table.len() - 1) as f32;
    let index = (position as usize).min(table.len() - 2);
    table[index] + (table[index + 1] - table[index]) * (position - index as f32)
}

/// Multiplies a matrix by a vector.
fn apply(matrix: Matrix, vector: [f64; 3]) -> [f64; 3] {
    array::from_fn(|row| (0..3).map(|column| matrix[column][row] * vector[column]).sum())
}

/// The inverse of a matrix. If there is none, the result is not finite.
fn inverse(matrix: Matrix) -> Matrix {
    let entry = |column: usize, row: usize| matrix[column % 3][row % 3];
    let cofactor = |column: usize, row: usize| {
        entry(column + 1, row + 1) * entry(column + 2, row + 2)
            - entry(column + 1, row + 2) * entry(column + 2, row + 1)
    };
    let determinant: f64 = (0..3).map(|row| entry(0, row) * cofactor(0, row)).sum();
    array::from_fn(|column| array::from_fn(|row| cofactor(row, column) / determinant))
}
