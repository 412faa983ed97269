//! The hidden file that records what an atlas wrote. It is the only authority for deleting anything.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path};

use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3Default;

use super::File;
use crate::model::{PageReport, Summary};
use crate::support::{files, names};

const VERSION: u64 = 1;
const MOST_BYTES: u64 = 1 << 29;

#[derive(Clone, Debug, Default)]
pub(crate) struct Manifest {
    pub owner: Option<OwnerMark>,
    /// Missing while a run is replacing files, and where an exporter defies caching.
    pub fingerprint: Option<u128>,
    /// One for each page of the summary.
    pub drawings: Vec<Drawing>,
    /// While a run is replacing files, a path is here with both its old and its new content.
    pub files: Vec<Entry>,
    pub summary: Summary,
}

/// What lets a later run take a page as it is, and not encode it again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drawing {
    /// A hash of all that the page's bytes follow from.
    pub key: u128,
    pub lost_colours: bool,
}

impl Drawing {
    fn from_json(drawing: &Value) -> Option<Self> {
        Some(Self { key: from_hex(&drawing["key"])?, lost_colours: drawing["lostColours"].as_bool()? })
    }

    fn to_json(self) -> Value {
        json!({ "key": to_hex(self.key), "lostColours": self.lost_colours })
    }
}

/// The config file, or the `--per-folder` command, that may remove an atlas when it no longer has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OwnerMark {
    pub id: String,
    pub table: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub path: String,
    length: u64,
    hash: u128,
}

impl Entry {
    pub fn of(file: &File) -> Self {
        Self { path: file.path.clone(), length: file.len(), hash: file.hash() }
    }

    /// Whether the file in `folder` has exactly this content.
    pub fn is_intact(&self, folder: &Path) -> bool {
        let path = folder.join(&self.path);
        fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() == self.length)
            && hash_file(&path) == Some(self.hash)
    }

    fn from_json(entry: &Value) -> Option<Self> {
        let path = entry["path"].as_str().filter(|path| stays_inside(path))?.to_owned();
        Some(Self { path, length: entry["bytes"].as_u64()?, hash: from_hex(&entry["hash"])? })
    }
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

fn hash_file(path: &Path) -> Option<u128> {
    let (mut file, mut hasher, mut buffer) = (fs::File::open(path).ok()?, Xxh3Default::new(), [0; 1 << 16]);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hasher.digest128()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn to_hex(hash: u128) -> String {
    format!("{hash:032x}")
}

fn from_hex(value: &Value) -> Option<u128> {
    u128::from_str_radix(value.as_str()?, 16).ok()
}

impl Manifest {
    pub fn file_name(atlas: &str) -> String {
        names::manifest_of_atlas(atlas)
    }

    /// A manifest that is missing, damaged or of an unknown version is none.
    pub fn read(folder: &Path, atlas: &str) -> Option<Self> {
        let path = folder.join(Self::file_name(atlas));
        let text = path.is_file().then(|| files::read_text(&path, MOST_BYTES))?.ok()?;
        let root: Value = serde_json::from_str(&text).ok().filter(|root: &Value| root["version"] == VERSION)?;
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let summary = Summary {
            sprites: root["sprites"].as_u64()? as usize,
            duplicates: root["duplicates"].as_u64()? as usize,
            pages: root["pages"].as_array()?.iter().map(PageReport::from_json).collect::<Option<_>>()?,
            warnings: root["warnings"].as_array()?.iter().map(text).collect::<Option<_>>()?,
        };
        let files: Vec<Entry> = root["files"].as_array()?.iter().map(Entry::from_json).collect::<Option<_>>()?;
        // A list that was cut or edited has no authority.
        from_hex(&root["checksum"]).filter(|&stated| stated == checksum(&files))?;
        let fingerprint = from_hex(&root["fingerprint"]);
        let owner = text(&root["owner"]["family"])
            .zip(text(&root["owner"]["table"]))
            .map(|(id, table)| OwnerMark { id, table });
        let drawings = root["drawings"].as_array().into_iter().flatten().map_while(Drawing::from_json).collect();
        Some(Self { owner, fingerprint, drawings, files, summary })
    }

    pub fn to_file(&self, atlas: &str) -> File {
        let entry = |entry: &Entry| json!({ "path": entry.path, "bytes": entry.length, "hash": to_hex(entry.hash) });
        let root = json!({
            "version": VERSION,
            "owner": self.owner.as_ref().map(|owner| json!({ "family": owner.id, "table": owner.table })),
            "fingerprint": self.fingerprint.map(to_hex),
            "sprites": self.summary.sprites,
            "duplicates": self.summary.duplicates,
            "pages": Vec::from_iter(self.summary.pages.iter().map(PageReport::to_json)),
            "drawings": Vec::from_iter(self.drawings.iter().map(|drawing| drawing.to_json())),
            "warnings": self.summary.warnings,
            "files": Vec::from_iter(self.files.iter().map(entry)),
            "checksum": to_hex(checksum(&self.files)),
        });
        File::new(Self::file_name(atlas), format!("{root:#}\n"))
    }
}

fn checksum(files: &[Entry]) -> u128 {
    let mut hasher = Xxh3Default::new();
    for entry in files {
        hasher.update(entry.path.as_bytes());
        hasher.update(&entry.hash.to_le_bytes());
    }
    hasher.digest128()
}

/// The names of the atlases that have a manifest in `folder`.
pub(crate) fn atlases_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut atlases: Vec<String> =
        entries.filter_map(|entry| names::atlas_of_manifest(entry.file_name().to_str()?).map(str::to_owned)).collect();
    atlases.sort();
    atlases
}

/// For each PNG of a folder, whether an earlier run wrote it. In a folder that holds art too, the name is not
/// enough: an artist may have saved over a page.
pub(crate) fn are_own_pages(folder: &Path, pngs: &[&Path]) -> Vec<bool> {
    let manifests = atlases_in(folder).into_iter().filter_map(|atlas| Manifest::read(folder, &atlas));
    let mut listed: HashMap<String, Vec<Entry>> = HashMap::new();
    manifests
        .flat_map(|manifest| manifest.files)
        .for_each(|entry| listed.entry(entry.path.clone()).or_default().push(entry));
    let entries_of = |png: &Path| listed.get(png.file_name()?.to_str()?);
    let holds_art = pngs.iter().any(|png| entries_of(png).is_none());
    let is_own = |entries: &Vec<Entry>| !holds_art || entries.iter().any(|entry| entry.is_intact(folder));
    pngs.iter().map(|png| entries_of(png).is_some_and(is_own)).collect()
}
