//! Tells whether the colours of a file are sRGB, and converts them if they are not.
//!
//! Only profiles that consist of primaries and curves are converted, which those of paint programs and screens do.

mod icc;
mod png;
mod space;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

pub(super) use self::png::profile_of_png;
pub(super) use self::space::ColorSpace;
use self::space::{Chromaticities, Curve};

/// What a file says about its colours, if they are not sRGB.
#[derive(Clone)]
pub(crate) enum Profile {
    /// A colour space that can be converted to sRGB.
    Convertible(Arc<ColorSpace>),
    /// The space of a PNG that states only a gamma. Browsers apply that, but old programs wrote it unasked, and many
    /// paint programs ignore it. So it does not show that the artist saw other colours than the stored ones.
    BareGamma(Arc<ColorSpace>),
    /// A profile for print, for HDR or made of lookup tables.
    Unsupported,
}

impl Profile {
    /// Whether the stored values are known to look other than their artist saw them, if they are taken as sRGB.
    pub fn deserves_warning(&self) -> bool {
        !matches!(self, Self::BareGamma(_))
    }

    /// Reads an ICC profile. Returns `None` if it describes sRGB, or if it is malformed, since browsers then ignore it.
    pub(super) fn from_icc(profile: &[u8]) -> Option<Self> {
        remembered(profile, || icc::parse(profile))
    }

    /// The profile of a file that has the primaries of sRGB, and whose values are raised to the power `gamma`.
    pub(super) fn from_gamma(gamma: f64) -> Option<Self> {
        Self::from_chromaticities_and_gamma(Chromaticities::SRGB, gamma)
    }

    fn from_chromaticities_and_gamma(chromaticities: Chromaticities, gamma: f64) -> Option<Self> {
        let to_xyz = chromaticities.to_xyz()?;
        // Many programs write a gamma of 2.2 where they mean sRGB.
        let means_srgb = (gamma - 2.2).abs() < 0.03 && space::has_srgb_primaries(to_xyz);
        if means_srgb || gamma <= 0.0 {
            return None;
        }
        let numbers = [to_xyz.as_flattened(), &[gamma]].concat();
        remembered(bytemuck::cast_slice(&numbers), || {
            Self::from_space(ColorSpace::new(to_xyz, [&Curve::power(gamma); 3]))
        })
    }

    fn from_space(space: ColorSpace) -> Option<Self> {
        if space.is_srgb() { None } else { Some(Self::Convertible(Arc::new(space))) }
    }
}

/// Returns what `parse` makes of the bytes of a profile, and calls it only if this thread has not seen them lately.
/// The files of one project mostly embed the same profile.
fn remembered(bytes: &[u8], parse: impl FnOnce() -> Option<Profile>) -> Option<Profile> {
    const MAX_REMEMBERED: usize = 64;
    thread_local! {
        static PROFILES_BY_HASH: RefCell<HashMap<u64, Option<Profile>>> = RefCell::default();
    }
    PROFILES_BY_HASH.with_borrow_mut(|profiles| {
        if profiles.len() > MAX_REMEMBERED {
            profiles.clear();
        }
        profiles.entry(xxh3_64(bytes)).or_insert_with(parse).clone()
    })
}
