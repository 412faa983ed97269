//! The hidden file that records what an atlas wrote.
//!
//! Each cache key is stored mixed with a hash of what it stands for: a page's key with the hash of its file, and the
//! fingerprint with that of all other lines. A merge that mixes two sides, or loses a line, therefore leaves a key that
//! matches nothing.

use std::collections::HashSet;
use std::path::{Component, Path};

use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::entry::{Digest, Entry};
use crate::model::{Diagnostic, File, Notes, PageCacheEntry, PageReport, SharedFile, Summary};
use crate::support::{PROGRAM_ID, files, line_ends, merge, names};

const VERSION: u64 = 1;
const MOST_BYTES: u64 = 1 << 29;
/// The stored fingerprint has this many bits of the hash. The other 32 tell which build of atlasmith stored it.
const FINGERPRINT_BITS: u32 = 96;
const FINGERPRINT_MASK: u128 = (1 << FINGERPRINT_BITS) - 1;

/// What one run wrote for one atlas, and what it wrote that from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Manifest {
    pub owner: Option<OwnerMark>,
    /// A hash of everything that the outputs follow from. There is none where an exporter defies caching.
    pub fingerprint: Option<u128>,
    /// The cache entry of each page of the summary.
    pub page_keys: Vec<PageCacheEntry>,
    /// The pages, and then the data files. While a run is replacing files, a path is here with both its old and its new content.
    pub files: Vec<Entry>,
    /// The files that hold work of the user's too. These entries serve the cache, and as a rule give no right to delete.
    pub shared: Vec<SharedEntry>,
    pub summary: Summary,
    /// Whether it was merged or edited. It then still says what was written, but not that this is all or is current.
    pub is_damaged: bool,
    /// Whether it has git's conflict markers. It then lists the files of both sides.
    pub has_conflict: bool,
    /// Whether another build of atlasmith wrote it, so that its cache keys mean nothing to this one.
    pub is_from_other_build: bool,
}

/// A shared file as a manifest records it.
#[derive(Clone, Debug)]
pub(crate) struct SharedEntry {
    pub entry: Entry,
    pub notes: Notes,
}

impl SharedEntry {
    /// The entry for a file. It is the same whichever line ends git has given that.
    pub(super) fn of(SharedFile { file, notes }: &SharedFile) -> Self {
        let bytes = file.chunks.concat();
        let unix =
            String::from_utf8(bytes).map_or_else(|binary| binary.into_bytes(), |text| line_ends::to_lf(&text).into());
        Self { entry: Entry::of(&File::new(file.path.clone(), unix)), notes: notes.clone() }
    }

    /// Whether the file held no work of the user's when it was recorded.
    pub(super) fn is_only_ours(&self) -> bool {
        self.notes.contains_key(SharedFile::ONLY_OURS)
    }

    fn from_json(shared: &Value) -> Option<Self> {
        let notes = shared["notes"].as_object()?.iter().filter_map(|(key, note)| Some((key.clone(), text(note)?)));
        Some(Self { entry: entry_from_json(shared)?, notes: notes.collect() })
    }

    fn to_json(&self) -> Value {
        let mut shared = entry_to_json(&self.entry);
        shared["notes"] = json!(self.notes);
        shared
    }
}

/// Reads the cache entry of the page whose file is `page`.
fn page_key_from_json(stored: &Value, page: &Entry) -> Option<PageCacheEntry> {
    let key = from_hex(&stored["key"])? ^ page.digest.hash;
    Some(PageCacheEntry { key, lost_colours: stored["lostColours"].as_bool()? })
}

fn page_key_to_json(entry: &PageCacheEntry, page: &Entry) -> Value {
    json!({ "key": to_hex(entry.key ^ page.digest.hash), "lostColours": entry.lost_colours })
}

/// The config file, or the `--per-folder` command, that may remove an atlas when it no longer has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OwnerMark {
    /// A hash of the path to the config, or a text with the command's `name`.
    pub id: String,
    pub whereabouts: Whereabouts,
    pub table: String,
}

/// Where an owner is to be found. Paths are relative to the output folder, so they stay the same when the whole project moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Whereabouts {
    Config(String),
    Inputs(Vec<String>),
    /// The oldest manifests have only the id.
    Unknown,
}

impl OwnerMark {
    fn from_json(owner: &Value) -> Option<Self> {
        let whereabouts = match (text(&owner["config"]), texts(&owner["inputs"])) {
            (Some(config), _) => Whereabouts::Config(config),
            (None, Some(inputs)) => Whereabouts::Inputs(inputs),
            (None, None) => Whereabouts::Unknown,
        };
        Some(Self { id: text(&owner["family"])?, whereabouts, table: text(&owner["table"])? })
    }

    fn to_json(&self) -> Value {
        let mut owner = json!({ "family": self.id, "table": self.table });
        match &self.whereabouts {
            Whereabouts::Config(config) => owner["config"] = json!(config),
            Whereabouts::Inputs(inputs) => owner["inputs"] = json!(inputs),
            Whereabouts::Unknown => {}
        }
        owner
    }
}

impl Manifest {
    pub fn file_name(atlas: &str) -> String {
        names::manifest_of_atlas(atlas)
    }

    /// Every file that the run left in the folder, shared or not.
    pub fn entries(&self) -> Vec<&Entry> {
        self.files.iter().chain(self.shared.iter().map(|shared| &shared.entry)).collect()
    }

    /// Whether the run that wrote it had this fingerprint.
    pub fn has_fingerprint(&self, fingerprint: u128) -> bool {
        self.fingerprint == Some(fingerprint & FINGERPRINT_MASK)
    }

    /// The files that are wholly atlasmith's. Earlier releases listed kept layouts among them too.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(|entry| !entry.is_layout())
    }

    /// Whether the two differ at most in what serves the cache.
    pub(super) fn has_same_files_and_owner(&self, other: &Self) -> bool {
        let entries: HashSet<&Entry> = self.entries().into_iter().collect();
        self.owner == other.owner && entries == other.entries().into_iter().collect()
    }

    /// Reads the manifest of `atlas`. There is none if the file is missing, is of an unknown version, or is no JSON on either side of a conflict.
    pub fn read(folder: &Path, atlas: &str) -> Option<Self> {
        Self::read_file(&folder.join(Self::file_name(atlas)))
    }

    pub(super) fn read_file(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let text = files::read_text(path, MOST_BYTES).ok()?;
        let Some(sides) = merge::sides(&text) else { return Self::parse(&text) };
        let mut sides = sides.iter().filter_map(|side| Self::parse(side));
        let mut merged = Self { is_damaged: true, has_conflict: true, ..sides.next()? };
        for other in sides {
            merged.files.extend(other.files);
            merged.shared.extend(other.shared);
            merged.summary.pages.extend(other.summary.pages);
        }
        Some(merged)
    }

    fn parse(json: &str) -> Option<Self> {
        let root: Value = serde_json::from_str(json).ok().filter(|root: &Value| root["version"] == VERSION)?;
        let list = |key: &str| root[key].as_array().into_iter().flatten();
        let files: Vec<Entry> = list("files").filter_map(entry_from_json).collect();
        let summary = summary_from_json(&root);
        let page_keys = list("drawings").zip(&files).map_while(|(entry, page)| page_key_from_json(entry, page));
        let page_keys: Vec<PageCacheEntry> = page_keys.collect();
        // The oldest manifests have no keys of pages.
        let is_whole = |summary: &Summary| root["drawings"].is_null() || page_keys.len() == summary.pages.len();
        let is_damaged =
            !summary.as_ref().is_some_and(is_whole) || from_hex(&root["checksum"]) != Some(checksum(&files));
        let stored = from_hex(&root["fingerprint"]);
        Some(Self {
            owner: OwnerMark::from_json(&root["owner"]),
            fingerprint: stored.map(|stored| (stored ^ hash_of_other_lines(json)) & FINGERPRINT_MASK),
            page_keys,
            files,
            shared: list("shared").filter_map(SharedEntry::from_json).collect(),
            summary: summary.unwrap_or_default(),
            is_damaged,
            has_conflict: false,
            is_from_other_build: stored.is_some_and(|stored| stored != with_tag_of_build(stored)),
        })
    }

    pub fn to_file(&self, atlas: &str) -> File {
        let mut root = json!({
            "version": VERSION,
            "owner": self.owner.as_ref().map(OwnerMark::to_json),
            "fingerprint": null,
            "sprites": self.summary.sprites,
            "duplicates": self.summary.duplicates,
            "pages": self.summary.pages.iter().map(PageReport::to_json).collect::<Value>(),
            "drawings": self.page_keys.iter().zip(&self.files).map(|(entry, page)| page_key_to_json(entry, page)).collect::<Value>(),
            "warnings": self.summary.warnings.iter().map(Diagnostic::to_stored).collect::<Value>(),
            "files": self.files.iter().map(entry_to_json).collect::<Value>(),
            "checksum": to_hex(checksum(&self.files)),
        });
        if !self.shared.is_empty() {
            root["shared"] = self.shared.iter().map(SharedEntry::to_json).collect();
        }
        let fingerprint = self.fingerprint.unwrap_or(0) ^ hash_of_other_lines(&format!("{root:#}"));
        root["fingerprint"] = to_hex(with_tag_of_build(fingerprint)).into();
        File::new(Self::file_name(atlas), format!("{root:#}\n"))
    }
}

/// Replaces the upper bits of a fingerprint with a hash of the lower ones and of this build of atlasmith.
fn with_tag_of_build(fingerprint: u128) -> u128 {
    let lower = fingerprint & FINGERPRINT_MASK;
    let tag = xxh3_64(&[PROGRAM_ID.as_bytes(), &lower.to_le_bytes()].concat()) as u32;
    u128::from(tag) << FINGERPRINT_BITS | lower
}

fn summary_from_json(root: &Value) -> Option<Summary> {
    Some(Summary {
        sprites: root["sprites"].as_u64()? as usize,
        duplicates: root["duplicates"].as_u64()? as usize,
        pages: root["pages"].as_array()?.iter().map(PageReport::from_json).collect::<Option<_>>()?,
        // Older manifests have plain text here. Their fingerprint never matches, so nobody needs it.
        warnings: root["warnings"].as_array()?.iter().filter_map(Diagnostic::from_stored).collect(),
    })
}

fn entry_from_json(entry: &Value) -> Option<Entry> {
    let path = text(&entry["path"]).filter(|path| stays_inside(path))?;
    Some(Entry { path, digest: Digest { length: entry["bytes"].as_u64()?, hash: from_hex(&entry["hash"])? } })
}

fn entry_to_json(entry: &Entry) -> Value {
    json!({ "path": entry.path, "bytes": entry.digest.length, "hash": to_hex(entry.digest.hash) })
}

/// Whether a listed path stays inside the output folder. A manifest has no say over anything else.
fn stays_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// A hash of the list of files, which shows whether that has been merged or edited.
fn checksum(files: &[Entry]) -> u128 {
    let mut hasher = Xxh3Default::new();
    for entry in files {
        hasher.update(entry.path.as_bytes());
        hasher.update(&entry.digest.hash.to_le_bytes());
    }
    hasher.digest128()
}

/// A hash of all lines of a manifest but the fingerprint's, whatever their line ends.
fn hash_of_other_lines(json: &str) -> u128 {
    let mut hasher = Xxh3Default::new();
    for line in json.lines().filter(|line| !line.starts_with(r#"  "fingerprint":"#)) {
        hasher.update(line.as_bytes());
    }
    hasher.digest128()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn texts(list: &Value) -> Option<Vec<String>> {
    list.as_array()?.iter().map(text).collect()
}

fn to_hex(hash: u128) -> String {
    format!("{hash:032x}")
}

fn from_hex(value: &Value) -> Option<u128> {
    u128::from_str_radix(value.as_str()?, 16).ok()
}
