//! Carries over the pivots, nine-slices and scales of the sprites of a `.tps`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::xml::KEY_SEPARATOR;
use crate::migrate::open_image;
use crate::migrate::projects::cover::GlobReach;
use crate::migrate::projects::fields::Fields;
use crate::migrate::projects::migration::{AtlasDraft, Migration};
use crate::migrate::projects::paths::resolve_folder;
use crate::model::Format;
use crate::model::{Pivot, Size};
use crate::source::SourceFile;
use crate::support::wording::first_few;
use crate::support::{files, limits};

/// A point of a sprite, as fractions of its canvas from the top left corner.
type FractionalPoint = [f64; 2];

const CENTRE: FractionalPoint = [0.5, 0.5];

/// atlasmith's names for pivots. TexturePacker 3 has the same, without the hyphens.
const NAMED_PIVOTS: [(&str, FractionalPoint); 9] = [
    ("top-left", [0.0, 0.0]),
    ("top-center", [0.5, 0.0]),
    ("top-right", [1.0, 0.0]),
    ("center-left", [0.0, 0.5]),
    ("center", CENTRE),
    ("center-right", [1.0, 0.5]),
    ("bottom-left", [0.0, 1.0]),
    ("bottom-center", [0.5, 1.0]),
    ("bottom-right", [1.0, 1.0]),
];

/// The pivots, nine-slices and scales of all sprites of a project.
pub(super) struct AllSpriteSettings {
    default_pivot: FractionalPoint,
    /// Whether the project exports its pivots. It holds pivots in any case, and exporting them anew would move a game's
    /// sprites.
    has_pivots: bool,
    /// Whether the frame of a `.9.png` marks its borders.
    reads_nine_patches: bool,
    /// The settings of the sprites that have any of their own, by the path of the file on the disk.
    by_file: HashMap<PathBuf, OwnSpriteSettings>,
}

/// The settings that one sprite has of its own.
#[derive(Clone, Copy)]
struct OwnSpriteSettings {
    /// Its pivot, if that is not the default.
    pivot: Option<FractionalPoint>,
    /// The part of a nine-slice that stretches, as x, y, width and height.
    centre: Option<[f64; 4]>,
    /// Its scale, if that is not 1.
    scale: Option<f64>,
}

impl AllSpriteSettings {
    /// Reads the default pivot from `fields`, and each sprite's own settings from `individuals`.
    pub fn read(
        migration: &mut Migration,
        fields: &mut Fields,
        individuals: Map<String, Value>,
        exporter: &str,
    ) -> Self {
        let named = fields.take("globalSpriteSettings.pivotPoint", |word| {
            let is_meant =
                |name: &str| word.as_str().is_some_and(|word| name.replace('-', "").eq_ignore_ascii_case(word));
            NAMED_PIVOTS.iter().find(|(name, _)| is_meant(name)).map(|&(_, point)| point)
        });
        let default_pivot = fields.numbers("globalSpriteSettings.defaultPivotPoint").or(named).unwrap_or(CENTRE);
        let has_pivots = fields.flag("globalSpriteSettings.writePivotPoints") == Some(true)
            || named.is_some_and(|point| point != CENTRE)
            || always_has_pivots(exporter, &fields.text("texturePackerVersion").unwrap_or_default());
        let mut sprites =
            Self { default_pivot, has_pivots, reads_nine_patches: exporter == "libgdx", by_file: HashMap::new() };
        for (keys, settings) in individuals {
            let paths: Vec<&str> = keys.split(KEY_SEPARATOR).collect();
            sprites.add(migration, &paths, Fields::of(settings));
        }
        sprites
    }

    /// Reads one group of settings, which the files at these paths share.
    fn add(&mut self, migration: &mut Migration, paths: &[&str], mut fields: Fields) {
        let place = format!(" of {}", first_few(paths));
        let mut pivot = fields.numbers("pivotPoint").filter(|&pivot| pivot != self.default_pivot);
        if let Some([x, y]) = pivot.take_if(|&mut [x, y]| Pivot::Fraction(x, y).check().is_err()) {
            migration.lost.push(format!("`pivotPoint = {x},{y}`{place}: it is too far from the sprite"));
        }
        // Both rectangles are there even where they are not used.
        let centre = fields.numbers("scale9Borders");
        let content = fields.numbers("scale9Paddings");
        let is_sliced = fields.flag("scale9Enabled") == Some(true);
        let is_from_file = fields.flag("scale9FromFile") == Some(true);
        self.reads_nine_patches |= is_from_file;
        let centre = if is_sliced && !is_from_file { centre } else { None };
        if centre.is_some() && content.is_some() && content != centre {
            migration.lost.push(format!("`scale9Paddings`{place}: only a .9.png can mark the area for content"));
        }
        let mut scale = fields.number("spriteScale").filter(|&scale| scale != 1.0);
        if let Some(scale) = scale.take_if(|&mut scale| !(scale > 0.0 && scale <= limits::SCALE)) {
            migration
                .lost
                .push(format!("`spriteScale = {scale}`{place}: a scale is above 0 and at most {}", limits::SCALE));
        }
        migration.lose_rest(fields, &[], &place);
        if pivot.is_some() || centre.is_some() || scale.is_some() {
            for path in paths {
                self.by_file.insert(migration.path_on_disk(path), OwnSpriteSettings { pivot, centre, scale });
            }
        }
    }

    /// Sets the default pivot, and adds rules for the settings of single sprites to the atlases.
    pub fn carry(&self, migration: &mut Migration, atlases: &mut [AtlasDraft], exporter: &str) {
        let files = || atlases.iter().flat_map(|atlas| &atlas.art.files);
        migration.set_nine_patches(atlases, self.reads_nine_patches);
        let packed: HashSet<PathBuf> = files().map(|file| resolve_folder(&file.disk_path)).collect();
        let unused = self.by_file.keys().filter(|&path| !packed.contains(path));
        let mut unused: Vec<String> = unused.map(|path| files::relative(path, &migration.base)).collect();
        unused.sort();
        if !unused.is_empty() {
            migration
                .lost
                .push(format!("the pivots, nine-slices or scales of {}: these are not packed", first_few(&unused)));
        }
        self.carry_default_pivot(migration, exporter);
        for AtlasDraft { art, rules, .. } in atlases {
            let sprite = |file: &SourceFile| self.by_file.get(&resolve_folder(&file.disk_path));
            if self.has_pivots {
                let line = |point: FractionalPoint| format!("pivot = \"{}\"", pivot_word(point));
                let reset = migration.in_force.pivot.is_some().then(|| line(self.default_pivot));
                let pivot = |file: &SourceFile| sprite(file)?.pivot.map(line);
                rules.extend(art.rules(migration, GlobReach::SharedFolders, reset.as_deref(), pivot));
            }
            let mut lines = HashMap::new();
            for file in &art.files {
                let Some(centre) = sprite(file).and_then(|sprite| sprite.centre) else { continue };
                match open_image(file).and_then(|(_, headers)| borders(centre, headers.size)) {
                    Some(borders) => {
                        lines.insert(&file.disk_path, format!("nine-slice = {borders:?}"));
                    }
                    None => migration.lost.push(format!("`scale9Borders` of {}: they do not fit the image", file.path)),
                }
            }
            rules.extend(art.rules(migration, GlobReach::Series, None, |file| lines.get(&file.disk_path).cloned()));
            let scale = |file: &SourceFile| sprite(file)?.scale.map(|scale| format!("scale = {scale}"));
            rules.extend(art.rules(migration, GlobReach::Series, None, scale));
        }
    }

    /// Sets the option `pivot`, and notes where the engine's format would lose or misplace pivots.
    fn carry_default_pivot(&self, migration: &mut Migration, exporter: &str) {
        if !self.has_pivots {
            if self.by_file.values().any(|sprite| sprite.pivot.is_some()) {
                migration.lose("pivotPoint", "some sprites have one, but writePivotPoints is off");
            }
            return;
        }
        migration.set_text("pivot", &pivot_word(self.default_pivot), "defaultPivotPoint");
        if matches!(migration.engine.formats[0], Format::Libgdx | Format::Spine | Format::Tiled) {
            migration.lose("pivotPoint", format_args!("the format {} holds no pivots", migration.engine.formats[0]));
        } else if exporter.starts_with("json") && migration.is_for_plain_json() {
            let note = "Pivots are written as `anchor` too, which PixiJS obeys. For a game in PixiJS, remove them.";
            migration.notes.push(note.into());
        }
    }
}

/// Whether this exporter, in this version of TexturePacker, writes pivots whatever `writePivotPoints` says.
fn always_has_pivots(exporter: &str, version: &str) -> bool {
    let version: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    let is_old_json = ["json", "json-array"].contains(&exporter) && (vec![3, 4]..vec![4, 5]).contains(&version);
    is_old_json || ["unity-texture2d", "unreal-paper2d", "monogame"].contains(&exporter)
}

/// A pivot as a config writes it: by its name if it has one.
fn pivot_word(point: FractionalPoint) -> String {
    match NAMED_PIVOTS.iter().find(|(_, named)| *named == point) {
        Some(&(name, _)) => name.to_owned(),
        None => format!("{},{}", point[0], point[1]),
    }
}

/// The left, top, right and bottom borders around the centre of a nine-slice, or `None` if that does not fit the image.
fn borders([x, y, w, h]: [f64; 4], size: Size) -> Option<[u32; 4]> {
    let borders = [x, y, f64::from(size.w) - x - w, f64::from(size.h) - y - h];
    borders.iter().chain([&w, &h]).all(|&length| length >= 0.0).then(|| borders.map(|length| length as u32))
}
