//! Measures what a fix saves, by packing the atlas again with it.
//!
//! The memory is that of a whole new layout, so it is exact. So is the download, where the atlas is encoded again. A
//! preview cannot wait for that with a large atlas, nor can anyone with a slow codec. The change in the download then
//! comes from pages that hold only the sprites which change.

use std::collections::HashMap;

use super::Subject;
use super::proposal::Proposal;
use crate::config::Options;
use crate::model::{Codec, Cost, Fix, ImageFormat, ProgressReporter, SpriteId};
use crate::pipeline::cache::EncodeCache;
use crate::pipeline::describe::ScaledAtlas;
use crate::pipeline::layout::LayoutInput;
use crate::pipeline::page_types::PageType;
use crate::pipeline::pages;
use crate::pipeline::pieces::{self, Placer};
use crate::source::Source;
use crate::sprite::{self, Sprite};
use crate::support::parallel;

/// The most pixels of an atlas that is encoded whole for each trial of a preview.
const SMALL_ATLAS: u64 = 1 << 20;

/// The trials of one atlas.
pub(super) struct Trials<'a> {
    pub subject: Subject<'a>,
    /// What the pages cost without a fix. A trial starts afresh, so this does too if the atlas keeps its layout.
    before: Cost,
    /// Whether all pages are encoded again.
    encodes_all: bool,
}

/// What a trial has measured.
pub(super) struct Outcome {
    pub before: Cost,
    pub after: Cost,
    /// The download of just the sprites that change, before the fix.
    pub own_download: u64,
    /// The lowest PSNR of the pages that those sprites are on afterwards, if they are lossy.
    pub psnr: Option<f64>,
}

/// Sprites to be packed, with their sources.
#[derive(Default)]
struct Content<'a> {
    sources: Vec<Source<'a>>,
    sprites: Vec<Sprite>,
    groups: Vec<Vec<SpriteId>>,
}

/// What some pages cost, and the lowest PSNR among them. Both the download and the PSNR are known only once encoded.
#[derive(Default)]
struct Measured {
    cost: Cost,
    psnr: Option<f64>,
}

impl<'a> Content<'a> {
    fn add(&mut self, source: &Source<'a>, sprite: &Sprite) {
        self.sources.push(source.clone());
        self.sprites.push(sprite.clone());
    }
}

impl<'a> Trials<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let options = subject.atlas.options;
        let is_slow = options.image_format[0].codec().is_some_and(Codec::is_mobile);
        let is_for_command = subject.earlier.is_some();
        let encodes_all = (is_for_command || subject.atlas.layout.area() <= SMALL_ATLAS) && !is_slow;
        let mut trials = Self { subject, before: subject.cost, encodes_all };
        if options.keep_layout
            && let Some(fresh) = trials.pack(&trials.whole_atlas(&[]), options, encodes_all)
        {
            trials.before.memory = fresh.cost.memory;
            trials.before.download = if encodes_all { fresh.cost.download } else { subject.cost.download };
        }
        trials
    }

    /// Applies proposals for one fix. Returns `None` if a build would fail with it.
    pub fn run(&self, proposals: &[&Proposal<'a>]) -> Option<Outcome> {
        let atlas = self.subject.atlas;
        let options = atlas.options;
        let fix = &proposals[0].fix;
        let whole = self.whole_atlas(proposals);
        if matches!(fix, Fix::Lossless | Fix::OwnPage) {
            atlas.exporters.check(atlas.name, &whole.sources, atlas.sequences, options, &mut Vec::new()).ok()?;
        }

        let mut old = Content::default();
        let mut new = Content::default();
        for proposal in proposals {
            old.add(&atlas.sources[proposal.id], &atlas.sprites[proposal.id]);
            if let Some(sprite) = &proposal.sprite {
                new.add(&proposal.source, sprite);
                // A sprite that is cut anew has lost its maps, and they must not count as saved.
                old.sprites.last_mut()?.tile.maps.clone_from(&sprite.tile.maps);
            }
        }
        let as_jpeg = Options { image_format: vec![ImageFormat::JPG], ..options.clone() };
        let is_moved = *fix == Fix::MoveToJpeg;
        let pack_new = || if is_moved { self.pack(&old, &as_jpeg, true) } else { self.pack(&new, options, true) };
        let pack_parts = || parallel::join(|| self.pack(&old, options, true), pack_new);
        let (whole, (old_part, new_part)) = parallel::join(|| self.pack(&whole, options, self.encodes_all), pack_parts);
        let own_download = old_part?.cost.download;
        let new_part = new_part?;
        let mut after = whole?.cost;
        if !self.encodes_all {
            after.download =
                self.before.download.saturating_sub(own_download) + if is_moved { 0 } else { new_part.cost.download };
        }
        if is_moved {
            after.add(new_part.cost);
        }
        let mut before = self.before;
        if let Fix::DrawFrom(_) = fix {
            before.download += self.subject.data_bytes * proposals.len() as u64 / atlas.sprites.len() as u64;
        }
        Some(Outcome { before, after, own_download, psnr: new_part.psnr })
    }

    /// All sprites of the atlas, with these proposals in place of their own.
    fn whole_atlas(&self, proposals: &[&Proposal<'a>]) -> Content<'a> {
        let atlas = self.subject.atlas;
        let by_id: HashMap<SpriteId, &Proposal> = proposals.iter().map(|&proposal| (proposal.id, proposal)).collect();
        let mut content = Content::default();
        let mut new_ids = Vec::with_capacity(atlas.sprites.len());
        for (id, own) in SpriteId::of_each(atlas.sprites) {
            let (source, sprite) = match by_id.get(&id) {
                Some(proposal) => (&proposal.source, proposal.sprite.as_ref()),
                None => (&atlas.sources[id], Some(own)),
            };
            new_ids.push(sprite.map(|_| SpriteId(content.sprites.len())));
            if let Some(sprite) = sprite {
                content.add(source, sprite);
            }
        }
        let renumbered = |group: &Vec<SpriteId>| group.iter().filter_map(|&id| new_ids[id]).collect();
        content.groups =
            self.subject.groups.iter().map(renumbered).filter(|group: &Vec<_>| !group.is_empty()).collect();
        content
    }

    /// Lays sprites out afresh, and measures the files that a game would load. They are encoded only if `encodes`.
    fn pack(
        &self,
        Content { sources, sprites, groups }: &Content,
        options: &Options,
        encodes: bool,
    ) -> Option<Measured> {
        let mut measured = Measured::default();
        if sprites.is_empty() {
            return Some(measured);
        }
        let whole_tiles = &sprite::whole_tiles(sprites, options.dedupe);
        let whole = LayoutInput { sources, groups, tiles: whole_tiles, options, scale: self.subject.atlas.scale };
        let mut placed = pieces::lay_out(&whole, sprites, Placer::Fresh(None), &mut Vec::new()).ok()?;
        if options.derived.pages_of_one_size {
            placed.layout.grow_pages_to_one_size();
        }
        let tiles = placed.pieces.as_ref().unwrap_or(whole_tiles);
        let layout = &placed.layout;
        let mut page_types = PageType::of_each(&layout.pages, &LayoutInput { tiles, ..whole });
        for (page_type, page) in page_types.iter_mut().zip(&layout.pages) {
            page_type.keep_only_main_files();
            measured.cost.memory += page_type.gpu_bytes(page.size);
        }
        if encodes {
            let page_types = &page_types;
            let atlas = ScaledAtlas {
                options,
                sources,
                sequences: &[],
                sprites,
                tiles,
                whole_tiles,
                layout,
                page_types,
                ..*self.subject.atlas
            };
            let progress = ProgressReporter { atlas: atlas.name, callback: None };
            let files = pages::encode(&atlas, EncodeCache::none(), progress).ok()?;
            measured.cost.download = files.iter().map(|file| file.download_bytes).sum();
            measured.psnr = files.iter().filter_map(|file| file.psnr).reduce(f64::min);
        }
        Some(measured)
    }
}
