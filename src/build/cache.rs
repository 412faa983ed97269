//! Work that need not be done again. Each stage has a key of its own, so a change repeats only the stages that it
//! reaches. Keys are hashes of content: times and sizes of files play no part.
//!
//! | Key | Spares | Kept in |
//! |---|---|---|
//! | The fingerprint | Everything | The manifest |
//! | A sprite's pixels | Decoding, scaling and trimming | A live build |
//! | A layout | The search | A live build |
//! | A block of a GPU file | Compressing it | A live build |
//! | A page | Drawing and encoding | The manifest |

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::keep::OldPlaces;
use super::plan::Plan;
use super::preview::ShownPages;
use super::view::View;
use crate::compose::Compositor;
use crate::config::{Clip, Options};
use crate::encode::{BlockCache, EncodedPage, Encoding};
use crate::model::{Effort, File, TileId};
use crate::output::{Drawing, Entry, Manifest};
use crate::pack::{Item, PageLayout, Request};
use crate::source::Probe;
use crate::sprite::SpriteCache;
use crate::support::{PROGRAM_ID, files, limits};

/// Takes its parts in a form that is the same on every machine.
struct Key(Xxh3Default);

impl Key {
    /// Another build of the program may write other bytes.
    fn of_program(effort: Effort) -> Self {
        // Only `best` compresses differently with libdeflate.
        let compressor = cfg!(feature = "libdeflate") && effort == Effort::Best;
        let mut key = Self(Xxh3Default::new());
        key.text(&format!("{PROGRAM_ID} {compressor}"));
        key
    }

    fn text(&mut self, text: &str) {
        self.numbers([text.len() as u32]);
        self.0.update(text.as_bytes());
    }

    fn numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        self.0.update(numbers.map(u32::to_le_bytes).as_flattened());
    }
}

/// A hash of all that decides the output, and of no path outside the inputs. There is none if a source is faulty,
/// an exporter is a closure, or shared files are read from another folder than the manifest's.
pub(super) fn fingerprint(plan: &Plan, probe: &Probe, places: &[OldPlaces]) -> Option<u128> {
    if !probe.faults.is_empty() || (plan.layout_folder.is_some() && plan.exporters.share_files()) {
        return None;
    }
    let mut key = Key::of_program(plan.options.effort);
    let (output, preview) = (PathBuf::new(), plan.options.preview.as_ref().map(|_| PathBuf::new()));
    key.text(&format!("{:?}", Options { output, preview, script: Vec::new(), ..plan.options.clone() }));
    key.numbers([plan.is_one_off.into()]);
    for clip in &plan.clips.list {
        key.text(&format!("{:?}", Clip { place: None, ..clip.clone() }));
    }
    for sequence in probe.listed.iter().filter(|sequence| sequence.is_from_data_file()) {
        key.text(&format!("{:?}", sequence.animation));
    }
    for warning in &probe.warnings {
        key.text(warning);
    }
    for rule in &plan.rules.list {
        key.text(&format!("{:?} {:?}", rule.globs, rule.settings));
    }
    for custom in &plan.exporters.customs {
        key.text(custom.cache_key.as_ref()?);
    }
    if let Some(folder) = &plan.exporters.folder_in_project {
        key.text(folder);
    }
    for old in places {
        key.text(&old.text);
    }
    for source in probe.sources.iter().chain(probe.maps.iter().flat_map(|maps| &maps.sources)) {
        key.text(source.path());
        key.0.update(&source.hash.to_le_bytes());
    }
    Some(key.0.digest128())
}

/// Whether the last run had this fingerprint, and all its files are as it left them.
pub(super) fn is_fresh(last: &Manifest, fingerprint: Option<u128>, folder: &Path) -> bool {
    fingerprint.is_some_and(|fingerprint| last.has_fingerprint(fingerprint))
        && last.entries().par_iter().all(|file| file.is_intact(folder))
}

pub(super) fn layout_key(items: &[Item], groups: &[Vec<TileId>], request: Request) -> u128 {
    let mut key = Key(Xxh3Default::new());
    key.text(&format!("{request:?}"));
    for item in items {
        key.numbers([item.size.w, item.size.h, item.may_rotate.into()]);
    }
    groups.hash(&mut key.0);
    key.0.digest128()
}

pub(super) fn page_key(page: &PageLayout, compositor: Compositor, encoding: Encoding) -> u128 {
    let mut key = Key::of_program(encoding.effort);
    key.text(&format!("{encoding:?} {:?}", compositor.layer));
    key.numbers([page.size.w, page.size.h, compositor.halo, compositor.mip_texel, compositor.clockwise.into()]);
    for placement in &page.placements {
        let tile = &compositor.tiles[placement.tile];
        key.numbers([
            placement.x,
            placement.y,
            placement.rotated.into(),
            tile.ring,
            tile.image.size.w,
            tile.image.size.h,
        ]);
        key.numbers(tile.extrusion);
        key.0.update(&tile.dither_phase);
        key.0.update(&compositor.hash_of(tile).unwrap_or(0).to_le_bytes());
    }
    key.0.digest128()
}

/// What earlier runs have left for this one.
#[derive(Default)]
pub(super) struct Earlier<'a> {
    pub live: Option<&'a mut LiveCache>,
    pub pages: WrittenPages<'a>,
    /// With `keep-layout`, one for each scale.
    pub places: Vec<OldPlaces>,
    /// The pages that the editor shows, if it is there.
    pub shown: Option<Vec<ShownPages>>,
}

/// The pages in the output folder, by their keys.
#[derive(Default)]
pub(super) struct WrittenPages<'a>(HashMap<u128, WrittenPage<'a>>);

struct WrittenPage<'a> {
    folder: &'a Path,
    entry: &'a Entry,
    drawing: Drawing,
    psnr: Option<f64>,
}

impl<'a> WrittenPages<'a> {
    pub fn new(folder: &'a Path, manifest: Option<&'a Manifest>) -> Self {
        let Some(manifest) = manifest else { return Self::default() };
        // The pages are the first of the files.
        let pages = manifest.drawings.iter().zip(&manifest.files).zip(&manifest.summary.pages);
        Self(
            pages
                .map(|((&drawing, entry), page)| (drawing.key, WrittenPage { folder, entry, drawing, psnr: page.psnr }))
                .collect(),
        )
    }

    /// The page with this key, if its file is as it was written.
    pub fn get(&self, key: u128) -> Option<EncodedPage> {
        let WrittenPage { folder, entry, drawing, psnr } = self.0.get(&key)?;
        let path = Some(folder.join(&entry.path)).filter(|path| path.is_file())?;
        let file = File::new(entry.path.clone(), files::read_bytes(&path, limits::IMAGE_FILE_BYTES).ok()?);
        (Entry::of(&file) == **entry).then_some(EncodedPage {
            parts: file.parts,
            lost_colours: drawing.lost_colours,
            psnr: *psnr,
        })
    }
}

/// What a live build keeps of one atlas: the work of its last run, and no more.
#[derive(Default)]
pub(super) struct LiveCache {
    pub sprites: SpriteCache,
    pub layouts: LayoutCache,
    pub blocks: BlockCache,
    /// Of the last run that got so far, if the editor is there.
    pub view: Option<Arc<View>>,
}

/// Layouts by their keys. Those that a run does not ask for are gone after the next.
#[derive(Default)]
pub(crate) struct LayoutCache {
    last_run: HashMap<u128, Vec<PageLayout>>,
    this_run: HashMap<u128, Vec<PageLayout>>,
}

impl LayoutCache {
    pub(super) fn start_run(&mut self) {
        self.last_run = std::mem::take(&mut self.this_run);
    }

    pub(super) fn take(&mut self, key: u128) -> Option<Vec<PageLayout>> {
        self.last_run.remove(&key)
    }

    pub(super) fn keep(&mut self, key: u128, pages: &[PageLayout]) {
        self.this_run.insert(key, pages.to_vec());
    }
}

/// The caches of all atlases, by output folder and name.
#[derive(Default)]
pub(crate) struct LiveCaches(Mutex<HashMap<PathBuf, LiveCache>>);

impl LiveCaches {
    pub(super) fn with<R>(&self, atlas: PathBuf, work: impl FnOnce(&mut LiveCache) -> R) -> R {
        let mut cache = self.all().remove(&atlas).unwrap_or_default();
        let result = work(&mut cache);
        self.all().insert(atlas, cache);
        result
    }

    pub(super) fn keep_only(&self, atlases: impl Iterator<Item = PathBuf>) {
        let atlases: HashSet<PathBuf> = atlases.collect();
        self.all().retain(|atlas, _| atlases.contains(atlas));
    }

    #[cfg(feature = "cli")]
    pub(super) fn views(&self) -> Vec<Arc<View>> {
        self.all().values().filter_map(|cache| cache.view.clone()).collect()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PathBuf, LiveCache>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
