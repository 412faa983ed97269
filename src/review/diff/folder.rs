//! Reads one side from an output folder or a data file, which any packer may have written.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::output_atlas::{OutputAtlas, animation_of, sprites_of};
use super::side::{Holds, Side};
use crate::decode;
use crate::import::{ImportedPage, Importer, Region, has_namesake_page, is_data_file};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Format, Rect, Result, diagnostic};
use crate::output::{Manifest, OutputFolder};
use crate::support::files;
use crate::support::names::{split_extension, split_scale};

/// The endings of our formats that can be read, each with the format that says what it can state. An ending comes
/// after the longer ones that end in it.
const READABLE: [(&str, Option<Format>); 14] = [
    (".bevy.json", Some(Format::Json)),
    (".hash.json", Some(Format::JsonHash)),
    (".array.json", Some(Format::JsonHash)),
    (".pixi.json", Some(Format::JsonHash)),
    (".phaser.json", Some(Format::JsonHash)),
    (".gdx.atlas", Some(Format::Libgdx)),
    (".spine.atlas", Some(Format::Libgdx)),
    (".mge.json", Some(Format::MonogameExtended)),
    (".paper2dsprites", Some(Format::Unreal)),
    (".plist", Some(Format::Cocos)),
    (".xml", Some(Format::Sparrow)),
    (".index.json", None),
    (".json", Some(Format::Json)),
    (".atlas", Some(Format::Mlem)),
];

/// The data files of one side, which have been read. Their pages are not decoded yet.
#[derive(Default)]
pub(super) struct Outputs {
    /// The atlases, by their names after the subfolder that they are in.
    atlases: BTreeMap<String, OutputAtlas>,
    pub warnings: Vec<Diagnostic>,
}

impl Outputs {
    /// `pivot_relative` is how MLEM's files state their pivots.
    pub fn read(path: &Path, pivot_relative: bool) -> Result<Self> {
        let mut outputs = Self::default();
        let mut importer = Importer::new(pivot_relative);
        if path.is_dir() {
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
                let unreadable =
                    |cause| diagnostic!(UnreadableFile, "cannot read: {cause}; check the path and its permissions");
                let entry = entry.map_err(|cause| Error::at(ErrorKind::Input, path, unreadable(cause)))?;
                if entry.path().is_dir() {
                    let inner = entry.path().strip_prefix(path).unwrap_or(entry.path());
                    let prefix: String = inner.iter().map(|part| format!("{}/", part.display())).collect();
                    outputs.add_folder(entry.path(), &prefix, &mut importer);
                }
            }
        } else if decode::type_of(&path.to_string_lossy()).is_some() {
            let fault = diagnostic!(InvalidDataFile, "this is a picture; name its data file, or the folder of both");
            return Err(Error::at(ErrorKind::Input, path, fault));
        } else {
            outputs.add_data_file(path, &mut importer);
        }
        Error::unless_empty(ErrorKind::Input, importer.faults.into_list())?;
        // A region that is left out would show as removed, or hide a change.
        let left_out = importer.warnings.iter().filter(|warning| warning.has_code(Code::RegionLeftOut));
        Error::unless_empty(
            ErrorKind::Input,
            left_out.map(|fault| fault.clone().with_code(Code::InvalidDataFile)).collect(),
        )?;
        outputs.warnings = importer.warnings;
        if outputs.atlases.is_empty() {
            let fault =
                diagnostic!(InvalidDataFile, "the folder holds no atlas; name the folder that a build writes to");
            return Err(Error::at(ErrorKind::Input, path, fault));
        }
        Ok(outputs)
    }

    /// Adds the atlases that lie directly in a folder. `prefix` goes before their names.
    fn add_folder(&mut self, folder: &Path, prefix: &str, importer: &mut Importer) {
        let mut listed = HashSet::new();
        for (name, manifest) in manifests_in(folder) {
            listed.extend(manifest.entries().into_iter().map(|entry| folder.join(&entry.path)));
            match manifest
                .files
                .iter()
                .filter_map(|entry| format_of(&entry.path))
                .min_by_key(|&(_, format)| rank(format))
            {
                Some((ending, _)) => self.add_written(format!("{prefix}{name}"), folder, manifest, ending, importer),
                // The manifest of a folder of previews lists no page.
                None if manifest.summary.pages.is_empty() => {}
                None => importer.faults.push(
                    diagnostic!(
                        UnsupportedFile,
                        "no data file of the atlas `{name}` can be read back; add json to its format, or use --since"
                    )
                    .in_file(folder),
                ),
            }
        }

        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut others: Vec<PathBuf> = paths.filter(|path| !listed.contains(path) && path.is_file()).collect();
        others.retain(|path| is_data_file(path) || format_of(&path.to_string_lossy()).is_some());
        others.retain(|path| !path.to_string_lossy().ends_with(".index.json"));
        others.sort();
        let mut pages = Vec::new();
        for path in others {
            // A game keeps other JSON and XML beside its atlases, but hardly under the name of an image.
            let earlier_faults = std::mem::take(&mut importer.faults);
            pages.extend(importer.read(&path, None));
            let faults = std::mem::replace(&mut importer.faults, earlier_faults);
            if has_namesake_page(&path) || faults.has_code(Code::MissingPage) {
                importer.faults.absorb(faults, |fault| fault);
            }
        }
        self.add_foreign(prefix, pages);
    }

    /// Adds a data file. If atlasmith has written it, those of the atlas's other pages at that scale come along.
    fn add_data_file(&mut self, file: &Path, importer: &mut Importer) {
        let folder = files::folder_of(file);
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let lists_it = |(_, manifest): &(String, Manifest)| manifest.files.iter().any(|entry| entry.path == file_name);
        let (Some((name, manifest)), Some((ending, _))) = (manifests_in(folder).find(lists_it), format_of(&file_name))
        else {
            return self.add_foreign("", importer.read(file, None));
        };
        self.add_written(name, folder, manifest, ending, importer);
        for atlas in self.atlases.values_mut() {
            let own =
                atlas.pages.iter().find(|(_, page)| page.data_file.ends_with(&*file_name)).map(|&(scale, _)| scale);
            atlas.pages.retain(|&(scale, _)| own.is_none_or(|own| own == scale));
        }
    }

    /// Adds an atlas that atlasmith has written, from its data files with this ending.
    fn add_written(&mut self, name: String, folder: &Path, manifest: Manifest, ending: &str, importer: &mut Importer) {
        let mut pages = Vec::new();
        let mut seen = HashSet::new();
        for entry in &manifest.files {
            let Some((_, format)) = format_of(&entry.path).filter(|&(own, _)| own == ending) else { continue };
            for page in importer
                .read(&folder.join(&entry.path), None)
                .into_iter()
                .filter(|page| seen.insert(page.image.clone()))
            {
                let report = manifest.summary.pages.iter().find(|report| page.image.ends_with(&report.file));
                pages.push((report.map_or(1.0, |report| report.scale), ImportedPage { format, ..page }));
            }
        }
        self.atlases.insert(name, OutputAtlas { pages, manifest: Some(manifest) });
    }

    /// Adds pages that no manifest lists. Of several data files for one page, the one that states most is taken.
    fn add_foreign(&mut self, prefix: &str, mut pages: Vec<ImportedPage>) {
        for page in pages.iter_mut().filter(|page| page.format == Format::JsonHash) {
            if let Some((_, format @ (Format::Unreal | Format::MonogameExtended))) =
                format_of(&page.data_file.to_string_lossy())
            {
                page.format = format;
            }
        }
        pages.sort_by_key(|page| rank(page.format));
        let mut known_rects = HashMap::new();
        for page in pages {
            // Several files of one format may share a page, each with some of its regions.
            let file_name = page.data_file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let rects: HashSet<Rect> = page.regions.iter().flat_map(Region::rects).collect();
            let known: &mut HashSet<Rect> = known_rects.entry(files::resolve(&page.image)).or_default();
            if !known.is_disjoint(&rects) {
                continue;
            }
            known.extend(rects);
            let stem = format_of(&file_name)
                .and_then(|(ending, _)| file_name.strip_suffix(ending))
                .unwrap_or(split_extension(&file_name).0);
            let (name, marked_scale) = split_scale(stem).unwrap_or((stem, 1.0));
            let scale = page.facts.scale.unwrap_or(marked_scale);
            self.atlases.entry(format!("{prefix}{name}")).or_default().pages.push((scale, page));
        }
    }

    /// The scale of each page.
    pub fn scales(&self) -> impl Iterator<Item = f64> {
        self.atlases.values().flat_map(OutputAtlas::scales)
    }

    /// Decodes each atlas at the `wanted` scale or, if it lacks that, at its largest.
    pub fn into_side(self, wanted: Option<f64>) -> Result<Side> {
        let has_atlas_names = self.atlases.values().all(|atlas| atlas.manifest.is_some());
        let mut side = Side { holds: Holds::ALL, has_atlas_names, ..Side::default() };
        let mut pages = Vec::new();
        for (name, atlas) in self.atlases {
            let name: Arc<str> = name.into();
            let largest = atlas.scales().fold(0.0, f64::max);
            let scale = wanted.filter(|&wanted| atlas.scales().any(|scale| scale == wanted)).unwrap_or(largest);
            side.cost.add(atlas.cost_at(largest));
            let facts: Vec<_> =
                atlas.pages.iter().map(|(_, page)| (atlas.cost_of_page(page), atlas.precision_of(page))).collect();
            let mut seen_animations = HashSet::new();
            for ((_, page), (cost, precision)) in
                atlas.pages.into_iter().zip(facts).filter(|((own, _), _)| *own == scale)
            {
                side.holds = side.holds.and(Holds::of_format(page.format));
                let unseen = page.animations.iter().filter(|stated| seen_animations.insert(stated.name.clone()));
                side.animations.extend(unseen.map(|stated| animation_of(stated, &name)));
                pages.push((Arc::clone(&name), page, cost, precision));
            }
        }
        // Other packers write no animations unless they are asked to.
        side.holds.animations &= has_atlas_names || side.holds.shapes || !side.animations.is_empty();
        let sprites: Vec<Result<_>> = pages
            .into_par_iter()
            .map(|(atlas, page, cost, precision)| sprites_of(atlas, page, cost, precision))
            .collect();
        for of_page in sprites {
            side.sprites.extend(of_page?);
        }
        Ok(side)
    }
}

fn manifests_in(folder: &Path) -> impl Iterator<Item = (String, Manifest)> {
    let names = OutputFolder::read(folder).written.into_iter();
    names.filter_map(|name| Some((name.clone(), Manifest::read(folder, &name)?)))
}

/// The ending and the format of a file that atlasmith has written, if it can be read back.
fn format_of(path: &str) -> Option<(&'static str, Format)> {
    let (ending, format) = READABLE.into_iter().find(|(ending, _)| path.ends_with(ending))?;
    Some((ending, format?))
}

/// A lower number is for a format that states more.
fn rank(format: Format) -> usize {
    [Format::Json, Format::JsonHash, Format::Mlem].iter().position(|&known| known == format).unwrap_or(usize::MAX)
}
