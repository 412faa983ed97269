//! One of the two builds, as sprites and animations that no longer depend on a layout, a format or a type of page.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::likeness::Precision;
use crate::export::viewer::{EXACT, version_word};
use crate::import::Region;
use crate::model::{Cost, Format, Image, Rect, Result};
use crate::pipeline::cost;
use crate::review::document::Frame;
use crate::review::picture::{Picture, decode_versions};
use crate::run::reviewed::ReviewedAtlas;
use crate::run::{Batch, RunOptions};

#[derive(Default)]
pub(super) struct Side {
    pub sprites: Vec<SideSprite>,
    pub animations: Vec<SideAnimation>,
    /// What its atlases cost, each at its largest scale.
    pub cost: Cost,
    /// What the data files of all its atlases can state.
    pub holds: Holds,
    /// Whether the names of its atlases are known. The files of other packers do not say which pages form one.
    pub has_atlas_names: bool,
}

pub(super) struct SideSprite {
    pub atlas: Arc<str>,
    /// Its name and its settings are those of the frame's image.
    pub frame: Arc<Frame>,
    /// The hash of the frame's picture.
    pub hash: u128,
    /// Its picture in each kind of map.
    pub maps: BTreeMap<String, Picture>,
    pub precision: Precision,
    /// Its part of the cost of its page.
    pub cost: Cost,
}

pub(super) struct SideAnimation {
    pub atlas: Arc<str>,
    pub name: String,
    pub frames: Vec<String>,
    /// How many milliseconds each frame lasts.
    pub durations: Vec<f64>,
    pub loops: bool,
}

/// What a format can state of its sprites. Only what both sides can state is compared.
#[derive(Clone, Copy, Default)]
pub(super) struct Holds {
    pub pivots: bool,
    pub borders: bool,
    pub data: bool,
    pub animations: bool,
    /// What only our own JSON or a build states: hit areas, content areas, all maps, and that there is no pivot.
    pub shapes: bool,
}

impl Holds {
    pub const ALL: Self = Self { pivots: true, borders: true, data: true, animations: true, shapes: true };

    pub fn of_format(format: Format) -> Self {
        let pivots = Self { pivots: true, ..Self::default() };
        match format {
            Format::Json => Self::ALL,
            Format::JsonHash => Self { shapes: false, ..Self::ALL },
            Format::Mlem => Self { borders: true, data: true, ..pivots },
            Format::Libgdx => Self { borders: true, ..Self::default() },
            _ => pivots,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            pivots: self.pivots && other.pivots,
            borders: self.borders && other.borders,
            data: self.data && other.data,
            animations: self.animations && other.animations,
            shapes: self.shapes && other.shapes,
        }
    }
}

/// A decoded page, from which sprites are cut.
pub(super) struct SidePage<'a> {
    pub atlas: Arc<str>,
    pub image: &'a Image,
    pub maps: Vec<(&'a str, &'a Image)>,
    pub premultiplied: bool,
    pub precision: Precision,
    pub cost: Cost,
}

impl SideSprite {
    pub fn name(&self) -> &str {
        &self.frame.image.name
    }
}

impl SidePage<'_> {
    /// Cuts the regions out. Each pays for the memory by its area, and for the download by its detail.
    pub fn sprites(&self, regions: Vec<Region>) -> Vec<SideSprite> {
        let mut users: HashMap<Rect, u64> = HashMap::new();
        for rect in regions.iter().flat_map(Region::rects) {
            *users.entry(rect).or_default() += 1;
        }
        let cut = |region: Region| {
            let picture = Picture::of_region(&region, self.image, self.premultiplied);
            let map_of = |&(kind, page): &(&str, &Image)| {
                (kind.to_owned(), picture.mask(&Picture::of_region(&region, page, false)))
            };
            let area: u64 = region.rects().map(|rect| rect.size().area() / users[&rect]).sum();
            let sharers = region.rects().map(|rect| users[&rect]).min().unwrap_or(1);
            let memory = self.cost.memory * area / self.image.size.area();
            SideSprite {
                atlas: Arc::clone(&self.atlas),
                hash: picture.hash(),
                maps: self.maps.iter().map(map_of).collect(),
                precision: self.precision,
                cost: Cost { memory, download: detail_of(&picture) / sharers },
                frame: Arc::new(Frame { picture, image: region.image }),
            }
        };
        let mut sprites: Vec<SideSprite> = regions.into_par_iter().map(cut).collect();
        let all_detail: u64 = sprites.iter().map(|sprite| sprite.cost.download).sum();
        for sprite in &mut sprites {
            sprite.cost.download = self.cost.download * sprite.cost.download / all_detail.max(1);
        }
        sprites
    }
}

/// How many pixels differ from the one before, which is about what a picture adds to a compressed file.
fn detail_of(picture: &Picture) -> u64 {
    let pixels = &picture.pixels.pixels;
    pixels.iter().zip(pixels.iter().skip(1)).map(|(one, next)| u64::from(one != next)).sum()
}

impl Side {
    /// Builds the batch's reviewed target. Its sprites are exact even where its pages are lossy.
    pub fn of_batch(batch: &Batch, run: &RunOptions) -> Result<Self> {
        let mut side = Self { holds: Holds::ALL, has_atlas_names: true, ..Self::default() };
        for atlas in batch.review(false, run, |atlas| Self::of_atlas(&atlas))? {
            side.sprites.extend(atlas.sprites);
            side.animations.extend(atlas.animations);
            side.cost.add(atlas.cost);
        }
        Ok(side)
    }

    fn of_atlas(atlas: &ReviewedAtlas) -> Result<Self> {
        let scale = atlas.output.largest_scale();
        let description = &scale.description;
        let name: Arc<str> = atlas.name.into();
        let mut side = Self { cost: atlas.output.summary().cost.total, ..Self::default() };
        let costs = cost::of_each_page(description, &scale.pages);
        for ((page, preview), cost) in description.pages.iter().zip(atlas.previews()).zip(costs) {
            let versions = decode_versions(preview, |version| version.ends_with(EXACT))?;
            let maps = page.atlas.maps.keys().map(|kind| (kind.as_str(), &versions[&*version_word(Some(kind), EXACT)]));
            let side_page = SidePage {
                atlas: Arc::clone(&name),
                image: &versions[EXACT],
                maps: maps.collect(),
                premultiplied: false,
                precision: if page.atlas.premultiplied { Precision::Rounded } else { Precision::Exact },
                cost,
            };
            side.sprites.extend(side_page.sprites(page.images.iter().cloned().map(Region::of_image).collect()));
        }
        side.animations.extend(description.animations.iter().map(|animation| SideAnimation {
            atlas: Arc::clone(&name),
            name: animation.name.clone(),
            frames: animation.frames.clone(),
            durations: animation.all_durations().collect(),
            loops: animation.loops(),
        }));
        Ok(side)
    }
}
