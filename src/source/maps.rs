//! Which files are maps, and which sprite each part of them belongs to.

use std::collections::{HashMap, HashSet};

use super::open::{OpenFile, OpenFiles};
use super::{Part, Source, SourceFile, hash_with};
use crate::config::Options;
use crate::model::{Diagnostic, MapKind, SpriteId, diagnostic, fault};
use crate::support::names;
use crate::support::wording::{counted, first_few};

/// For `hero_n`, the place of its kind and `hero`. Of two suffixes that fit, the longer counts.
pub(super) fn split_suffix<'a>(stem: &'a str, kinds: &[MapKind]) -> Option<(usize, &'a str)> {
    let fitting =
        kinds.iter().enumerate().filter_map(|(at, kind)| Some((at, names::strip_ending(stem, &kind.suffix)?)));
    fitting.min_by_key(|(_, sprite)| sprite.len())
}

/// The stems of the files and regions that are maps, each with the place of its kind.
#[derive(Default)]
pub(super) struct MapNames<'a>(HashMap<&'a str, usize>);

impl<'a> MapNames<'a> {
    /// `arrow_n.png` without an `arrow.png` may well point north, so it stays a sprite.
    pub fn new(files: &'a [SourceFile], options: &Options, warnings: &mut Vec<Diagnostic>) -> Self {
        let (mut maps, mut stems, mut strays) = (Self::default(), HashSet::new(), Vec::new());
        for file in files.iter().filter(|_| !options.map.is_empty()) {
            stems.insert(file.picture_stem(options));
            stems.extend(file.regions().iter().map(|region| names::without_png(&region.image.name)));
        }
        let is_map = |stem| split_suffix(stem, &options.map).is_some_and(|(_, sprite)| stems.contains(sprite));
        for &stem in &stems {
            match split_suffix(stem, &options.map) {
                Some((kind, sprite)) if stems.contains(sprite) && !is_map(sprite) => _ = maps.0.insert(stem, kind),
                Some(_) => strays.push(stem),
                None => {}
            }
        }
        if !strays.is_empty() {
            strays.sort_unstable_by(|a, b| names::natural_order(a, b));
            let (count, strays) = (counted(strays.len(), "image"), first_few(&strays));
            warnings.push(diagnostic!(
                MapAsSprite,
                "packed as sprites, for want of one to be a map of: {count} named {strays}; rename or exclude them"
            ));
        }
        maps
    }

    pub fn kind_of(&self, stem: &str) -> Option<usize> {
        if self.0.is_empty() { None } else { self.0.get(stem).copied() }
    }
}

/// The maps of one kind, cut as their sprites are.
pub(crate) struct MapSources<'a> {
    pub sources: Vec<Source<'a>>,
    /// For each of them, the sprite that it belongs to.
    pub sprites: Vec<SpriteId>,
    pub files: OpenFiles<'a>,
}

impl Source<'_> {
    /// The stem of its file or region.
    fn picture_stem(&self) -> &str {
        if matches!(self.part, Part::Inside(_) | Part::Region(_)) { self.path_stem() } else { self.file.stem() }
    }
}

/// `maps` are whole files, frames and regions, in the order of their files.
pub(super) fn pair<'a>(
    sprites: &[Source<'a>],
    art: &OpenFiles,
    (maps, files): (Vec<Source<'a>>, Vec<OpenFile<'a>>),
    kind: &MapKind,
    faults: &mut Vec<Diagnostic>,
) -> MapSources<'a> {
    let mut by_picture: HashMap<&str, Vec<&Source>> = HashMap::new();
    for map in &maps {
        let stem = map.picture_stem();
        let known = by_picture.entry(&stem[..stem.len() - kind.suffix.len()]).or_default();
        match known.first() {
            Some(other) if other.file_index != map.file_index || !matches!(map.part, Part::Frame(_)) => {
                let cause =
                    fault!("{} is the {} map of the same sprite; exclude one", other.file.file.display(), kind.name);
                faults.push(map.file.fault(cause));
            }
            _ => known.push(map),
        }
    }
    let (mut sources, mut owners) = (Vec::new(), Vec::new());
    for (id, sprite) in SpriteId::of_each(sprites) {
        let Some(pictures) = by_picture.get(sprite.picture_stem()) else { continue };
        match map_of(sprite, art, pictures) {
            Ok(map) => {
                sources.push(map);
                owners.push(id);
            }
            Err(cause) => faults.push(pictures[0].file.fault(cause)),
        }
    }
    MapSources { files: OpenFiles::new(files, &sources), sources, sprites: owners }
}

fn map_of<'a>(sprite: &Source, art: &OpenFiles, pictures: &[&Source<'a>]) -> Result<Source<'a>, Diagnostic> {
    let (frame, frames) = match sprite.part {
        Part::Frame(number) => (number as usize, art.sources_of(sprite.file_index).len()),
        _ => (0, 1),
    };
    let name = sprite.file.file.display();
    let map = match pictures.get(frame) {
        Some(&map) if pictures.len() == frames => map,
        _ => {
            return Err(fault!(
                "this map has {}, but {name} has {frames}; make them equal",
                counted(pictures.len(), "frame")
            ));
        }
    };
    let (cut, size) = match sprite.part {
        Part::Cell(rect) | Part::Island(_, rect) => (Some(rect), art.size_of(sprite.file_index)),
        _ => (None, sprite.size),
    };
    if map.size != size {
        return Err(fault!("this map is {}, but {name} is {size}; give them one size", map.size));
    }
    match cut {
        None => Ok(map.clone()),
        Some(rect) if map.part == Part::Whole => {
            Ok(Source { part: Part::Cell(rect), size: rect.size(), hash: hash_with(map.hash, rect), ..map.clone() })
        }
        Some(_) => Err(fault!("it cannot be cut as {name} is; make it a plain image")),
    }
}
