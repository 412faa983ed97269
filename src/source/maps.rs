//! Finds the files that are maps, such as normal maps, and pairs each sprite with the matching part of its map.

use std::collections::{HashMap, HashSet};

use super::open::{OpenFile, OpenFiles};
use super::sheet::nine_patch;
use super::{Part, Source, SourceFile, hash_with};
use crate::config::Options;
use crate::model::{Diagnostic, MapKind, SpriteId, diagnostic};
use crate::support::names;
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few};

/// Splits a map's stem, such as `hero_n`, into the index of its kind and the sprite's stem, `hero`. If the suffixes of
/// several kinds fit, the longest counts.
pub(super) fn split_map_suffix<'a>(stem: &'a str, kinds: &[MapKind]) -> Option<(usize, &'a str)> {
    let split = |(index, kind): (usize, &MapKind)| Some((index, names::strip_ending(stem, &kind.suffix)?));
    kinds.iter().enumerate().filter_map(split).min_by_key(|(_, sprite)| sprite.len())
}

/// The stems of the files and regions that are maps, each with the index of its kind in the options.
#[derive(Default)]
pub(super) struct MapNames<'a>(HashMap<&'a str, usize>);

impl<'a> MapNames<'a> {
    /// Finds the maps among the files. A name with a map's suffix is a map only if its sprite exists, and otherwise
    /// gets a warning: `arrow_n.png` without an `arrow.png` may well be an arrow that points north.
    pub fn new(files: &'a [SourceFile], options: &Options, warnings: &mut Vec<Diagnostic>) -> Self {
        if options.map.is_empty() {
            return Self::default();
        }
        let mut stems = HashSet::new();
        for file in files {
            stems.insert(file.picture_stem(options));
            stems.extend(file.regions().iter().map(|region| names::without_png(&region.image.name)));
        }

        let is_map = |stem| split_map_suffix(stem, &options.map).is_some_and(|(_, sprite)| stems.contains(sprite));
        let mut kinds = HashMap::new();
        let mut without_sprite = Vec::new();
        for &stem in &stems {
            let Some((kind, sprite)) = split_map_suffix(stem, &options.map) else { continue };
            if stems.contains(sprite) && !is_map(sprite) {
                kinds.insert(stem, kind);
            } else {
                without_sprite.push(stem);
            }
        }

        if !without_sprite.is_empty() {
            without_sprite.order_by(|a, b| names::natural_order(a, b));
            let count = counted(without_sprite.len(), "image");
            let names = first_few(&without_sprite);
            warnings.push(diagnostic!(
                MapAsSprite,
                "packed as sprites, for want of one to be a map of: {count} named {names}; rename or exclude them"
            ));
        }
        Self(kinds)
    }

    /// The index of the kind of map that a stem names, or `None` if it names a sprite.
    pub fn kind_of(&self, stem: &str) -> Option<usize> {
        // Most atlases have no maps, and then no name needs hashing.
        if self.0.is_empty() { None } else { self.0.get(stem).copied() }
    }
}

/// The maps of one kind, each cut out of its file as its sprite is.
pub(crate) struct MapSources<'a> {
    /// The maps.
    pub sources: Vec<Source<'a>>,
    /// For each map in `sources`, the sprite that it belongs to.
    pub sprites: Vec<SpriteId>,
    /// The files that hold the maps.
    pub files: OpenFiles<'a>,
}

impl Source<'_> {
    /// The stem of the whole file or region that the source is part of. Maps are paired with sprites by this.
    fn picture_stem(&self, options: &Options) -> &str {
        if self.is_region() { self.path_stem() } else { self.file.picture_stem(options) }
    }

    /// For a layer or a slice, what finds its counterpart in the file of `map`: that file, its path, and its frame.
    fn split_key(&self, map: &Source) -> Option<(u32, &str, Option<u32>)> {
        let Part::Split(_, frame) = self.part else { return None };
        Some((map.file_index, self.path_in_file()?, frame))
    }
}

/// Gives each sprite its map of one kind, if it has one. `maps` are whole files, frames and regions, not yet sliced,
/// in the order of their files.
pub(super) fn pair_with_sprites<'a>(
    sprites: &[Source<'a>],
    sprite_files: &OpenFiles,
    maps: &[Source<'a>],
    map_files: Vec<OpenFile<'a>>,
    kind: &MapKind,
    options: &Options,
    faults: &mut Vec<Diagnostic>,
) -> MapSources<'a> {
    let frames_by_sprite = group_by_sprite_stem(maps, kind, options, faults);
    let split_maps: HashMap<_, &Source> = maps.iter().filter_map(|map| Some((map.split_key(map)?, map))).collect();
    let mut faulty_maps = HashSet::new();
    let mut sources = Vec::new();
    let mut owners = Vec::new();
    for (id, sprite) in SpriteId::of_each(sprites) {
        let Some(map_frames) = frames_by_sprite.get(sprite.picture_stem(options)) else { continue };
        let map = match sprite.split_key(map_frames[0]) {
            Some(key) => matching_split_part(sprite, split_maps.get(&key).copied()),
            None => matching_part(sprite, sprite_files, map_frames),
        };
        match map {
            Ok(map) => {
                sources.push(map);
                owners.push(id);
            }
            Err(fault) if sprite.path_in_file().is_none() || faulty_maps.insert(map_frames[0].file_index) => {
                faults.push(map_frames[0].file.locate(fault));
            }
            Err(_) => {}
        }
    }
    MapSources { files: OpenFiles::new(map_files, &sources), sources, sprites: owners }
}

/// The frames of each map, by the stem of its sprite. A still has one frame. A second map for one stem is a fault.
fn group_by_sprite_stem<'m, 'a>(
    maps: &'m [Source<'a>],
    kind: &MapKind,
    options: &Options,
    faults: &mut Vec<Diagnostic>,
) -> HashMap<&'m str, Vec<&'m Source<'a>>> {
    let mut groups: HashMap<&str, Vec<&Source>> = HashMap::new();
    for map in maps {
        let map_stem = map.picture_stem(options);
        let sprite_stem = &map_stem[..map_stem.len() - kind.suffix.len()];
        let frames = groups.entry(sprite_stem).or_default();
        if let Some(first) = frames.first()
            && (first.file_index != map.file_index || !matches!(map.part, Part::Frame(_) | Part::Split(..)))
        {
            let other = first.file.disk_path.display();
            let fault = diagnostic!(InvalidMap, "{other} is the {} map of the same sprite; exclude one", kind.name);
            faults.push(map.file.locate(fault));
        } else {
            frames.push(map);
        }
    }
    groups
}

/// Checks the layer or slice of a map that has the path and the frame of a sprite's, if there is one.
fn matching_split_part<'a>(sprite: &Source, map: Option<&Source<'a>>) -> Result<Source<'a>, Diagnostic> {
    map.filter(|map| map.size == sprite.size).cloned().ok_or_else(|| {
        let cause = format!("this map has nothing of the name and the size of {}", sprite.label());
        diagnostic!(InvalidMap, "{cause}; give it the same layers, slices and frames")
    })
}

/// The part of a map that goes with a sprite: the frame with the same number, or the same rectangle of a sheet.
fn matching_part<'a>(
    sprite: &Source,
    sprite_files: &OpenFiles,
    map_frames: &[&Source<'a>],
) -> Result<Source<'a>, Diagnostic> {
    let sprite_file = sprite.file.disk_path.display();
    let mut frame = 0;
    let mut frame_count = 1;
    if let Part::Frame(number) = sprite.part {
        frame = number as usize;
        frame_count = sprite_files.sources_of(sprite.file_index).len();
    }
    if map_frames.len() != frame_count || frame >= frame_count {
        let frames = counted(map_frames.len(), "frame");
        return Err(diagnostic!(
            InvalidMap,
            "this map has {frames}, but {sprite_file} has {frame_count}; make them equal"
        ));
    }
    let map = map_frames[frame];
    if map.part == Part::Whole
        && map.file.stem_of_nine_patch().is_some()
        && let Some(inside) = nine_patch::inside_frame(map.size)
        && inside.size() == sprite.size
    {
        let part = Part::Inside(inside);
        return Ok(Source { part, size: sprite.size, hash: hash_with(map.hash, part), ..map.clone() });
    }

    let rect_in_sheet = match sprite.part {
        Part::Cell(rect) | Part::Island(_, rect) => Some(rect),
        _ => None,
    };
    let size = if rect_in_sheet.is_some() { sprite_files.size_of(sprite.file_index) } else { sprite.size };
    if map.size != size {
        return Err(diagnostic!(
            InvalidMap,
            "this map is {}, but {sprite_file} is {size}; give them one size",
            map.size
        ));
    }

    let Some(rect) = rect_in_sheet else { return Ok(map.clone()) };
    if map.part != Part::Whole {
        return Err(diagnostic!(InvalidMap, "it cannot be cut as {sprite_file} is; make it a plain image"));
    }
    Ok(Source { part: Part::Cell(rect), size: rect.size(), hash: hash_with(map.hash, rect), ..map.clone() })
}
