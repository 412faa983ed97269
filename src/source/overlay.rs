//! Overlays: folders whose files replace those of the same name in the inputs, and add to them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::file::Content;
use super::select::bare_stem;
use super::walk::Walker;
use super::{Listing, Selection, SourceFile};
use crate::config::{Options, Settings, at_place};
use crate::decode;
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic, setting};
use crate::support::sorting::Sorting;
use crate::support::wording::first_few;
use crate::support::{files, limits, names};

/// The paths of an overlay's files, by their [`sprite_key`].
type PathsByKey<'a> = HashMap<String, &'a str>;

impl Listing {
    /// Drops the images in those of the `overlays` that lie inside one of the `inputs`. They are no art of their own.
    pub fn leave_out_overlays<'p>(&mut self, inputs: &[PathBuf], overlays: impl Iterator<Item = &'p PathBuf>) {
        let mut inner_folders = Vec::new();
        for overlay in overlays.map(|overlay| files::resolve(overlay)) {
            for input in inputs {
                if let Ok(inside) = overlay.strip_prefix(files::resolve(input))
                    && inside != Path::new("")
                {
                    inner_folders.push(input.join(inside));
                }
            }
        }
        for images in self.images() {
            images.retain(|image| !inner_folders.iter().any(|folder| image.disk_path.starts_with(folder)));
        }
    }

    /// Lays a table's overlays over what its inputs hold, one after the other. `options` are its settled ones, and
    /// `outputs` the real paths of the folders that the run writes to.
    pub fn lay_over(&mut self, settings: &Settings, options: &Options, outputs: &BTreeSet<PathBuf>) -> Result<()> {
        if options.overlay.is_empty() {
            return Ok(());
        }
        let selection = Selection::new(settings).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        let mut walker = Walker::new(&selection, outputs);
        // With several inputs, the overlay has a subfolder for each, whose name is the prefix.
        let prefix_of = if let [input] = &settings.inputs[..] { Some(input.as_path()) } else { None };
        let prefix_of = prefix_of.filter(|_| options.prefix_folder);
        for folder in &options.overlay {
            if !folder.is_dir() {
                return Err(Error::new(ErrorKind::Input, missing(folder, options)));
            }
            let mut overlay = walker.list(folder, prefix_of);
            if walker.is_past_limit() {
                let limit = limits::FOLDER_ENTRIES;
                let fault =
                    diagnostic!(PastLimit, "it holds more than the limit of {limit} files and folders; exclude some");
                return Err(Error::at(ErrorKind::Input, folder, fault));
            }
            if options.prefix_folder && settings.inputs.len() > 1 {
                for file in overlay.images().into_iter().flatten() {
                    file.prefix_length = names::top_folder(&file.path).map_or(0, |top| top.len() + 1);
                }
            }
            overlay.forget_exported_images();
            overlay.images().into_iter().flatten().for_each(|file| file.is_in_overlay = true);
            let replacing: HashMap<String, &str> = (overlay.files.iter().chain(&overlay.spare_maps))
                .map(|file| (sprite_key(&file.path, options), file.path.as_str()))
                .collect();
            let warnings = [
                if replacing.is_empty() { emptiness_warning(folder, outputs) } else { None },
                self.near_miss_warning(&replacing, options),
                self.nine_patch_warning(&replacing, options),
            ];
            self.warnings.extend(warnings.into_iter().flatten().map(|warning| warning.in_file(folder)));
            self.drop_sprites(&replacing, options);
            self.absorb(overlay);
            selection.keep_maps_with_their_sprites(self);
        }
        // A glob that matches only in an overlay is not unused.
        let mut of_overlays = Self::default();
        selection.report_use_of_globs(&mut of_overlays);
        let is_about_a_glob =
            |warning: &Diagnostic| warning.has_code(Code::UnusedInclude) || warning.has_code(Code::UnusedExclude);
        self.warnings.retain(|warning| !is_about_a_glob(warning) || of_overlays.warnings.contains(warning));
        self.used_excludes.extend(of_overlays.used_excludes);
        self.mark_ninth_frames();
        Ok(())
    }

    /// The warning for the files of an overlay that add a sprite, though they differ from one that stays only in case or
    /// extension.
    fn near_miss_warning(&self, replacing: &PathsByKey, options: &Options) -> Option<Diagnostic> {
        let loose_key = |path: &str| names::fold_case(bare_stem(path));
        let mut adding = replacing.clone();
        let mut staying = HashMap::new();
        for (path, _) in self.files.iter().flat_map(SourceFile::listed_paths) {
            let key = sprite_key(path, options);
            if replacing.contains_key(&key) {
                adding.remove(&key);
            } else {
                staying.insert(loose_key(path), path);
            }
        }
        let pair = |path: &str| Some(format!("{path} beside {}", staying.get(&loose_key(path))?));
        let mut pairs: Vec<String> = adding.into_values().filter_map(pair).collect();
        pairs.order();
        let fix = "to replace a file, match its case and its extension";
        (!pairs.is_empty()).then(|| diagnostic!(OddOverlay, "this overlay adds {}; {fix}", first_few(&pairs)))
    }

    /// The warning for the nine-patches that an overlay replaces with plain images.
    fn nine_patch_warning(&self, replacing: &PathsByKey, options: &Options) -> Option<Diagnostic> {
        let mut pairs = Vec::new();
        for file in self.files.iter().filter(|file| options.nine_patch && file.stem_of_nine_patch().is_some()) {
            if let Some(path) = replacing.get(&sprite_key(&file.path, options))
                && names::strip_ending(path, ".9.png").is_none()
            {
                pairs.push(format!("{} with {path}", file.path));
            }
        }
        let fix = "make the new file a .9.png with marks";
        (!pairs.is_empty()).then(|| {
            diagnostic!(OddOverlay, "this overlay replaces {}, which loses the nine-slice; {fix}", first_few(&pairs))
        })
    }

    /// Drops the files, and the regions of existing atlases, that have one of these keys.
    fn drop_sprites(&mut self, keys: &PathsByKey, options: &Options) {
        self.files.retain_mut(|SourceFile { path, content, disk_path, .. }| {
            if let Content::Regions(_, regions) = content {
                let kept = regions.iter().filter(|region| !keys.contains_key(&sprite_key(&region.image.name, options)));
                *regions = kept.cloned().collect();
                return !regions.is_empty();
            }
            let is_replaced = keys.contains_key(&sprite_key(path, options));
            if is_replaced {
                // It is still an input, which no output may replace.
                self.replaced_files.push(disk_path.clone());
            }
            !is_replaced
        });
    }
}

/// What an overlay's file shares with the one that it replaces: the name that each would give its sprite.
fn sprite_key(path: &str, options: &Options) -> String {
    let nine_patch = names::strip_ending(path, ".9.png").filter(|_| options.nine_patch);
    match (nine_patch, options.trim_names) {
        (Some(stem), true) => stem.to_owned(),
        (Some(stem), false) => format!("{stem}.png"),
        (None, true) => decode::without_image_extension(path).to_owned(),
        (None, false) => path.to_owned(),
    }
}

/// The warning for an overlay without any image. One whose images the globs leave out may serve another table.
fn emptiness_warning(folder: &Path, outputs: &BTreeSet<PathBuf>) -> Option<Diagnostic> {
    let unfiltered = Walker::new(&Selection::default(), outputs).list(folder, None);
    let is_empty = unfiltered.files.is_empty() && unfiltered.other_images.is_empty();
    is_empty.then(|| diagnostic!(OddOverlay, "this overlay holds no art, so it changes nothing; check the path"))
}

/// The error for an overlay that is no folder, at the line of the config that names it.
fn missing(folder: &Path, options: &Options) -> Diagnostic {
    let fault =
        diagnostic!(UnreadableFile, "{}: there is no folder {}; check the path", setting("overlay"), folder.display());
    at_place(fault, options.place_of("overlay"))
}
