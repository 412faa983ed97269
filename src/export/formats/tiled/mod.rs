//! A Tiled tileset with a tile for each sprite and each animation. Maps store the ids of tiles, and users add to the
//! file in Tiled, so it is merged into.

mod ids;
mod xml;

use std::collections::{HashMap, HashSet};

use self::ids::{ANIMATION, Ids, Key, SPRITE, key_of, properties, read, record_ids, tiles};
use self::xml::Element;
use super::{Abilities, Audit, Exporter, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::page_needs;
use crate::export::shared::{Merged, SharedFolder, shared_file};
use crate::export::text::{XML_DECLARATION, rendered, xml_objection};
use crate::model::{Animation, Atlas, AtlasImage, Description, Diagnostic, FileNames, Result, diagnostic};
use crate::support::wording::first_few;

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".tsx",
    abilities: Abilities {
        rotation: Rotation::Never,
        premultiplied_alpha: Premultiplied::Refused,
        pages: page_needs::TILED,
        shapes: ShapeSupport::NONE,
    },
    check,
    write: Writer::Shared(merge),
};

const RECTANGLE: [&str; 4] = ["x", "y", "width", "height"];

fn check(audit: &mut Audit) {
    audit.refuse_names("tiled", xml_objection);
    audit.refuse_animation_names("tiled", xml_objection);
    audit.refuse_clashes("tile", &audit.sprite_names(str::to_owned));
    if let Some(source) = audit.sources.iter().find(|source| source.settings().trim == Some(true)) {
        audit.refuse(source, "Tiled would misplace a trimmed sprite; drop trim = true from its rule".into());
    }
}

fn merge(descriptions: &[Description], folder: &SharedFolder, merged: &mut Merged) -> Result<()> {
    let mut first_ids: Option<Ids> = None;
    for description in descriptions {
        // Maps name the file, so it has no hash.
        let stem = FileNames::plain_stem(&description.name, description.pages[0].atlas.scale);
        let name = format!("{stem}{}", EXPORTER.suffix);
        let found = folder.read(&name)?;
        let (before, mut ids) = match &found {
            Some(found) => read(&found.text).map_err(|cause| found.error(cause))?,
            None => (blank(&stem), Ids::default()),
        };
        // Every scale has the ids of the first, so that a map can take any.
        if let Some(first_ids) = &first_ids {
            ids.follow(first_ids);
        }
        let mut tileset = before.clone();
        let gone = update(&mut tileset, description, &mut ids);
        gone.report(&folder.label(&name), &mut merged.warnings);
        first_ids.get_or_insert(ids);
        let text = || XML_DECLARATION.to_owned() + &rendered(|out| tileset.write(out, 0));
        merged.files.push(shared_file(name, found, tileset != before, text));
    }
    Ok(())
}

fn blank(name: &str) -> Element {
    let mut tileset = Element::new("tileset", &[("version", &"1.9"), ("name", &name)]);
    for key in ["tilewidth", "tileheight", "tilecount", "columns"] {
        tileset.set(key, 0);
    }
    tileset.children.push(Element::new("grid", &[("orientation", &"orthogonal"), ("width", &1), ("height", &1)]));
    tileset
}

/// What a tile shows.
#[derive(Clone, Copy)]
struct Look<'a> {
    page: &'a Atlas,
    image: &'a AtlasImage,
    animation: Option<&'a Animation>,
}

/// The sprites in natural order, and then the animations.
fn looks(description: &Description) -> Vec<(Key, Look<'_>)> {
    let (mut looks, mut by_name) = (Vec::new(), HashMap::new());
    for placed in description.images() {
        let look = Look { page: &description.pages[placed.page].atlas, image: placed.image, animation: None };
        by_name.insert(&look.image.name, look);
        looks.push(((SPRITE, description.stem_of(&look.image.name).to_owned()), look));
    }
    for animation in &description.animations {
        let look = Look { animation: Some(animation), ..by_name[&animation.frames[0]] };
        looks.push(((ANIMATION, animation.name.clone()), look));
    }
    looks
}

/// The names of the tiles that lose their picture in this run.
#[derive(Default)]
struct Gone {
    removed: Vec<String>,
    /// Those to which the user has added something.
    emptied: Vec<String>,
}

impl Gone {
    fn report(self, file: &str, warnings: &mut Vec<Diagnostic>) {
        for (names, what, fix) in [
            (self.removed, "are removed", "maps that use them show a gap until they return"),
            (
                self.emptied,
                "stay without an image, for what was added to them",
                "delete them in Tiled, or bring the art back",
            ),
        ] {
            if !names.is_empty() {
                warnings.push(
                    diagnostic!(ReferencesLost, "{file}: tiles whose art is gone {what}: {}; {fix}", first_few(&names))
                        .of_sprites(names),
                );
            }
        }
    }
}

fn update(tileset: &mut Element, description: &Description, ids: &mut Ids) -> Gone {
    let looks = looks(description);
    add_missing_tiles(tileset, looks.iter().map(|(key, _)| key), ids);
    let (looks, mut gone) = (HashMap::<Key, Look>::from_iter(looks), Gone::default());
    tileset.children.retain_mut(|tile| {
        let Some(key) = key_of(tile).filter(|_| tile.name == "tile") else { return true };
        let Some(&look) = looks.get(&key) else { return retire(tile, key, &mut gone) };
        show(tile, look);
        if let Some(animation) = look.animation {
            tile.child_mut("animation", &[]).children = frames(animation, description, ids);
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
    gone
}

/// They go after the others, whose order the user may have chosen.
fn add_missing_tiles<'a>(tileset: &mut Element, keys: impl Iterator<Item = &'a Key>, ids: &mut Ids) {
    let present: HashSet<Key> = tiles(tileset).filter_map(key_of).collect();
    let mut new_tiles = Vec::new();
    for key in keys.filter(|key| !present.contains(key)) {
        let mut tile = Element::new("tile", &[("id", &ids.of(key))]);
        tile.child_mut("properties", &[])
            .children
            .push(Element::new("property", &[("name", &key.0), ("value", &key.1)]));
        new_tiles.push(tile);
    }
    let at = tileset.children.iter().rposition(|child| child.name != "wangsets").map_or(0, |last| last + 1);
    tileset.children.splice(at..at, new_tiles);
}

fn show(tile: &mut Element, Look { page, image, .. }: Look) {
    let rectangle = [image.x, image.y, image.w, image.h];
    // Tiled leaves out a rectangle that is the whole image.
    if rectangle != [0, 0, page.w, page.h] || tile.get("width").is_some() || tile.child("image").is_none() {
        RECTANGLE.into_iter().zip(rectangle).for_each(|(key, number)| tile.set(key, number));
    }
    let picture = tile.child_mut("image", &["objectgroup", "animation"]);
    picture.set("source", &page.name);
    picture.set("width", page.w);
    picture.set("height", page.h);
}

fn frames(animation: &Animation, description: &Description, ids: &mut Ids) -> Vec<Element> {
    let mut frames = Vec::new();
    let (mut time, mut shown) = (0.0, 0.0);
    for (frame, duration) in animation.frames.iter().zip(animation.all_durations()) {
        // Tiled takes whole milliseconds, so what is rounded away from one frame goes to the next.
        time += duration;
        let whole = (time - shown).round().max(1.0);
        shown += whole;
        let id = ids.of(&(SPRITE, description.stem_of(frame).to_owned()));
        frames.push(Element::new("frame", &[("tileid", &id), ("duration", &whole)]));
    }
    frames
}

/// Takes atlasmith's part from a tile whose art is gone. Returns whether anything of the user's is left.
fn retire(tile: &mut Element, (kind, name): Key, gone: &mut Gone) -> bool {
    let had_image = tile.child("image").is_some();
    tile.attributes.retain(|(key, _)| !RECTANGLE.contains(&key.as_str()));
    tile.children.retain(|child| child.name != "image" && (child.name != "animation" || kind == SPRITE));
    let stays = tile.attributes.len() > 1 || tile.children.len() > 1 || properties(tile).count() > 1;
    if had_image {
        if stays { &mut gone.emptied } else { &mut gone.removed }.push(name);
    }
    stays
}
