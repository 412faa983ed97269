//! An atlas as the editor needs it: what was built, and the art and the settings that it was built from.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::config::{Hit, Options, Shapes};
use crate::model::{Description, NineSlice, PageReport, Pivot, Size, Slice};
use crate::pipeline::{BuildOutput, PreviewPages};
use crate::run::{BuiltAtlas, Observer};
use crate::source::Source;
use crate::source::animation::Sequence;

#[derive(Default)]
pub(crate) struct View {
    pub name: String,
    pub table: String,
    /// If it is one atlas of a `per-folder` table.
    pub subfolder: Option<String>,
    pub fingerprint: Option<u128>,
    /// These three have an item for each scale.
    pub scales: Vec<f64>,
    pub descriptions: Vec<Description>,
    pub shown: Vec<PreviewPages>,
    pub reports: Vec<PageReport>,
    pub sprites: Vec<Art>,
    pub sheets: Vec<Sheet>,
}

/// A sprite before it is scaled.
pub(crate) struct Art {
    pub name: String,
    /// What a glob may call it, starting with its path.
    pub aliases: Vec<String>,
    pub size: Size,
    pub pivot: Option<Pivot>,
    pub nine_slice: Option<NineSlice>,
    pub hit: Hit,
    /// Its file's place among the sheets, if that can be sliced.
    pub sheet: Option<usize>,
}

pub(crate) struct Sheet {
    /// Inside its input folder.
    pub path: String,
    pub file: PathBuf,
    pub slice: Option<Slice>,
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
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Views {
    fn has_seen(&self, atlas: &BuiltAtlas) -> bool {
        self.lock()
            .get(atlas.key)
            .is_some_and(|view| view.fingerprint == atlas.fingerprint && view.table == atlas.table)
    }

    fn see(&self, atlas: &BuiltAtlas, output: &BuildOutput) {
        let mut view = View {
            name: atlas.name.to_owned(),
            table: atlas.table.to_owned(),
            subfolder: atlas.subfolder.map(str::to_owned),
            fingerprint: atlas.fingerprint,
            scales: atlas.options.scale.clone(),
            descriptions: output.scales.iter().map(|scale| scale.description.clone()).collect(),
            shown: output.scales.iter().filter_map(|scale| scale.preview_pages.clone()).collect(),
            reports: output.pages().map(|page| page.report.clone()).collect(),
            ..View::default()
        };
        view.add_art(&output.sources, &output.sequences, atlas.options);
        self.lock().insert(atlas.key.to_owned(), Arc::new(view));
    }

    fn keep_only(&self, keys: &HashSet<PathBuf>) {
        self.lock().retain(|key, _| keys.contains(key));
    }
}

impl View {
    fn add_art(&mut self, sources: &[Source], sequences: &[Sequence], options: &Options) {
        let mut places = HashMap::new();
        for source in sources {
            let (file, settings) = (source.file(), source.settings());
            let mut add_sheet = || {
                let slice = settings.slice.or(options.slice);
                self.sheets.push(Sheet { path: file.path.clone(), file: file.file.clone(), slice });
                self.sheets.len() - 1
            };
            let sheet = source.is_from_sheet().then(|| *places.entry(&file.path).or_insert_with(&mut add_sheet));
            self.sprites.push(Art {
                name: source.name().to_owned(),
                aliases: source.aliases().into_iter().map(str::to_owned).collect(),
                size: source.size,
                pivot: settings.pivot.or(options.pivot),
                nine_slice: settings.nine_slice,
                hit: Shapes::of(options, settings).hit,
                sheet,
            });
        }
        for Sequence { animation, frames, .. } in sequences.iter().filter(|one| !one.animation.is_numbered) {
            frames.iter().for_each(|&frame| self.sprites[frame].aliases.push(animation.name.clone()));
        }
    }
}
