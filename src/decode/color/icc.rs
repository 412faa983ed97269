//! Reads the primaries and the curves of an ICC profile.

use super::Profile;
use super::space::{ColorSpace, Curve, SRGB_TO_XYZ};

/// The bytes of the header, after which the list of tags starts with its length.
const HEADER_BYTES: usize = 128;

/// Does the work of [`Profile::from_icc`].
pub(super) fn parse(profile: &[u8]) -> Option<Profile> {
    if profile.get(36..40)? != b"acsp" {
        return None;
    }
    let space = match &profile[16..20] {
        b"RGB " => rgb_space(profile),
        b"GRAY" => grey_space(profile),
        _ => None,
    };
    match space {
        Some(space) => Profile::from_space(space),
        // This tag holds the lookup tables.
        None => tag(profile, b"A2B0").map(|_| Profile::Unsupported),
    }
}

fn rgb_space(profile: &[u8]) -> Option<ColorSpace> {
    let primary = |name| fixed_point_numbers(tag(profile, name)?.get(8..)?);
    let to_xyz = [primary(b"rXYZ")?, primary(b"gXYZ")?, primary(b"bXYZ")?];
    let curve = |name| read_curve(tag(profile, name)?);
    Some(ColorSpace::new(to_xyz, [&curve(b"rTRC")?, &curve(b"gTRC")?, &curve(b"bTRC")?]))
}

fn grey_space(profile: &[u8]) -> Option<ColorSpace> {
    let curve = read_curve(tag(profile, b"kTRC")?)?;
    Some(ColorSpace::new(*SRGB_TO_XYZ, [&curve; 3]))
}

/// The data of the tag with this name. Each entry of the list is a name, an offset and a length.
fn tag<'a>(profile: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    let (count, list) = profile.get(HEADER_BYTES..)?.split_first_chunk()?;
    let (words, _) = list.as_chunks::<4>();
    let (entries, _) = words.as_chunks::<3>();
    let &[_, offset, length] =
        entries.iter().take(u32::from_be_bytes(*count) as usize).find(|entry| entry[0] == *name)?;
    profile.get(u32::from_be_bytes(offset) as usize..)?.get(..u32::from_be_bytes(length) as usize)
}

/// Reads the data of a tag that holds a curve.
fn read_curve(data: &[u8]) -> Option<Curve> {
    let (header, values) = data.split_first_chunk::<12>()?;
    match *header {
        [b'c', b'u', b'r', b'v', .., c0, c1, c2, c3] => read_table(values, u32::from_be_bytes([c0, c1, c2, c3])),
        [b'p', b'a', b'r', b'a', .., kind, _, _] => read_formula(values, kind),
        _ => None,
    }
}

/// Reads a curve of `count` values. None at all mean a straight line, and a single one is a gamma.
fn read_table(values: &[u8], count: u32) -> Option<Curve> {
    let (pairs, _) = values.as_chunks();
    Some(match pairs.get(..count as usize)? {
        [] => Curve::power(1.0),
        &[gamma] => Curve::power(f64::from(u16::from_be_bytes(gamma)) / 256.0),
        table => Curve::Table(table.iter().map(|&pair| f32::from(u16::from_be_bytes(pair)) / 65535.0).collect()),
    })
}

/// Reads one of the five kinds of formula, each of which is a special case of the last.
fn read_formula(values: &[u8], kind: u8) -> Option<Curve> {
    let parameters = match kind {
        0 => fixed_point_numbers(values).map(|[g]| [g, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        1 => fixed_point_numbers(values).map(|[g, a, b]| [g, a, b, 0.0, -b / a, 0.0, 0.0]),
        2 => fixed_point_numbers(values).map(|[g, a, b, c]| [g, a, b, 0.0, -b / a, c, c]),
        3 => fixed_point_numbers(values).map(|[g, a, b, c, d]| [g, a, b, c, d, 0.0, 0.0]),
        4 => fixed_point_numbers(values),
        _ => None,
    };
    parameters.map(Curve::Formula)
}

/// Reads `N` signed numbers with 16 bits before the point and 16 after it.
fn fixed_point_numbers<const N: usize>(data: &[u8]) -> Option<[f64; N]> {
    let (words, _) = data.as_chunks();
    Some(words.first_chunk()?.map(|word| f64::from(i32::from_be_bytes(word)) / 65536.0))
}
