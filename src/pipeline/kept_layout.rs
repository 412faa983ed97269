//! `keep-layout`: sprites ask for the places that the layout file gives them, and the new layout becomes that file again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;

use super::layout::{Layout, LayoutInput};
use super::same_pages;
use crate::export::layout_file::{self, KeptPlace, LayoutFile};
use crate::export::{self, RecordedPlaces};
use crate::model::{
    Diagnostic, Effort, File, FileNames, Notes, PageId, Rect, Remedy, SharedFile, SpriteId, diagnostic,
};
use crate::pack::{self, Occupancy, PackError, PackOptions, Placement, PreferredPlacement, SpriteLocation};
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, first_few, quoted};

/// The name of the layout file for one scale, such as `ui@0.5x.layout`.
pub(crate) fn layout_file_name(atlas: &str, scale: f64) -> String {
    FileNames::plain_stem(atlas, scale) + layout_file::SUFFIX
}

/// A layout file as a run finds it. It is empty if there is none.
#[derive(Default)]
pub(crate) struct OldLayout {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// What the run starts from. With `--repack`, it has no places.
    pub file: LayoutFile,
    /// The places that a format's shared files record. They are read only if `file` has none.
    pub recorded: Option<RecordedPlaces>,
}

impl OldLayout {
    pub(super) fn is_empty(&self) -> bool {
        self.file.places.is_empty()
    }

    pub(super) fn has_pieces(&self) -> bool {
        self.file.places.iter().any(|place| place.piece.is_some())
    }

    /// The sprites that have a place as they are, uncut. The tiles of `whole` are the whole sprites.
    pub(super) fn whole_sprites(&self, whole: &LayoutInput) -> impl Iterator<Item = SpriteId> {
        let claims = claims(whole, &self.file.places).into_iter();
        claims.filter(|claim| matches!(claim.reason, Reason::Unchanged | Reason::Renamed)).map(|claim| claim.sprite)
    }

    /// Makes a layout in which as many sprites as possible stay where they were.
    pub(super) fn lay_out(&self, input: &LayoutInput) -> Result<Layout, PackError> {
        let layout = if input.options.keep_layout { self.around_kept_places(input)? } else { input.lay_out(None)? };
        match &self.recorded {
            Some(recorded) => same_pages::lay_out(input, layout, recorded),
            None => Ok(layout),
        }
    }

    /// Makes a layout around the places of the file.
    fn around_kept_places(&self, input: &LayoutInput) -> Result<Layout, PackError> {
        let items = input.items();
        let pack_options = input.pack_options();
        let preferred = preferred_placements(input, &self.file);
        let kept = pack::arrange_around(input.sprites(&items), &preferred, &self.file.widths, pack_options)?;
        Ok(Layout::new(kept.pages, kept.locations, pack_options.rules.gap))
    }

    /// The layout file as it is to be after this run. A run that `is_one_off` only ever adds to it.
    pub(super) fn updated_file(
        self,
        input: &LayoutInput,
        atlas: &str,
        layout: &Layout,
        is_one_off: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> SharedFile {
        let shared = |bytes: Vec<u8>| SharedFile {
            file: File::new(layout_file_name(atlas, input.scale), bytes),
            notes: Notes::new(),
        };
        let mut new = file_of(input, layout);
        keep_places_of_absent_sprites(input, &self.file, &mut new);

        if is_one_off && !self.file.has_conflict && !self.is_empty() {
            if !keeps_every_place(&self.file, &new) {
                let fix = "to keep the new places, move the flags to the config";
                let path = self.path.display();
                warnings.push(diagnostic!(SpritesMoved, "{path} stays as it is, though the flags move sprites; {fix}"));
                return shared(self.bytes);
            }
            if new.places.len() == self.file.places.len() {
                return shared(self.bytes);
            }
        }
        if !self.file.unreadable.is_empty() {
            let lines: Vec<String> = self.file.unreadable.iter().map(|line| quoted(line)).collect();
            let warning =
                diagnostic!(UnreadableLayoutLine, "lines that name no place become comments: {}", first_few(&lines));
            warnings.push(warning.in_file(&self.path));
        }
        let moved = moved_sprites(input, &preferred_placements(input, &self.file), layout);
        if !moved.is_empty() {
            let count = counted(moved.len(), "sprite");
            let cause = "as a merge or the options left no room in the kept place";
            warnings.push(
                diagnostic!(SpritesMoved, "{count} had to move, {cause}: {}", first_few(&moved)).of_sprites(moved),
            );
        }
        new.comments = self.file.comments;
        shared(new.text().into_bytes())
    }
}

/// A sprite's claim to a place in the layout file. Claims sort from the strongest down.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlaceClaim<'a> {
    reason: Reason,
    sprite: SpriteId,
    /// Which of the sprite's pieces it is for, or 0 for a whole sprite.
    part: usize,
    place: &'a KeptPlace,
}

/// How a sprite relates to the one that had a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Unchanged,
    /// It has other pixels, and still fits.
    Repainted,
    /// It is new, and has the pixels of a sprite that is gone.
    Renamed,
    /// It has other pixels, and needs more room.
    Grown,
}

/// Matches the sprites with the places, first by name and then by pixels. The strongest claims come first.
fn claims<'a>(input: &LayoutInput, places: &'a [KeptPlace]) -> Vec<PlaceClaim<'a>> {
    let by_name: HashMap<&str, SpriteId> =
        SpriteId::of_each(input.sources).map(|(id, source)| (source.name(), id)).collect();
    let mut claims = Vec::new();
    let mut has_place = HashSet::new();
    let mut vacated: HashMap<_, Vec<&KeptPlace>> = HashMap::new();
    for place in places.iter().rev() {
        let Some(&sprite) = by_name.get(place.name.as_str()) else {
            vacated.entry((place.pixel_hash, place.rect.size())).or_default().push(place);
            continue;
        };
        let part = place.piece.unwrap_or(0);
        let Some(&tile) = input.tiles.of_sprite[sprite].get(part) else { continue };
        let tile = &input.tiles.list[tile];
        let reason = if tile.hash as u32 == place.pixel_hash && tile.size == place.rect.size() {
            Reason::Unchanged
        } else if tile.size.fits(place.rect.size()) {
            Reason::Repainted
        } else {
            Reason::Grown
        };
        has_place.insert(sprite);
        claims.push(PlaceClaim { reason, sprite, part, place });
    }
    for (sprite, _) in SpriteId::of_each(input.sources).filter(|(sprite, _)| !has_place.contains(sprite)) {
        for (part, tile) in input.tiles.of(sprite).enumerate() {
            if let Some(place) = vacated.get_mut(&(tile.hash as u32, tile.size)).and_then(Vec::pop) {
                claims.push(PlaceClaim { reason: Reason::Renamed, sprite, part, place });
            }
        }
    }
    claims.order();
    claims
}

/// The claims in the form that the packing stage takes.
fn preferred_placements(input: &LayoutInput, file: &LayoutFile) -> Vec<PreferredPlacement> {
    let is_atlas_exact = input.options.is_exact();
    let mut preferred = Vec::with_capacity(file.places.len());
    for PlaceClaim { reason, sprite, part, place } in claims(input, &file.places) {
        let mut page_kind = file.kinds.get(&place.page).copied().unwrap_or_default();
        // Once the whole atlas is exact, its exact pages are ordinary ones, and their sprites have no reason to move.
        page_kind.is_exact &= !is_atlas_exact;
        let tile = input.tiles.of_sprite[sprite][part];
        let placement = Placement { tile, x: place.rect.x, y: place.rect.y, rotated: place.rotated };
        let location = SpriteLocation { page: place.page, placement };
        preferred.push(PreferredPlacement { sprite, part, location, page_kind, is_firm: reason == Reason::Unchanged });
    }
    preferred
}

/// The names of the unchanged sprites of which some part did not get its place.
fn moved_sprites<'a>(input: &'a LayoutInput, preferred: &[PreferredPlacement], layout: &Layout) -> Vec<&'a str> {
    let mut moved = Vec::new();
    for of_sprite in preferred.chunk_by(|a, b| a.sprite == b.sprite && b.is_firm).filter(|group| group[0].is_firm) {
        let sprite = of_sprite[0].sprite;
        // A sprite that has gained or lost an exception is meant to move.
        if input.tiles.of(sprite).any(|tile| tile.page_kind != of_sprite[0].page_kind) {
            continue;
        }
        let locations = &layout.locations[sprite];
        let is_granted = |wanted: &PreferredPlacement| {
            let given = locations[wanted.part];
            wanted.location == SpriteLocation { page: layout.numbers[given.page], ..given }
        };
        // After a merge, one part may have two places.
        let by_part: Vec<_> = of_sprite.chunk_by(|a, b| a.part == b.part).collect();
        if by_part.len() == locations.len() && by_part.iter().any(|of_part| !of_part.iter().any(is_granted)) {
            moved.push(input.sources[sprite].name());
        }
    }
    moved
}

/// The warning that `--repack` would pay, if it would. A kept layout never improves by itself.
pub(super) fn repack_advice(input: &LayoutInput, atlas: &str, layout: &Layout) -> Option<Diagnostic> {
    let file_names = input.options.file_names();
    let name = file_names.stem(atlas, None, input.scale, None);
    let is_on_first_page = layout.numbers == [PageId(0)];
    let (repack, price) = if export::ties_sprites_to_pages(&input.options.format) && !is_on_first_page {
        (Remedy::RepackAndForce, ", but scenes lose the sprites that change their page")
    } else {
        (Remedy::Repack, "")
    };
    if let Some((missing, _)) = PageId::of_each(&layout.numbers).find(|(page, number)| page != *number) {
        let page = file_names.stem(atlas, Some(missing), input.scale, None);
        let fix = format!("{repack} closes the gap{price}");
        return Some(diagnostic!(RepackAdvised, "{name} has no page {page}, since its sprites are gone; {fix}"));
    }
    let items = input.items();
    let kept_area = layout.area();
    let saves_a_fifth = |area: u64| area * 5 <= kept_area * 4;
    // No layout is smaller than its sprites, so this spares the search in most runs.
    if !saves_a_fifth(items.iter().map(|item| item.size.area()).sum()) {
        return None;
    }
    let pack_options = PackOptions { effort: input.options.effort.min(Effort::Default), ..input.pack_options() };
    let fresh_pages = pack::arrange(&items, &input.sprites(&items).tile_groups(), pack_options).ok()?;
    let fresh_area: u64 = fresh_pages.iter().map(|page| page.size.area()).sum();
    let percent = 100 - (fresh_area * 100).div_ceil(kept_area).min(100);
    saves_a_fifth(fresh_area).then(|| {
        diagnostic!(RepackAdvised, "a fresh layout of {name} would save {percent}% of its pixels; use {repack}{price}")
    })
}

/// The layout file that describes this layout.
fn file_of(input: &LayoutInput, layout: &Layout) -> LayoutFile {
    let mut file = LayoutFile::default();
    for (&number, page) in layout.numbers.iter().zip(&layout.pages) {
        file.widths.insert(number, page.size.w);
        file.kinds.insert(number, input.tiles.list[page.placements[0].tile].page_kind);
    }
    for (sprite, locations) in layout.locations.by_sprite() {
        for (part, (location, tile)) in locations.iter().zip(input.tiles.of(sprite)).enumerate() {
            file.places.push(KeptPlace {
                name: input.sources[sprite].name().to_owned(),
                piece: (locations.len() > 1).then_some(part),
                page: layout.numbers[location.page],
                rect: Rect::new(location.placement.x, location.placement.y, tile.size),
                rotated: location.placement.rotated,
                pixel_hash: tile.hash as u32,
            });
        }
    }
    file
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
fn keep_places_of_absent_sprites(input: &LayoutInput, old: &LayoutFile, new: &mut LayoutFile) {
    let present: HashSet<&str> = input.sources.iter().map(|source| source.name()).collect();
    let mut absent: BTreeSet<&KeptPlace> = old.places.iter().filter(|place| !present.contains(&*place.name)).collect();
    if absent.is_empty() {
        return;
    }
    for claim in claims(input, &old.places) {
        // The sprite is still here, under another name.
        absent.remove(claim.place);
    }
    let rules = input.pack_options().rules;
    let footprint =
        |place: &KeptPlace| rules.footprint(place.rect.x, place.rect.y, place.rect.size().rotated_if(place.rotated));
    let area: u64 = old.places.iter().map(|place| footprint(place).size().area()).sum();
    let mut taken = Occupancy::new(area / old.places.len() as u64);
    let mut shown = HashSet::new();
    for place in &new.places {
        taken.take(place.page, footprint(place));
        shown.insert((place.page, place.rect, place.rotated, place.pixel_hash));
    }
    for place in absent {
        let is_duplicate = shown.contains(&(place.page, place.rect, place.rotated, place.pixel_hash));
        if is_duplicate || taken.is_free(place.page, footprint(place)) {
            new.places.push(place.clone());
            if let Some(&width) = old.widths.get(&place.page) {
                new.widths.entry(place.page).or_insert(width);
            }
        }
    }
}
