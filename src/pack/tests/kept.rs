//! Layouts around kept placements. Each sprite here is whole.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::{any_items, any_rules, assert_valid, items, options, rules, seeded};
use crate::model::{Effort, PageId, Parts, Size, SpriteId, TileId};
use crate::pack::keep::KeptLayout;
use crate::pack::{
    Item, PackError, PackOptions, Placement, PreferredPlacement, SpriteItems, SpriteLocation, arrange_around,
};

/// The parts of sprites that show these tiles.
fn showing(tiles: impl IntoIterator<Item = usize>) -> Parts<TileId> {
    let mut parts = Parts::default();
    for tile in tiles {
        parts.push([TileId(tile)]);
    }
    parts
}

/// An upright place on the first page.
fn place(tile: usize, x: u32, y: u32) -> SpriteLocation {
    SpriteLocation { page: PageId(0), placement: Placement { tile: TileId(tile), x, y, rotated: false } }
}

fn firm(sprite: usize, location: SpriteLocation) -> PreferredPlacement {
    PreferredPlacement {
        sprite: SpriteId(sprite),
        part: 0,
        location,
        page_kind: crate::model::PageKind::ORDINARY,
        is_firm: true,
    }
}

fn loose(sprite: usize, location: SpriteLocation) -> PreferredPlacement {
    PreferredPlacement { is_firm: false, ..firm(sprite, location) }
}

/// Packs sprites that show these tiles around a first page that was 20 wide, and has the oracle judge the result.
#[track_caller]
fn locations(items: &[Item], tiles: &[usize], preferred: &[PreferredPlacement]) -> Vec<SpriteLocation> {
    let sprites = SpriteItems { items, tiles: &showing(tiles.iter().copied()), groups: &[] };
    let options = options(rules(64, 64));
    let layout = arrange_around(sprites, preferred, &BTreeMap::from([(PageId(0), 20)]), options).unwrap();
    assert_valid(layout.pages.values(), items, options.rules);
    layout.locations.all
}

/// Packs one sprite for each item, with the sprites of an earlier layout firmly in their places.
#[track_caller]
fn pack_after(earlier: Option<&KeptLayout>, items: &[Item], options: PackOptions) -> KeptLayout {
    let mut preferred = Vec::new();
    let mut widths = BTreeMap::new();
    if let Some(earlier) = earlier {
        preferred.extend(earlier.locations.all.iter().enumerate().map(|(sprite, &location)| firm(sprite, location)));
        widths.extend(earlier.pages.iter().map(|(&number, page)| (number, page.size.w)));
    }
    let sprites = SpriteItems { items, tiles: &showing(0..items.len()), groups: &[] };
    let layout = arrange_around(sprites, &preferred, &widths, options).unwrap();
    assert_valid(layout.pages.values(), items, options.rules);
    layout
}

fn page_sizes(layout: &KeptLayout) -> Vec<(PageId, Size)> {
    layout.pages.iter().map(|(&number, page)| (number, page.size)).collect()
}

#[test]
fn a_firm_placement_beats_the_loose_one_after_it() {
    // The caller lists the firm ones first. The order of the sprites plays no part.
    let found = locations(&items(&[(10, 10); 2]), &[0, 1], &[firm(1, place(1, 0, 0)), loose(0, place(0, 5, 5))]);
    assert_eq!(found, [place(0, 10, 0), place(1, 0, 0)]);
}

#[test]
fn only_a_firm_placement_widens_its_page() {
    let items = items(&[(10, 10); 2]);
    let first = firm(0, place(0, 0, 0));
    assert_eq!(locations(&items, &[0, 1], &[first, firm(1, place(1, 15, 0))])[1], place(1, 15, 0));
    assert_eq!(locations(&items, &[0, 1], &[first, loose(1, place(1, 15, 0))])[1], place(1, 10, 0));
}

#[test]
fn only_a_firm_placement_keeps_a_second_copy_of_a_tile() {
    let items = items(&[(10, 10)]);
    let first = firm(0, place(0, 0, 0));
    assert_eq!(locations(&items, &[0, 0], &[first, firm(1, place(0, 10, 0))])[1], place(0, 10, 0));
    assert_eq!(locations(&items, &[0, 0], &[first, loose(1, place(0, 10, 0))])[1], place(0, 0, 0));
}

#[test]
fn a_new_page_takes_the_lowest_free_number() {
    let on_second_page = SpriteLocation { page: PageId(1), ..place(0, 0, 0) };
    let found = locations(&items(&[(60, 60); 3]), &[0, 1, 2], &[firm(0, on_second_page)]);
    let pages: Vec<usize> = found.iter().map(|location| location.page.0).collect();
    assert_eq!(pages, [1, 0, 2]);
}

#[test]
fn a_single_page_fails_rather_than_move_a_kept_sprite() {
    let sprites = SpriteItems { items: &items(&[(10, 10); 2]), tiles: &showing(0..2), groups: &[] };
    let options = PackOptions { single_page: true, ..options(rules(20, 10)) };
    let result = arrange_around(sprites, &[firm(0, place(0, 5, 0))], &BTreeMap::new(), options);
    assert!(matches!(result, Err(PackError::NoRoomAroundKept)));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn new_sprites_move_no_old_one_and_the_result_is_a_fixed_point(items in any_items(), rules in any_rules()) {
        let options = PackOptions { effort: Effort::Fast, ..options(rules) };
        let old_count = items.len().div_ceil(2);
        let old = pack_after(None, &items[..old_count], options);
        let grown = pack_after(Some(&old), &items, options);
        prop_assert_eq!(&grown.locations.all[..old_count], &old.locations.all[..]);

        let again = pack_after(Some(&grown), &items, options);
        prop_assert_eq!(&again.locations.all, &grown.locations.all);
        prop_assert_eq!(page_sizes(&again), page_sizes(&grown));
    }
}
