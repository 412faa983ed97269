//! Decides which work of earlier runs still holds, and keeps that work.
//!
//! | Key | Spares | Kept in |
//! |---|---|---|
//! | The fingerprint | Everything | The manifest |
//! | A page | Drawing and encoding | The manifest |
//! | A sprite's pixels | Decoding, scaling and trimming | Memory, in a live build |
//! | A layout | The search | Memory, in a live build |
//! | A block of a GPU file | Compressing it | The user's cache folder, and memory in a live build |

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use crate::config::{Clip, Options};
use crate::encode::EncodedPage;
use crate::model::{File, PageCacheEntry};
use crate::output::{Entry, Manifest};
use crate::pipeline::{BuildOutput, CacheKey, CheckedSettings, MemoryCache, OldLayout};
use crate::source::Probe;
use crate::support::{files, limits, line_ends, locks};

/// The options for which the art or an existing atlas has a say unless the user has set them, even to their defaults.
const OPTIONS_THAT_ART_MAY_DECIDE: [&str; 7] =
    ["alpha", "color-profile", "filter", "mesh", "pixel-format", "source-scale", "trim"];

/// A hash of everything that decides an atlas's output. It covers no path outside the inputs, so a project can move.
///
/// `layouts` are the kept layouts that the manifest does not cover. There is no fingerprint if a source is faulty, an
/// exporter is a closure, or shared files are read from another folder than the manifest's.
pub(super) fn fingerprint(settings: &CheckedSettings, probe: &Probe, layouts: &VecDeque<OldLayout>) -> Option<u128> {
    if !probe.faults.is_empty() || (settings.layout_folder.is_some() && settings.exporters.has_shared_files()) {
        return None;
    }
    let options = Options {
        output: PathBuf::new(),
        preview: settings.options.preview.as_ref().map(|_| PathBuf::new()),
        // The text of a script counts instead, below.
        script: Vec::new(),
        allow: Vec::new(),
        stated: BTreeMap::new(),
        // The files that they bring count instead.
        overlay: Vec::new(),
        budget: None,
        ..settings.options.clone()
    };
    let mut key = CacheKey::of_program(options.effort);
    key.add_text(&format!("{options:?} {}", settings.is_one_off));
    key.add_numbers(OPTIONS_THAT_ART_MAY_DECIDE.map(|option| settings.options.is_set(option).into()));
    for clip in &settings.clips.list {
        key.add_text(&format!("{:?}", Clip { place: None, ..clip.clone() }));
    }
    for sequence in probe.listed_animations.iter().filter(|sequence| sequence.is_from_data_file()) {
        key.add_text(&format!("{:?}", sequence.animation));
    }
    for hash in settings.rules.hashes() {
        key.add_hash(hash);
    }
    for custom in &settings.exporters.customs {
        key.add_text(custom.cache_key.as_ref()?);
    }
    if let Some(folder) = &settings.exporters.folder_in_project {
        key.add_text(folder);
    }
    for layout in layouts {
        // With `--repack` the same file gives no places.
        key.add_numbers([layout.file.places.len() as u32]);
        key.add_text(&line_ends::to_lf(&String::from_utf8_lossy(&layout.bytes)));
    }
    for source in probe.sources.iter().chain(probe.maps.iter().flat_map(|maps| &maps.sources)) {
        key.add_text(source.path());
        key.add_hash(source.hash);
    }
    Some(key.finish())
}

/// The pages that the last run wrote to an output folder, by their keys.
pub(super) struct WrittenPages<'a> {
    folder: &'a Path,
    by_key: HashMap<u128, WrittenPage>,
}

struct WrittenPage {
    file: Entry,
    cache_entry: PageCacheEntry,
    psnr: Option<f64>,
}

impl<'a> WrittenPages<'a> {
    pub fn new(folder: &'a Path, manifest: Option<&Manifest>) -> Self {
        let mut by_key = HashMap::new();
        if let Some(manifest) = manifest {
            // The pages are the first of the files.
            for ((&cache_entry, file), report) in
                manifest.page_keys.iter().zip(&manifest.files).zip(&manifest.summary.pages)
            {
                by_key.insert(cache_entry.key, WrittenPage { file: file.clone(), cache_entry, psnr: report.psnr });
            }
        }
        Self { folder, by_key }
    }

    /// The pages that the manifest of `atlas` lists now.
    pub fn in_folder(folder: &'a Path, atlas: &str) -> Self {
        Self::new(folder, Manifest::read(folder, atlas).as_ref())
    }

    /// Reads the page with this key, if its file is still as it was written.
    pub fn read(&self, key: u128) -> Option<EncodedPage> {
        let page = self.by_key.get(&key)?;
        let path = Some(self.folder.join(&page.file.path)).filter(|path| path.is_file())?;
        let file = File::new(page.file.path.clone(), files::read_bytes(&path, limits::OUTPUT_FILE_BYTES).ok()?);
        if Entry::of(&file) != page.file {
            return None;
        }
        Some(EncodedPage { chunks: file.chunks, lost_colours: page.cache_entry.lost_colours, psnr: page.psnr })
    }
}

/// Keeps in `memory` what the next run can use of this one's `output`, and drops older work.
pub(super) fn remember(memory: &mut MemoryCache, output: &BuildOutput) {
    memory.previews = output.scales.iter().filter_map(|scale| scale.preview_pages.clone()).collect();
    memory.audit.clone_from(&output.largest_scale().audit);
    // A block has up to 16 bytes. Keep about twice the blocks that the pages use, so that undoing a save is still quick.
    memory.blocks.limit_to(output.pages().map(|page| page.report.gpu_bytes / 8).sum());
}

/// What a live build keeps in memory for each atlas, by the atlas's key.
#[derive(Default)]
pub(crate) struct MemoryCaches(Mutex<HashMap<PathBuf, MemoryCache>>);

impl MemoryCaches {
    /// Lends one atlas's cache to `work`, without holding up the other atlases.
    pub(super) fn with<R>(&self, key: &Path, work: impl FnOnce(&mut MemoryCache) -> R) -> R {
        let mut cache = self.all().remove(key).unwrap_or_default();
        let result = work(&mut cache);
        self.all().insert(key.to_owned(), cache);
        result
    }

    /// Drops the caches of the atlases that no longer exist.
    pub(super) fn keep_only(&self, keys: &HashSet<PathBuf>) {
        self.all().retain(|key, _| keys.contains(key));
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PathBuf, MemoryCache>> {
        locks::lock(&self.0)
    }
}
