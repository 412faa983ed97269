//! The pages of an atlas as they were last built.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use xxhash_rust::xxh3::xxh3_64;

use super::protocol::AtlasId;
use crate::model::{Description, PageReport, SharedFile};
use crate::pipeline::{BuildOutput, PreviewPages};
use crate::run::{BuiltAtlas, Observer};
use crate::support::locks;

/// One atlas of one target as it was last built.
pub(super) struct View {
    pub target: Option<String>,
    pub id: AtlasId,
    /// What the page calls it. It changes with the art and the settings that it was built from.
    pub key: String,
    pub scales: Vec<f64>,
    /// The pages, sprites and animations of each scale.
    pub descriptions: Vec<Description>,
    /// The page images of each scale, in formats that a browser shows.
    pub previews: Vec<PreviewPages>,
    /// The figures of every page file, of all scales.
    pub page_reports: Vec<PageReport>,
    pub duplicates: usize,
    /// The pages and data files. A folder of data files stands for all that is in it.
    pub files: Vec<String>,
    /// Whether the names of its files hold hashes.
    pub has_hashes: bool,
}

/// The last view of each atlas, by its key. A live build keeps it up to date.
#[derive(Default)]
pub(super) struct Views(Mutex<HashMap<PathBuf, Arc<View>>>);

impl Views {
    /// The views, in no order.
    pub fn all(&self) -> Vec<Arc<View>> {
        self.lock().values().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<View>>> {
        locks::lock(&self.0)
    }
}

impl Observer for Views {
    fn has_seen(&self, atlas: &BuiltAtlas) -> bool {
        self.lock().get(atlas.key).is_some_and(|view| view.key == key_of(atlas))
    }

    fn see(&self, atlas: &BuiltAtlas, output: &BuildOutput, shared_files: &[SharedFile]) {
        let data_files =
            output.scales.iter().flat_map(|scale| &scale.data_files).chain(&output.name_files).chain(&output.index);
        let paths = output.pages().map(|page| &page.file).chain(data_files).map(|file| &file.path);
        let paths = paths.chain(shared_files.iter().map(|shared| &shared.file.path));
        let mut files: Vec<String> =
            paths.filter_map(|path| Some(path.split_inclusive('/').next()?.to_owned())).collect();
        files.dedup();
        let view = View {
            target: atlas.target.map(str::to_owned),
            id: AtlasId { table: atlas.table.to_owned(), folder: atlas.subfolder.map(str::to_owned) },
            key: key_of(atlas),
            scales: atlas.options.scale.clone(),
            descriptions: output.scales.iter().map(|scale| scale.description.clone()).collect(),
            previews: output.scales.iter().filter_map(|scale| scale.preview_pages.clone()).collect(),
            page_reports: output.pages().map(|page| page.report.clone()).collect(),
            duplicates: output.scales[0].duplicates,
            files,
            has_hashes: output.index.is_some(),
        };
        self.lock().insert(atlas.key.to_owned(), Arc::new(view));
    }

    fn keep_only(&self, keys: &HashSet<PathBuf>) {
        self.lock().retain(|key, _| keys.contains(key));
    }
}

fn key_of(BuiltAtlas { fingerprint, target, table, subfolder, name, .. }: &BuiltAtlas) -> String {
    format!("{:x}", xxh3_64(format!("{:?}", (fingerprint, target, table, subfolder, name)).as_bytes()))
}
