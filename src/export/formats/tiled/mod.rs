//! A Tiled tileset with a tile for each sprite and each animation. Maps store the ids of tiles, and users add to the
//! file in Tiled, so it is merged into.

mod ids;
mod xml;

use std::collections::{HashMap, HashSet};

use self::ids::{ANIMATION, Ids, Key, SPRITE, key_of, properties, read, record_ids, tiles};
use self::xml::Element;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting, no_gpu_files};
use crate::export::shared::{Merged, SharedFolder, shared_file};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{XML_DECLARATION, rendered, xml_unsupported_reason};
use crate::model::{
    Animation, Atlas, AtlasImage, Description, Diagnostic, Engine, FileNames, Format, ImageFormat, Result, diagnostic,
};
use crate::support::wording::first_few;

/// What the format `tiled` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".tsx",
    writer: Writer::Shared { merge, read_places: None },
    project_file: None,
    check,
    rotation: Rotation::Never,
    premultiplied_alpha: Premultiplied::Refused,
    shapes: ShapeSupport { pieces: false, mesh: false, hit_area: false },
    metadata: &[Metadata::Animation],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Tiled.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Tiled,
    label: "Tiled",
    formats: &[Format::Tiled],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "add NAME.tsx to a map as an external tileset",
    loading_code: &[],
};

/// What Tiled needs of the pages and the sprites.
const LOADER: Loader = Loader {
    name: "Tiled",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers: no_gpu_files,
    allows_srgb: |_| true,
    needs,
    check: |_| Ok(()),
};

fn needs(_: &Options) -> Vec<Need> {
    vec![Need::Required(Setting { key: "trim", value: "false", reason: "a tile has no place for trimmed borders" })]
}

/// The attributes of a tile that give its rectangle on the page.
const RECTANGLE_ATTRIBUTES: [&str; 4] = ["x", "y", "width", "height"];

/// Refuses the names that XML cannot hold or that give the same tile, and a rule that asks for trimming.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("tiled", xml_unsupported_reason);
    checker.refuse_animation_names("tiled", xml_unsupported_reason);
    checker.refuse_clashes("tile", &checker.sprite_names(str::to_owned));
    if let Some(source) = checker.sources.iter().find(|source| source.settings().trim == Some(true)) {
        let cause = "Tiled would misplace a trimmed sprite; drop trim = true from its rule";
        checker.refuse(source, diagnostic!(UnsupportedByFormat, "{cause}"));
    }
}

/// Brings the tileset of each scale in line with its sprites and animations, or starts one.
fn merge(descriptions: &[Description], folder: &SharedFolder, merged: &mut Merged) -> Result<()> {
    let mut first_ids: Option<Ids> = None;
    for description in descriptions {
        // Maps name the file, so it has no hash.
        let stem = FileNames::plain_stem(&description.name, description.pages[0].atlas.scale);
        let name = format!("{stem}{}", SPEC.suffix);
        let found = folder.read(&name)?;
        let (before, mut ids) = match &found {
            Some(found) => read(&found.text).map_err(|cause| found.error(cause))?,
            None => (empty_tileset(&stem), Ids::default()),
        };
        // Every scale has the ids of the first, so that a map can take any.
        if let Some(first_ids) = &first_ids {
            ids.follow(first_ids);
        }
        let mut tileset = before.clone();
        let lost = update(&mut tileset, description, &mut ids);
        lost.report(&folder.label(&name), &mut merged.warnings);
        first_ids.get_or_insert(ids);
        let text = || XML_DECLARATION.to_owned() + &rendered(|out| tileset.write(out, 0));
        merged.files.push(shared_file(name, found, tileset != before, text));
    }
    Ok(())
}

/// A tileset of this name without any tile.
fn empty_tileset(name: &str) -> Element {
    let mut tileset = Element::new("tileset", &[("version", &"1.9"), ("name", &name)]);
    for key in ["tilewidth", "tileheight", "tilecount", "columns"] {
        tileset.set(key, 0);
    }
    tileset.children.push(Element::new("grid", &[("orientation", &"orthogonal"), ("width", &1), ("height", &1)]));
    tileset
}

/// What a tile shows: a sprite on its page, or an animation with the sprite of its first frame.
#[derive(Clone, Copy)]
struct TileContent<'a> {
    page: &'a Atlas,
    image: &'a AtlasImage,
    animation: Option<&'a Animation>,
}

/// The key and the content of each tile: the sprites in natural order, and then the animations.
fn tile_contents(description: &Description) -> Vec<(Key, TileContent<'_>)> {
    let mut contents = Vec::new();
    let mut by_name = HashMap::new();
    for placed in description.images() {
        let content = TileContent { page: &description.pages[placed.page].atlas, image: placed.image, animation: None };
        by_name.insert(&content.image.name, content);
        contents.push(((SPRITE, description.stem_of(&content.image.name).to_owned()), content));
    }
    for animation in &description.animations {
        let content = TileContent { animation: Some(animation), ..by_name[&animation.frames[0]] };
        contents.push(((ANIMATION, animation.name.clone()), content));
    }
    contents
}

/// The names of the tiles that lose their picture in this run.
#[derive(Default)]
struct LostTiles {
    /// The tiles that are taken out of the tileset.
    removed: Vec<String>,
    /// The tiles that stay without an image, because the user has added something to them.
    emptied: Vec<String>,
}

impl LostTiles {
    /// Adds a warning for each of the two lists that is not empty. `file` is the tileset's path.
    fn report(self, file: &str, warnings: &mut Vec<Diagnostic>) {
        let mut warn = |names: Vec<String>, fate: &str, fix: &str| {
            if !names.is_empty() {
                let listed = first_few(&names);
                let warning = diagnostic!(ReferencesLost, "{file}: tiles whose art is gone {fate}: {listed}; {fix}");
                warnings.push(warning.of_sprites(names));
            }
        };
        warn(self.removed, "are removed", "maps that use them show a gap until they return");
        warn(
            self.emptied,
            "stay without an image, for what was added to them",
            "delete them in Tiled, or bring the art back",
        );
    }
}

/// Adds, updates and removes tiles, so that the tileset has those of the description.
/// The user's own tiles stay as they are.
fn update(tileset: &mut Element, description: &Description, ids: &mut Ids) -> LostTiles {
    let contents = tile_contents(description);
    add_missing_tiles(tileset, contents.iter().map(|(key, _)| key), ids);
    let contents: HashMap<Key, TileContent> = contents.into_iter().collect();
    let mut lost = LostTiles::default();
    tileset.children.retain_mut(|tile| {
        if tile.name != "tile" {
            return true;
        }
        let Some(key) = key_of(tile) else { return true };
        let Some(&content) = contents.get(&key) else { return clear_lost_tile(tile, key, &mut lost) };
        set_image(tile, content);
        if let Some(animation) = content.animation {
            tile.child_mut("animation", &[]).children = frame_elements(animation, description, ids);
        }
        true
    });
    record_ids(tileset, ids);
    // Tiled sizes its view of the tiles by the largest.
    for (total, side) in [("tilewidth", "width"), ("tileheight", "height")] {
        let sides = tiles(tileset).filter_map(|tile| tile.number(side).or_else(|| tile.child("image")?.number(side)));
        tileset.set(total, sides.max().unwrap_or(1));
    }
    tileset.set("tilecount", tiles(tileset).count());
    lost
}

/// Adds a tile without an image for each key that has none.
/// New tiles go after the others, whose order the user may have chosen.
fn add_missing_tiles<'a>(tileset: &mut Element, keys: impl Iterator<Item = &'a Key>, ids: &mut Ids) {
    let present: HashSet<Key> = tiles(tileset).filter_map(key_of).collect();
    let mut new_tiles = Vec::new();
    for key in keys.filter(|key| !present.contains(key)) {
        let mut tile = Element::new("tile", &[("id", &ids.get_or_assign(key))]);
        let (kind, name) = key;
        let property = Element::new("property", &[("name", kind), ("value", name)]);
        tile.child_mut("properties", &[]).children.push(property);
        new_tiles.push(tile);
    }
    let index = tileset.children.iter().rposition(|child| child.name != "wangsets").map_or(0, |last| last + 1);
    tileset.children.splice(index..index, new_tiles);
}

/// Points a tile at the rectangle of its sprite on its page.
fn set_image(tile: &mut Element, TileContent { page, image, .. }: TileContent) {
    let rectangle = [image.x, image.y, image.w, image.h];
    // Tiled leaves out a rectangle that is the whole image.
    if rectangle != [0, 0, page.w, page.h] || tile.get("width").is_some() || tile.child("image").is_none() {
        for (key, number) in RECTANGLE_ATTRIBUTES.into_iter().zip(rectangle) {
            tile.set(key, number);
        }
    }
    let picture = tile.child_mut("image", &["objectgroup", "animation"]);
    picture.set("source", &page.name);
    picture.set("width", page.w);
    picture.set("height", page.h);
}

/// The `frame` elements of an animation, each with the id of a tile and a duration.
fn frame_elements(animation: &Animation, description: &Description, ids: &mut Ids) -> Vec<Element> {
    let mut frames = Vec::new();
    let mut exact_time = 0.0;
    let mut rounded_time = 0.0;
    for (frame, duration) in animation.frames.iter().zip(animation.all_durations()) {
        // Tiled takes whole milliseconds, so what is rounded away from one frame goes to the next.
        exact_time += duration;
        let whole = (exact_time - rounded_time).round().max(1.0);
        rounded_time += whole;
        let id = ids.get_or_assign(&(SPRITE, description.stem_of(frame).to_owned()));
        frames.push(Element::new("frame", &[("tileid", &id), ("duration", &whole)]));
    }
    frames
}

/// Takes atlasmith's part from a tile whose art is gone. Returns whether anything of the user's is left.
fn clear_lost_tile(tile: &mut Element, key: Key, lost: &mut LostTiles) -> bool {
    let (kind, name) = key;
    let had_image = tile.child("image").is_some();
    tile.attributes.retain(|(key, _)| !RECTANGLE_ATTRIBUTES.contains(&key.as_str()));
    tile.children.retain(|child| child.name != "image" && (child.name != "animation" || kind == SPRITE));
    let stays = tile.attributes.len() > 1 || tile.children.len() > 1 || properties(tile).count() > 1;
    if had_image && stays {
        lost.emptied.push(name);
    } else if had_image {
        lost.removed.push(name);
    }
    stays
}
