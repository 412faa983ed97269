//! `keep-layout`: the layout file becomes wishes for places, and the new layout becomes the file again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::Run;
use super::layout::{Art, Layout};
use super::plan::Plan;
use crate::export::layout_file::{self, KeptPlace, LayoutFile};
use crate::model::{Diagnostic, Effort, Error, ErrorKind, File, FileNames, PageId, Rect, Result, SpriteId};
use crate::pack::{self, Home, Misfit, Occupancy, PageLayout, Placement, Request, Wish};
use crate::support::wording::{counted, first_few, quoted};
use crate::support::{files, limits};

/// A layout file as a run finds it. It is empty if there is none.
pub(super) struct OldPlaces {
    path: PathBuf,
    bytes: Vec<u8>,
    /// What the run starts from. With `--repack`, it is only the user's comments.
    pub text: String,
}

/// Reads the layout file of each scale, or none without `keep-layout`.
pub(super) fn read(Plan { options, layout_folder, .. }: &Plan, atlas: &str, run: &Run) -> Result<Vec<OldPlaces>> {
    let mut all = Vec::new();
    for &scale in options.scale.iter().filter(|_| options.keep_layout) {
        let path = layout_folder.as_ref().unwrap_or(&options.output).join(file_name(atlas, scale));
        let found = if path.is_file() { read_file(&path, run.repack) } else { Ok(Default::default()) };
        let (bytes, text) = match found {
            Err(_) if run.repack && run.force => Default::default(),
            found => found.map_err(|cause| Error::at(ErrorKind::Input, &path, cause))?,
        };
        all.push(OldPlaces { path, bytes, text });
    }
    Ok(all)
}

/// The bytes of a layout file, and the text that the run starts from.
fn read_file(path: &Path, repack: bool) -> Result<(Vec<u8>, String), Diagnostic> {
    let bytes = files::read_bytes(path, limits::LAYOUT_FILE_BYTES)?;
    let text = files::decode_text(&bytes)?;
    if !repack {
        return Ok((bytes, text));
    }
    let comments = LayoutFile::parse(text)?.comments;
    Ok((bytes, LayoutFile { comments, ..LayoutFile::default() }.text()))
}

fn file_name(atlas: &str, scale: f64) -> String {
    FileNames::plain_stem(atlas, scale) + layout_file::SUFFIX
}

pub(super) struct Kept {
    pub file: File,
    /// What holds for as long as the layout stays.
    pub warnings: Vec<String>,
    /// What happened in this run alone.
    pub news: Vec<String>,
}

/// What a layout file says.
#[derive(Default)]
pub(super) struct OldLayout {
    path: PathBuf,
    bytes: Vec<u8>,
    file: LayoutFile,
}

impl OldLayout {
    pub fn parse(OldPlaces { path, bytes, text }: OldPlaces) -> Result<Self> {
        let file = LayoutFile::parse(text).map_err(|fault| Error::at(ErrorKind::Input, &path, fault))?;
        Ok(Self { path, bytes, file })
    }

    pub fn is_empty(&self) -> bool {
        self.file.places.is_empty()
    }

    pub fn has_pieces(&self) -> bool {
        self.file.places.iter().any(|place| place.piece.is_some())
    }

    /// The sprites that have a place as they are. The tiles of `whole` are the whole sprites.
    pub fn whole_sprites(&self, whole: &Art) -> impl Iterator<Item = SpriteId> {
        let claims = claims(whole, &self.file.places).into_iter();
        claims.filter(|claim| matches!(claim.0, Claim::Unchanged | Claim::Renamed)).map(|(_, sprite, ..)| sprite)
    }

    pub fn lay_out(&self, art: &Art) -> Result<Layout, Misfit> {
        let (items, request) = (art.items(), art.request());
        let kept =
            pack::arrange_around(art.sprites(&items), &wishes(art, &self.file.places), &self.file.widths, request)?;
        Ok(Layout::new(kept.pages, kept.homes, request.rules.gap))
    }

    /// The file for the new layout, and what there is to say about that. A one-off run only ever adds to the file.
    pub fn renew(self, art: &Art, atlas: &str, layout: &Layout, is_one_off: bool) -> Kept {
        let name = file_name(atlas, art.scale);
        let warnings = Vec::from_iter(advice(art, atlas, layout));
        let mut new = new_file(art, layout);
        keep_places_of_absent_sprites(art, &self.file, &mut new);

        let mut news = Vec::new();
        if is_one_off && !self.file.has_conflict && !self.file.places.is_empty() {
            let keeps_all = keeps_every_place(&self.file, &new);
            if !keeps_all {
                let fix = "to keep the new places, move the flags to the config";
                news.push(format!("{} stays as it is, though the flags move sprites; {fix}", self.path.display()));
            }
            if !keeps_all || new.places.len() == self.file.places.len() {
                return Kept { file: File::new(name, self.bytes), warnings, news };
            }
        }
        if !self.file.unreadable.is_empty() {
            let lines: Vec<String> = self.file.unreadable.iter().map(|line| quoted(line)).collect();
            news.push(format!(
                "{}: lines that name no place become comments: {}",
                self.path.display(),
                first_few(&lines)
            ));
        }
        let moved = moved_sprites(art, &wishes(art, &self.file.places), layout);
        if !moved.is_empty() {
            let count = counted(moved.len(), "sprite");
            let names = first_few(&moved);
            news.push(format!(
                "{count} had to move, as a merge or the options left no room in the kept place: {names}"
            ));
        }
        new.comments = self.file.comments;
        Kept { file: File::new(name, new.text()), warnings, news }
    }
}

/// Whether every sprite of the `old` file is at the same place in the `new` one.
fn keeps_every_place(old: &LayoutFile, new: &LayoutFile) -> bool {
    fn position(place: &KeptPlace) -> impl Hash + Eq {
        (&place.name, place.piece, place.page, place.rect.x, place.rect.y, place.rotated)
    }
    let positions: HashSet<_> = new.places.iter().map(position).collect();
    old.places.iter().all(|place| positions.contains(&position(place)))
}

/// Carries over the places of the sprites that this run does not have, so that they get them back when they return.
/// A place is forgotten once another sprite has taken any of it.
fn keep_places_of_absent_sprites(art: &Art, old: &LayoutFile, new: &mut LayoutFile) {
    let present: HashSet<&str> = art.sources.iter().map(|source| source.name()).collect();
    let mut absent: BTreeSet<&KeptPlace> = old.places.iter().filter(|place| !present.contains(&*place.name)).collect();
    if absent.is_empty() {
        return;
    }
    for (_, _, _, place) in claims(art, &old.places) {
        // The sprite is still here, under another name.
        absent.remove(place);
    }
    let rules = art.request().rules;
    let footprint =
        |place: &KeptPlace| rules.footprint(place.rect.x, place.rect.y, place.rect.size().rotated_if(place.rotated));
    let area: u64 = old.places.iter().map(|place| footprint(place).size().area()).sum();
    let mut taken = Occupancy::new(area / old.places.len() as u64);
    let mut shown = HashSet::new();
    for place in &new.places {
        taken.take(place.page, footprint(place));
        shown.insert((place.page, place.rect, place.rotated, place.pixels));
    }
    for place in absent {
        let is_duplicate = shown.contains(&(place.page, place.rect, place.rotated, place.pixels));
        if is_duplicate || taken.is_free(place.page, footprint(place)) {
            new.places.push(place.clone());
            if let Some(&width) = old.widths.get(&place.page) {
                new.widths.entry(place.page).or_insert(width);
            }
        }
    }
}

/// Why a sprite wishes for a place, from the strongest claim down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Unchanged,
    Repainted,
    Renamed,
    Grown,
}

/// Each with its sprite and part, the strongest first.
fn claims<'a>(art: &Art, places: &'a [KeptPlace]) -> Vec<(Claim, SpriteId, usize, &'a KeptPlace)> {
    let ids: HashMap<&str, SpriteId> = SpriteId::of_each(art.sources).map(|(id, one)| (one.name(), id)).collect();
    let (mut claims, mut known) = (Vec::new(), HashSet::new());
    let mut vacated: HashMap<_, Vec<&KeptPlace>> = HashMap::new();
    for place in places.iter().rev() {
        let Some(&sprite) = ids.get(place.name.as_str()) else {
            vacated.entry((place.pixels, place.rect.size())).or_default().push(place);
            continue;
        };
        let part = place.piece.unwrap_or(0);
        let Some(&tile) = art.tiles.of_sprite[sprite].get(part) else { continue };
        let tile = &art.tiles.list[tile];
        let claim = if (tile.hash as u32, tile.size) == (place.pixels, place.rect.size()) {
            Claim::Unchanged
        } else if tile.size.fits(place.rect.size()) {
            Claim::Repainted
        } else {
            Claim::Grown
        };
        known.insert(sprite);
        claims.push((claim, sprite, part, place));
    }
    for (sprite, _) in SpriteId::of_each(art.sources).filter(|(sprite, _)| !known.contains(sprite)) {
        for (part, tile) in art.tiles.of(sprite).enumerate() {
            if let Some(place) = vacated.get_mut(&(tile.hash as u32, tile.size)).and_then(Vec::pop) {
                claims.push((Claim::Renamed, sprite, part, place));
            }
        }
    }
    claims.sort();
    claims
}

fn wishes(art: &Art, places: &[KeptPlace]) -> Vec<Wish> {
    let mut wishes = Vec::with_capacity(places.len());
    for (claim, sprite, part, &KeptPlace { page, rect, rotated, .. }) in claims(art, places) {
        let placement = Placement { tile: art.tiles.of_sprite[sprite][part], x: rect.x, y: rect.y, rotated };
        wishes.push(Wish { sprite, part, home: Home { page, placement }, is_firm: claim == Claim::Unchanged });
    }
    wishes
}

/// The unchanged sprites of which a part got none of its places.
fn moved_sprites<'a>(art: &'a Art, wishes: &[Wish], layout: &Layout) -> Vec<&'a str> {
    let mut moved = Vec::new();
    for firm in wishes.chunk_by(|a, b| a.sprite == b.sprite && b.is_firm).filter(|wishes| wishes[0].is_firm) {
        let (homes, by_part) = (&layout.homes[firm[0].sprite], firm.chunk_by(|a, b| a.part == b.part));
        let is_granted =
            |wish: &Wish| wish.home == Home { page: layout.numbers[homes[wish.part].page], ..homes[wish.part] };
        if by_part.clone().count() == homes.len() && by_part.clone().any(|wishes| !wishes.iter().any(is_granted)) {
            moved.push(art.sources[firm[0].sprite].name());
        }
    }
    moved
}

/// Nothing moves unasked, so this says when asking would pay.
fn advice(art: &Art, atlas: &str, layout: &Layout) -> Option<String> {
    let name = art.options.file_names().stem(atlas, None, art.scale, None);
    if let Some((missing, _)) = PageId::of_each(&layout.numbers).find(|(page, number)| page != *number) {
        let page = art.options.file_names().stem(atlas, Some(missing), art.scale, None);
        return Some(format!(
            "{name} has no {page}.{}, since its sprites are gone; --repack closes the gap",
            art.options.image_format[0]
        ));
    }
    let area = |pages: &[PageLayout]| pages.iter().map(|page| page.size.area()).sum::<u64>();
    let (items, kept) = (art.items(), layout.area());
    let saves_a_fifth = |fresh: u64| fresh * 5 <= kept * 4;
    if !saves_a_fifth(items.iter().map(|item| item.size.area()).sum()) {
        return None;
    }
    let request = Request { effort: art.options.effort.min(Effort::Default), ..art.request() };
    let fresh = area(&pack::arrange(&items, &art.sprites(&items).tile_groups(), request).ok()?);
    let percent = 100 - (fresh * 100).div_ceil(kept).min(100);
    saves_a_fifth(fresh).then(|| format!("a fresh layout of {name} would save {percent}% of its pixels; use --repack"))
}

fn new_file(art: &Art, layout: &Layout) -> LayoutFile {
    let widths = layout.numbers.iter().zip(&layout.pages).map(|(&number, page)| (number, page.size.w));
    let mut file = LayoutFile { widths: widths.collect(), ..LayoutFile::default() };
    for (sprite, homes) in layout.homes.by_sprite() {
        for (part, (&Home { page, placement }, tile)) in homes.iter().zip(art.tiles.of(sprite)).enumerate() {
            file.places.push(KeptPlace {
                name: art.sources[sprite].name().to_owned(),
                piece: (homes.len() > 1).then_some(part),
                page: layout.numbers[page],
                rect: Rect::new(placement.x, placement.y, tile.size),
                rotated: placement.rotated,
                pixels: tile.hash as u32,
            });
        }
    }
    file
}
