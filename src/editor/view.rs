//! An atlas as the editor needs it: what was built, and the art and the settings that it was built from.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::config::{HitSource, Options, Shapes};
use crate::model::{Description, NineSlice, PageReport, Pivot, Size, Slice};
use crate::pipeline::{BuildOutput, PreviewPages};
use crate::run::{BuiltAtlas, Observer};
use crate::source::Source;
use crate::source::animation::Sequence;
use crate::support::locks;

/// One atlas as it was last built.
#[derive(Default)]
pub(super) struct View {
    pub name: String,
    /// The name of the config's table that makes it.
    pub table: String,
    /// Its subfolder, if it is one atlas of a `per-folder` table.
    pub subfolder: Option<String>,
    /// The hash of the art and the settings that it was built from.
    pub fingerprint: Option<u128>,
    /// The key and the value of each option that an engine has decided.
    pub implied: Vec<(&'static str, String)>,
    pub scales: Vec<f64>,
    /// The pages, sprites and animations of each scale.
    pub descriptions: Vec<Description>,
    /// The page images of each scale, in formats that a browser shows.
    pub previews: Vec<PreviewPages>,
    /// The figures of every page file, of all scales.
    pub page_reports: Vec<PageReport>,
    pub sprites: Vec<UnscaledSprite>,
    pub sheets: Vec<Sheet>,
}

/// A sprite at the size of its art, with the settings that the editor's tools change.
pub(super) struct UnscaledSprite {
    pub name: String,
    /// The names that a glob may call it by, starting with its path.
    pub aliases: Vec<String>,
    pub size: Size,
    pub pivot: Option<Pivot>,
    pub nine_slice: Option<NineSlice>,
    pub hit_area: HitSource,
    /// The index of its file in [`View::sheets`], if that file can be sliced.
    pub sheet_index: Option<usize>,
}

/// A file of art that can be sliced into sprites, whether it is or not.
pub(super) struct Sheet {
    /// Its path inside its input folder, which is what rules match.
    pub path: String,
    /// Its path on the disk.
    pub file: PathBuf,
    /// How a rule or an option slices it.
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
        locks::lock(&self.0)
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
            implied: implied_values(atlas),
            scales: atlas.options.scale.clone(),
            descriptions: output.scales.iter().map(|scale| scale.description.clone()).collect(),
            previews: output.scales.iter().filter_map(|scale| scale.preview_pages.clone()).collect(),
            page_reports: output.pages().map(|page| page.report.clone()).collect(),
            ..View::default()
        };
        view.add_sprites(&output.sources, &output.sequences, atlas.options);
        self.lock().insert(atlas.key.to_owned(), Arc::new(view));
    }

    fn keep_only(&self, keys: &HashSet<PathBuf>) {
        self.lock().retain(|key, _| keys.contains(key));
    }
}

/// The options that an atlas's engines have decided, its formats among them, with their values.
fn implied_values(atlas: &BuiltAtlas) -> Vec<(&'static str, String)> {
    let formats: Vec<String> = atlas.options.format.iter().map(ToString::to_string).collect();
    let mut values = vec![("format", formats.join(","))];
    values.extend(atlas.implied.iter().map(|implied| (implied.setting.key, implied.setting.value.to_owned())));
    values
}

impl View {
    /// Fills `sprites` and `sheets` from the sources of a build.
    fn add_sprites(&mut self, sources: &[Source], sequences: &[Sequence], options: &Options) {
        let mut sheet_indexes = HashMap::new();
        for source in sources {
            let file = source.file();
            let settings = source.settings();
            let mut sheet_index = None;
            if source.is_from_sheet() {
                let index = sheet_indexes.entry(&file.path).or_insert_with(|| {
                    let slice = settings.slice.or(options.slice);
                    self.sheets.push(Sheet { path: file.path.clone(), file: file.disk_path.clone(), slice });
                    self.sheets.len() - 1
                });
                sheet_index = Some(*index);
            }
            self.sprites.push(UnscaledSprite {
                name: source.name().to_owned(),
                aliases: source.aliases().into_iter().map(str::to_owned).collect(),
                size: source.size,
                pivot: settings.pivot.or(options.pivot),
                nine_slice: settings.nine_slice,
                hit_area: Shapes::of(options, settings).hit,
                sheet_index,
            });
        }
        // A rule can match frames by their animation's name. Numbered files have that name among their aliases already.
        for sequence in sequences.iter().filter(|sequence| !sequence.animation.is_numbered) {
            for &frame in &sequence.frames {
                self.sprites[frame].aliases.push(sequence.animation.name.clone());
            }
        }
    }
}
