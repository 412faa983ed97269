//! The atlases, sprites and animations that a config and its art make. Nothing is packed for it.
//!
//! It holds what a build would fail on too: an atlas with a faulty file or with settings that contradict each other is
//! still there, with all else that can be known of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::atlas_config::{AtlasFiles, divide_files};
use super::{AtlasConfig, Batch, search};
use crate::config::{Clip, ClipSet, Options, RuleSet, Settings, SpriteSettings};
use crate::decode::Contents;
use crate::export::{self, Implied, Settled};
use crate::model::{Animation, InputType, Oversize, Result, Size, Slice, Split, SpriteId};
use crate::source::animation::{self, Sequence};
use crate::source::{self, Listing, OpenFiles, Probe, ProbeSettings, SharedReads, Source};

/// One atlas of one target.
pub(crate) struct ResolvedAtlas {
    /// The name of the config's table that makes it.
    pub table: String,
    /// Its subfolder, if it is one of a `per-folder` table.
    pub subfolder: Option<String>,
    pub name: String,
    /// The folders and files that its table takes art from.
    pub inputs: Vec<PathBuf>,
    /// Its options, with what its engines need unless that contradicts them.
    pub options: Options,
    /// The options whose values an engine has asked for.
    pub implied: Vec<Implied>,
    /// In the natural order of their names.
    pub sprites: Vec<ResolvedSprite>,
    pub animations: Vec<ResolvedAnimation>,
    /// The images that are or could be sliced, whether or not that gives any sprites.
    pub sheets: Vec<Sheet>,
    /// The animations that are written by hand for it, and have a fault.
    pub faulty_clips: Vec<Clip>,
}

/// A sprite before it is decoded.
#[derive(PartialEq)]
pub(crate) struct ResolvedSprite {
    /// Its name in the data files, which the options decide.
    pub name: String,
    /// The names that a rule can match it by, starting with its path.
    pub aliases: Vec<String>,
    /// The path of its file inside the input folder.
    pub file_path: String,
    pub disk_path: PathBuf,
    pub size: Size,
    /// A hash of what decides its pixels.
    pub hash: u128,
    /// The same for its whole file, which slicing does not change. A region of another atlas has none.
    pub file_hash: Option<u128>,
    /// What its file and the rules say about it.
    pub settings: Arc<SpriteSettings>,
}

pub(crate) struct ResolvedAnimation {
    pub animation: Animation,
    /// The index of each frame among the sprites.
    pub frames: Vec<SpriteId>,
    /// What the config says, if the animation is written by hand.
    pub clip: Option<Clip>,
}

/// An image file that can be sliced or split.
#[derive(PartialEq)]
pub(crate) struct Sheet {
    /// Its path inside its input folder, which is what rules match.
    pub path: String,
    pub disk_path: PathBuf,
    pub slice: Option<Slice>,
    /// Whether it can be sliced as it is now. A file with frames cannot, nor can one that is split.
    pub can_be_sliced: bool,
    /// How it is split, if it is of a type that has layers.
    pub split: Option<Split>,
    pub contents: Contents,
}

impl ResolvedAtlas {
    /// The animations that are written by hand for it, with or without a fault.
    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.animations.iter().filter_map(|animation| animation.clip.as_ref()).chain(&self.faulty_clips)
    }
}

impl ResolvedSprite {
    /// Its path inside the input folder, which stays the same whatever `trim-names` says.
    pub fn path(&self) -> &str {
        &self.aliases[0]
    }
}

impl Batch {
    /// Resolves the atlases of one target, or of a config without targets. Files that are in `reads` are not read again.
    pub fn resolve(&self, target: Option<&str>, reads: &SharedReads) -> Vec<ResolvedAtlas> {
        let outputs = self.output_folders();
        let listings = self.configs.par_iter().zip(search::list_all(&self.configs, &outputs));
        let of_target = listings.filter(|(config, _)| config.target.as_deref() == target);
        of_target.flat_map(|(config, listing)| config.resolve(listing, &outputs, reads)).collect()
    }
}

impl AtlasConfig {
    /// The atlases of the table. One that has no art stands as a single atlas without sprites.
    fn resolve(
        &self,
        listing: Result<Listing>,
        outputs: &BTreeSet<PathBuf>,
        reads: &SharedReads,
    ) -> Vec<ResolvedAtlas> {
        let mut listing = listing.unwrap_or_default();
        // The build reports a missing overlay.
        let _ = listing.lay_over(&self.settings, &settled(&self.settings).options, outputs);
        listing.forget_exported_images();
        let divided = divide_files(listing.files, &self.settings);
        if divided.is_empty() {
            return vec![self.without_art(&self.settings, self.settings.options.name.clone(), None)];
        }
        let all_settings: Vec<&Settings> = self.settings.all().collect();
        divided.into_par_iter().map(|art| self.resolve_atlas(all_settings[art.settings_index], art, reads)).collect()
    }

    fn without_art(&self, settings: &Settings, name: String, subfolder: Option<String>) -> ResolvedAtlas {
        let Settled { options, implied } = settled(settings);
        ResolvedAtlas {
            table: self.name.clone(),
            subfolder,
            name,
            inputs: self.settings.inputs.clone(),
            options,
            implied,
            sprites: Vec::new(),
            animations: Vec::new(),
            sheets: Vec::new(),
            faulty_clips: Vec::new(),
        }
    }

    fn resolve_atlas(&self, settings: &Settings, art: AtlasFiles, reads: &SharedReads) -> ResolvedAtlas {
        let mut atlas = self.without_art(settings, art.name, art.subfolder);
        let (Ok(rules), Ok(clips)) =
            (RuleSet::new(&settings.rules), ClipSet::new(&settings.clips, settings.options.per_folder))
        else {
            return atlas;
        };
        // A sprite that is too large for a page is still a sprite.
        let options =
            &Options { scale: vec![1.0], source_scale: 1.0, oversize: Oversize::OwnPage, ..atlas.options.clone() };
        let probe_settings = ProbeSettings { options, rules: &rules, clips: &clips, shared_reads: Some(reads) };
        let Ok(Probe { sources, files, listed_animations, .. }) = source::probe(&art.files, probe_settings) else {
            return atlas;
        };
        let sequences = animation::all(&sources, listed_animations, &atlas.name, &mut Vec::new());
        atlas.sprites = sprites(&sources, &files, &sequences);

        let unsliceable: BTreeSet<&str> =
            sources.iter().filter(|source| !source.is_from_sheet()).map(|source| &*source.file().path).collect();
        for (index, file) in art.files.iter().enumerate() {
            let can_be_sliced = file.input_type().is_some() && !unsliceable.contains(&*file.path);
            let has_layers = matches!(file.input_type(), Some(InputType::Aseprite | InputType::Psd));
            if can_be_sliced || has_layers {
                let settings = file.reading_settings(&rules);
                atlas.sheets.push(Sheet {
                    path: file.path.clone(),
                    disk_path: file.disk_path.clone(),
                    slice: settings.slice.or(options.slice),
                    can_be_sliced,
                    split: has_layers.then(|| settings.split.unwrap_or(options.split)),
                    contents: files.contents_of(index),
                });
            }
        }
        atlas.faulty_clips = clips.filter_by_use(true).cloned().collect();
        for sequence in sequences {
            let is_its_clip = |clip: &Clip| sequence.is_by_hand() && clip.name == sequence.animation.name;
            let clip = atlas.faulty_clips.iter().position(is_its_clip).map(|index| atlas.faulty_clips.remove(index));
            atlas.animations.push(ResolvedAnimation { animation: sequence.animation, frames: sequence.frames, clip });
        }
        atlas
    }
}

/// The options of a table with what its engines need or, if that fails, as they are written.
fn settled(settings: &Settings) -> Settled {
    export::settle(settings).unwrap_or_else(|_| {
        let options = Options { format: export::formats_of(&settings.options), ..settings.options.clone() };
        Settled { options, implied: Vec::new() }
    })
}

fn sprites(sources: &[Source], files: &OpenFiles, sequences: &[Sequence]) -> Vec<ResolvedSprite> {
    let no_settings = Arc::new(SpriteSettings::default());
    let resolve = |source: &Source| ResolvedSprite {
        name: source.name().to_owned(),
        aliases: source.aliases().into_iter().map(str::to_owned).collect(),
        file_path: source.file().path.clone(),
        disk_path: source.file().disk_path.clone(),
        size: source.size,
        hash: source.hash,
        file_hash: files.hash_of_file(source),
        settings: if *source.settings() == *no_settings {
            Arc::clone(&no_settings)
        } else {
            Arc::new(SpriteSettings { original_file: None, ..source.settings().clone() })
        },
    };
    let mut sprites: Vec<ResolvedSprite> = sources.par_iter().map(resolve).collect();
    for (frame, alias) in animation::frame_aliases(sequences) {
        sprites[frame].aliases.push(alias.to_owned());
    }
    sprites
}
