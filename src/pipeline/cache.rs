//! The work of earlier runs that a stage can reuse, and the keys under which it is found.
//!
//! Each stage has a key of its own, so a change repeats only the stages that it reaches. Keys are hashes of content:
//! the times and sizes of files play no part.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Audit, OldLayout, PreviewPages};
use crate::compose::Compositor;
use crate::encode::{BlockCache, BlockCaches, EncodedPage, Encoding};
use crate::model::{Effort, TileId};
use crate::pack::{Item, PackOptions, PageLayout};
use crate::sprite::{SharedSprites, SpriteCache};
use crate::support::PROGRAM_ID;
use crate::support::disk_cache::DiskCache;

/// Returns the file of the page that has this key, if an earlier run has written one and it is still intact.
pub(crate) type FindPage<'a> = &'a (dyn Fn(u128) -> Option<EncodedPage> + Sync);

/// What earlier runs have left for this one.
pub(crate) struct PreviousRun<'a> {
    /// There is one only if the process has built the atlas before, as under `--watch`.
    pub memory: Option<&'a mut MemoryCache>,
    /// There is one only if the run builds the atlas for several targets.
    pub shared: Option<&'a mut SharedWork>,
    pub find_page: FindPage<'a>,
    /// The blocks of GPU files that any run has encoded, unless this one does without them.
    pub blocks_on_disk: Option<&'a DiskCache>,
    /// With `keep-layout` or a format that ties sprites to their pages, one for each scale, in order.
    pub layouts: VecDeque<OldLayout>,
}

/// The work that the targets of one atlas do for each other.
#[derive(Default)]
pub(crate) struct SharedWork {
    pub sprites: SharedSprites,
    layouts: LayoutCache,
}

impl PreviousRun<'_> {
    /// Where fresh layouts are looked up and kept. A live build has those of its last run, which help it more.
    pub(super) fn layout_cache(&mut self) -> Option<&mut LayoutCache> {
        let of_live_build = self.memory.as_mut().map(|memory| &mut memory.layouts);
        of_live_build.or(self.shared.as_mut().map(|shared| &mut shared.layouts))
    }

    pub(super) fn encode_cache(&self) -> EncodeCache<'_> {
        let memory = self.memory.as_ref().map(|memory| &memory.blocks);
        EncodeCache { find_page: self.find_page, blocks: BlockCaches { memory, disk: self.blocks_on_disk } }
    }
}

/// What earlier runs have encoded: whole pages, and single blocks of GPU files.
#[derive(Clone, Copy)]
pub(super) struct EncodeCache<'a> {
    pub find_page: FindPage<'a>,
    pub blocks: BlockCaches<'a>,
}

impl EncodeCache<'_> {
    /// The cache of a run that neither finds nor keeps anything.
    pub fn none() -> Self {
        Self { find_page: &|_| None, blocks: BlockCaches::default() }
    }
}

/// The results of the stages that a process keeps from one run of an atlas to the next.
#[derive(Default)]
pub(crate) struct MemoryCache {
    pub sprites: SpriteCache,
    pub layouts: LayoutCache,
    pub blocks: BlockCache,
    pub previews: Vec<PreviewPages>,
    pub audit: Option<Arc<Audit>>,
}

/// Layouts by their keys. One that a run does not ask for is dropped when the next run starts.
#[derive(Default)]
pub(crate) struct LayoutCache {
    last_run: HashMap<u128, Vec<PageLayout>>,
    this_run: HashMap<u128, Vec<PageLayout>>,
}

impl LayoutCache {
    pub fn start_run(&mut self) {
        self.last_run = std::mem::take(&mut self.this_run);
    }

    pub(super) fn take(&mut self, key: u128) -> Option<Vec<PageLayout>> {
        self.last_run.remove(&key).or_else(|| self.this_run.remove(&key))
    }

    pub(super) fn keep(&mut self, key: u128, pages: &[PageLayout]) {
        self.this_run.insert(key, pages.to_vec());
    }
}

/// Builds a key from texts and numbers, in a way that gives the same key on every machine.
pub(crate) struct CacheKey(Xxh3Default);

impl CacheKey {
    /// Starts a key that is valid only for this build of atlasmith, since another may write other bytes.
    pub fn of_program(effort: Effort) -> Self {
        // Only `best` compresses differently with libdeflate.
        let uses_libdeflate = cfg!(feature = "libdeflate") && effort == Effort::Best;
        let mut key = Self(Xxh3Default::new());
        key.add_text(&format!("{PROGRAM_ID} {uses_libdeflate}"));
        key
    }

    pub fn add_text(&mut self, text: &str) {
        self.add_numbers([text.len() as u32]);
        self.0.update(text.as_bytes());
    }

    pub fn add_numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        self.0.update(numbers.map(u32::to_le_bytes).as_flattened());
    }

    pub fn add_hash(&mut self, hash: u128) {
        self.0.update(&hash.to_le_bytes());
    }

    pub fn finish(self) -> u128 {
        self.0.digest128()
    }
}

/// A hash of everything that the search for a layout depends on.
pub(super) fn layout_key(items: &[Item], groups: &[Vec<TileId>], pack_options: PackOptions) -> u128 {
    let mut key = CacheKey(Xxh3Default::new());
    key.add_text(&format!("{pack_options:?}"));
    for item in items {
        key.add_numbers([item.size.w, item.size.h, item.may_rotate.into(), item.border]);
        item.page_kind.hash(&mut key.0);
    }
    groups.hash(&mut key.0);
    key.finish()
}

/// A hash of everything that the bytes of a page's file depend on.
pub(super) fn page_key(page: &PageLayout, compositor: Compositor, encoding: Encoding) -> u128 {
    let mut key = CacheKey::of_program(encoding.effort);
    key.add_text(&format!("{encoding:?} {:?}", compositor.layer));
    key.add_numbers([page.size.w, page.size.h, compositor.halo, compositor.mip_texel]);
    for placement in &page.placements {
        let tile = &compositor.tiles[placement.tile];
        let is_clockwise = placement.rotated && compositor.clockwise;
        key.add_numbers([placement.x, placement.y, placement.rotated.into(), is_clockwise.into()]);
        key.add_numbers([tile.wrap as u32, tile.ring, tile.image.size.w, tile.image.size.h]);
        key.add_numbers(tile.extrusion);
        key.0.update(&tile.dither_phase);
        key.add_hash(compositor.hash_of(tile).unwrap_or(0).into());
    }
    key.finish()
}
