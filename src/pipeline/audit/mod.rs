//! Finds what would make an atlas cheaper, and measures it.
//!
//! `proposal` looks for the sprites that a fix suits, with one module for each test, and makes each of them anew with
//! that fix. `bundle` puts proposals together to findings, and `trial` packs the atlas again for each of those.

mod bundle;
mod nine_slice;
mod photo;
mod proposal;
pub(crate) mod soft;
mod stray;
mod trial;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(super) use self::stray::warning as stray_pixels_warning;
use super::describe::ScaledAtlas;
use super::preview::PreviewPages;
use crate::model::{Cost, Description, Finding, Pixel, SpriteId};
use crate::source::OpenFiles;
use crate::sprite::{Recipe, Sprite};

/// What an audit has found in an atlas, at its largest scale.
pub(crate) struct Audit {
    /// A hash of all that the findings follow from.
    pub key: u64,
    /// Those that save most come first.
    pub findings: Vec<Finding>,
    /// A hash of the pixels of each sprite, with its name.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `audit` compares atlases"))]
    pub pixel_hashes: Vec<(u128, String)>,
}

/// The sprites of the atlases that were audited before, by the hashes of their pixels. Each has its atlas and its name.
pub(crate) type EarlierSprites = HashMap<u128, (String, String)>;

/// A finished atlas at one scale, with all that an audit needs to know of it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub atlas: &'a ScaledAtlas<'a>,
    pub description: &'a Description,
    pub previews: &'a PreviewPages,
    /// The sprites that should share a page.
    pub groups: &'a [Vec<SpriteId>],
    pub earlier: Option<&'a EarlierSprites>,
    /// What its pages and maps cost.
    pub cost: Cost,
    /// The size of its data files.
    pub data_bytes: u64,
}

impl Subject<'_> {
    /// Hashes all that the findings follow from, apart from the other atlases. A pivot is no
    /// part of that.
    pub fn key(self) -> u64 {
        let ScaledAtlas { sources, options, .. } = *self.atlas;
        let mut hasher = DefaultHasher::new();
        (self.previews.key, self.groups, &options.format).hash(&mut hasher);
        format!("{:?}", (options.max_size, options.single_page, options.pot, options.dedupe)).hash(&mut hasher);
        for source in sources {
            let recipe = Recipe::new(options, source.settings());
            (source.name(), source.path(), source.hash, recipe, source.settings().lossless).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Audits the atlas. `files` hold its sources.
    pub fn audit(self, files: OpenFiles) -> Audit {
        let proposals = proposal::all(self, files);
        let names = self.atlas.sources.iter().map(|source| source.name().to_owned());
        Audit {
            key: self.key(),
            findings: bundle::findings(self, &proposals),
            pixel_hashes: self.atlas.sprites.iter().map(pixel_hash).zip(names).collect(),
        }
    }
}

/// A hash that is the same for sprites whose trimmed pixels and maps are.
fn pixel_hash(Sprite { tile, .. }: &Sprite) -> u128 {
    let of_maps = tile.maps.iter().flatten().fold(0, |all: u64, map| all.rotate_left(7) ^ map.hash);
    u128::from(tile.hash) << 64 | u128::from(of_maps ^ u64::from(tile.size.w))
}

/// The trimmed pixels of a sprite, unless its file is copied and they were never kept.
fn pixels_of(sprite: &Sprite) -> Option<&[Pixel]> {
    Some(sprite.tile.image.pixels()).filter(|pixels| !pixels.is_empty())
}
