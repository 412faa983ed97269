//! The pivots and nine-slices of a `.tps`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::xml::KEY_SEPARATOR;
use crate::decode;
use crate::migrate::projects::cover::Reach;
use crate::migrate::projects::fields::{Fields, Harmless};
use crate::migrate::projects::places::settled;
use crate::migrate::projects::project::{Atlas, Project};
use crate::model::{Pivot, Size};
use crate::source::SourceFile;
use crate::support::wording::first_few;
use crate::support::{files, limits};

/// Fractions of the canvas, from its top left corner.
type Point = [f64; 2];

const CENTRE: Point = [0.5, 0.5];

/// Ours, which are those of TexturePacker 3 but for their spelling.
const NAMED_PIVOTS: [(&str, Point); 9] = [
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

const HARMLESS: &Harmless = &[("spriteScale", &["1"])];

pub(super) struct Sprites {
    default_pivot: Point,
    /// Whether its exports have pivots. The project has them in any case, and they would move a game's sprites.
    has_pivots: bool,
    reads_nine_patches: bool,
    by_place: HashMap<PathBuf, Sprite>,
}

#[derive(Clone, Copy)]
struct Sprite {
    /// If it is not the default.
    pivot: Option<Point>,
    /// The part of a nine-slice that stretches, as x, y, width and height.
    centre: Option<[f64; 4]>,
}

impl Sprites {
    pub fn read(project: &mut Project, fields: &mut Fields, individuals: Map<String, Value>, exporter: &str) -> Self {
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
            Self { default_pivot, has_pivots, reads_nine_patches: exporter == "libgdx", by_place: HashMap::new() };
        for (keys, settings) in individuals {
            sprites.add(project, &Vec::from_iter(keys.split(KEY_SEPARATOR)), Fields::of(settings));
        }
        sprites
    }

    fn add(&mut self, project: &mut Project, paths: &[&str], mut fields: Fields) {
        let place = format!(" of {}", first_few(paths));
        let mut pivot = fields.numbers("pivotPoint").filter(|&pivot| pivot != self.default_pivot);
        if let Some([x, y]) = pivot.take_if(|&mut [x, y]| Pivot::Fraction(x, y).check().is_err()) {
            project.lost.push(format!("`pivotPoint = {x},{y}`{place}: it is too far from the sprite"));
        }
        // Both rectangles are there even where they are not used.
        let [centre, content] = ["scale9Borders", "scale9Paddings"].map(|key| fields.numbers(key));
        let [is_sliced, is_from_file] = ["scale9Enabled", "scale9FromFile"].map(|key| fields.flag(key) == Some(true));
        self.reads_nine_patches |= is_from_file;
        let centre = centre.filter(|_| is_sliced && !is_from_file);
        if centre.is_some() && content.is_some() && content != centre {
            project.lost.push(format!("`scale9Paddings`{place}: only a .9.png can mark the area for content"));
        }
        project.lose_rest(fields, HARMLESS, &place);
        for path in paths.iter().filter(|_| pivot.is_some() || centre.is_some()) {
            self.by_place.insert(project.place_of(path), Sprite { pivot, centre });
        }
    }

    pub fn carry(&self, project: &mut Project, atlases: &mut [Atlas], exporter: &str) {
        let files = || atlases.iter().flat_map(|atlas| &atlas.art.files);
        if self.reads_nine_patches && files().any(|file| file.stem_of_nine_patch().is_some()) {
            project.set("nine-patch", true, "scale9FromFile");
        }
        let packed: HashSet<PathBuf> = files().map(|file| settled(&file.file)).collect();
        let unused = self.by_place.keys().filter(|&place| !packed.contains(place));
        let mut unused = Vec::from_iter(unused.map(|place| files::relative(place, &project.base)));
        unused.sort();
        if !unused.is_empty() {
            project.lost.push(format!("the pivots or nine-slices of {}: these are not packed", first_few(&unused)));
        }
        self.carry_default_pivot(project, exporter);
        for Atlas { art, rules, .. } in atlases {
            let sprite = |file: &SourceFile| self.by_place.get(&settled(&file.file));
            if self.has_pivots {
                let line = |point: Point| format!("pivot = \"{}\"", pivot_word(point));
                let reset = project.has("pivot").then(|| line(self.default_pivot));
                let pivot = |file: &SourceFile| sprite(file)?.pivot.map(line);
                rules.extend(art.rules(project, Reach::SharedFolders, reset.as_deref(), pivot));
            }
            let mut lines = HashMap::new();
            for file in &art.files {
                let Some(centre) = sprite(file).and_then(|sprite| sprite.centre) else { continue };
                match size_of(&file.file).and_then(|size| borders(centre, size)) {
                    Some(borders) => drop(lines.insert(&file.file, format!("nine-slice = {borders:?}"))),
                    None => project.lost.push(format!("`scale9Borders` of {}: they do not fit the image", file.path)),
                }
            }
            rules.extend(art.rules(project, Reach::Series, None, |file| lines.get(&file.file).cloned()));
        }
    }

    fn carry_default_pivot(&self, project: &mut Project, exporter: &str) {
        if !self.has_pivots {
            if self.by_place.values().any(|sprite| sprite.pivot.is_some()) {
                project.lose("pivotPoint", "some sprites have one, but writePivotPoints is off");
            }
            return;
        }
        project.set_text("pivot", &pivot_word(self.default_pivot), "defaultPivotPoint");
        let mut pivots = self.by_place.values().filter_map(|sprite| sprite.pivot).chain([self.default_pivot]);
        let is_unnamed = |point| NAMED_PIVOTS.iter().all(|(_, named)| *named != point);
        if project.engine.has_format("unreal") && project.has("rotate") && pivots.any(is_unnamed) {
            project.set("rotate", false, "allowRotation");
            project.lose("allowRotation", "Unreal misplaces the project's pivots on rotated sprites");
        }
        if ["libgdx", "spine", "tiled"].iter().any(|format| project.engine.has_format(format)) {
            project.lose("pivotPoint", format_args!("the format {} holds no pivots", project.engine.formats[0]));
        } else if exporter.starts_with("json") && project.engine.word.starts_with("json-") {
            let note = "Pivots are written as `anchor` too, which PixiJS obeys. For a game in PixiJS, remove them.";
            project.notes.push(note.into());
        }
    }
}

/// Some exports have pivots whatever `writePivotPoints` says.
fn always_has_pivots(exporter: &str, version: &str) -> bool {
    let version = Vec::from_iter(version.split('.').map_while(|number| number.parse::<u32>().ok()));
    let is_old_json = ["json", "json-array"].contains(&exporter) && (vec![3, 4]..vec![4, 5]).contains(&version);
    is_old_json || ["unity-texture2d", "unreal-paper2d", "monogame"].contains(&exporter)
}

fn pivot_word(point @ [x, y]: Point) -> String {
    NAMED_PIVOTS
        .iter()
        .find(|(_, named)| *named == point)
        .map_or_else(|| format!("{x},{y}"), |(name, _)| (*name).into())
}

fn size_of(image: &Path) -> Option<Size> {
    decode::page_size(&files::read_bytes(image, limits::IMAGE_FILE_BYTES).ok()?).ok()
}

/// Left, top, right and bottom.
fn borders([x, y, w, h]: [f64; 4], size: Size) -> Option<[u32; 4]> {
    let borders = [x, y, f64::from(size.w) - x - w, f64::from(size.h) - y - h];
    borders.iter().chain([&w, &h]).all(|&length| length >= 0.0).then(|| borders.map(|length| length as u32))
}
