//! Reads the chunks in which a PNG describes its colours.

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::space::{Chromaticities, ColorSpace, Curve, D65};
use super::{Profile, icc, remembered};
use crate::decode::png_chunks::header_chunk;

/// The most bytes that an embedded profile is unpacked to.
const MAX_PROFILE_BYTES: usize = 1 << 24;
const P3_PRIMARIES: [[f64; 2]; 3] = [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060]];

/// The profile of a PNG, unless it is sRGB. As in browsers, the first of `cICP`, `iCCP`, `sRGB` and `gAMA` that the
/// file has decides, and `cHRM` counts only together with `gAMA`.
pub(in crate::decode) fn profile_of_png(bytes: &[u8]) -> Option<Profile> {
    if let Some(code_points @ &[primaries, transfer, 0, 1]) = header_chunk(bytes, b"cICP") {
        return remembered(code_points, || match space_of_code_points(primaries, transfer) {
            Some(space) => Profile::from_space(space),
            None => Some(Profile::Unsupported),
        });
    }
    if let Some(data) = header_chunk(bytes, b"iCCP") {
        return remembered(data, || icc::parse(&unpack_profile(data)?));
    }
    if header_chunk(bytes, b"sRGB").is_some() {
        return None;
    }
    let [inverse_gamma] = read_fractions(header_chunk(bytes, b"gAMA")?)?;
    if inverse_gamma == 0.0 {
        return None;
    }
    let gamma = 1.0 / inverse_gamma;
    if let Some(chromaticities) = header_chunk(bytes, b"cHRM").and_then(read_chromaticities) {
        return Profile::from_chromaticities_and_gamma(chromaticities, gamma);
    }
    match Profile::from_gamma(gamma) {
        Some(Profile::Convertible(space)) => Some(Profile::BareGamma(space)),
        other => other,
    }
}

/// The space that two numbers of ITU-T H.273 stand for. Returns `None` for those of HDR, and for unknown ones.
fn space_of_code_points(primaries: u8, transfer: u8) -> Option<ColorSpace> {
    let chromaticities = match primaries {
        1 => Chromaticities::SRGB,
        9 => Chromaticities { white: D65, primaries: [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046]] },
        11 => Chromaticities { white: [0.314, 0.351], primaries: P3_PRIMARIES },
        12 => Chromaticities { white: D65, primaries: P3_PRIMARIES },
        _ => return None,
    };
    let curve = match transfer {
        // These are the curves of video, which screens show with this gamma.
        1 | 6 | 14 | 15 => Curve::power(2.4),
        4 => Curve::power(2.2),
        5 => Curve::power(2.8),
        8 => Curve::power(1.0),
        13 => Curve::SRGB,
        _ => return None,
    };
    Some(ColorSpace::new(chromaticities.to_xyz()?, [&curve; 3]))
}

/// Unpacks the profile of an `iCCP` chunk, which follows a name, a zero and the number of the compression method.
fn unpack_profile(data: &[u8]) -> Option<Vec<u8>> {
    let name_length = data.iter().position(|&byte| byte == 0)?;
    decompress_to_vec_zlib_with_limit(data.get(name_length + 2..)?, MAX_PROFILE_BYTES).ok()
}

fn read_chromaticities(data: &[u8]) -> Option<Chromaticities> {
    let [white_x, white_y, red_x, red_y, green_x, green_y, blue_x, blue_y] = read_fractions(data)?;
    Some(Chromaticities {
        white: [white_x, white_y],
        primaries: [[red_x, red_y], [green_x, green_y], [blue_x, blue_y]],
    })
}

/// Reads `N` numbers that are stored as multiples of 1/100,000.
fn read_fractions<const N: usize>(data: &[u8]) -> Option<[f64; N]> {
    let (words, _) = data.as_chunks();
    Some(words.first_chunk()?.map(|word| f64::from(u32::from_be_bytes(word)) / 100_000.0))
}
