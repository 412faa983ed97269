//! Fresh layouts: the algorithms, paging with groups, pages of their own and powers of two.

use proptest::prelude::*;

use super::{any_items, any_rules, assert_valid, items, options, rules, seeded};
use crate::model::{Algorithm, Effort, Size, TileId};
use crate::pack::{Item, PackError, PackOptions, PageLayout, PageRules, arrange};

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Skyline, Algorithm::Guillotine, Algorithm::Grid];

/// Packs the items, and has the oracle judge the result.
#[track_caller]
fn pack(items: &[Item], groups: &[Vec<TileId>], options: PackOptions) -> Vec<PageLayout> {
    let pages = arrange(items, groups, options).unwrap();
    assert_valid(&pages, items, options.rules);
    pages
}

fn sizes(pages: &[PageLayout]) -> Vec<(u32, u32)> {
    pages.iter().map(|page| (page.size.w, page.size.h)).collect()
}

fn group(tiles: &[usize]) -> Vec<TileId> {
    tiles.iter().copied().map(TileId).collect()
}

fn is_on_one_page(group: &[TileId], pages: &[PageLayout]) -> bool {
    pages.iter().any(|page| group.iter().all(|&tile| page.placements.iter().any(|placed| placed.tile == tile)))
}

#[test]
fn the_skyline_puts_a_cut_up_square_together_again() {
    let items = items(&[(20, 20), (12, 20), (16, 12), (8, 12), (8, 6), (8, 6)]);
    assert_eq!(sizes(&pack(&items, &[], options(rules(32, 32)))), [(32, 32)]);
}

#[test]
fn an_item_rotates_to_fit_only_if_it_may() {
    let options = options(rules(10, 40));
    let mut items = items(&[(5, 5), (30, 10)]);
    assert!(matches!(arrange(&items, &[], options), Err(PackError::TooLarge(tiles)) if tiles == [TileId(1)]));
    items[1].may_rotate = true;
    assert_eq!(sizes(&pack(&items, &[], options)), [(10, 35)]);
}

#[test]
fn the_size_suggested_for_a_single_page_is_enough() {
    let items = items(&[(20, 20); 5]);
    let mut options = PackOptions { single_page: true, ..options(rules(32, 32)) };
    let Err(PackError::NeedsLargerPage(Some(needed))) = arrange(&items, &[], options) else {
        panic!("no size is suggested");
    };
    options.rules.max = needed;
    assert_eq!(pack(&items, &[], options).len(), 1);
}

#[test]
fn groups_whose_tiles_alternate_get_a_page_each() {
    let groups = [group(&[0, 2, 4]), group(&[1, 3, 5])];
    for algorithm in ALGORITHMS {
        let pages = pack(&items(&[(16, 16); 6]), &groups, PackOptions { algorithm, ..options(rules(32, 32)) });
        assert_eq!(pages.len(), 2, "{algorithm}");
        assert!(groups.iter().all(|group| is_on_one_page(group, &pages)), "{algorithm}");
    }
}

#[test]
fn a_tile_is_repeated_when_its_two_groups_cannot_share_a_page() {
    let groups = [group(&[0, 1, 2, 3]), group(&[0, 4, 5, 6])];
    let pages = pack(&items(&[(16, 16); 7]), &groups, options(rules(32, 32)));
    assert_eq!(sizes(&pages), [(32, 32); 2]);
    assert!(groups.iter().all(|group| is_on_one_page(group, &pages)));
}

#[test]
fn a_group_that_fits_no_page_is_spread_without_repeats() {
    let pages = pack(&items(&[(16, 16); 6]), &[group(&[0, 1, 2, 3, 4, 5])], options(rules(32, 32)));
    let counts: Vec<usize> = pages.iter().map(|page| page.placements.len()).collect();
    assert_eq!(counts, [4, 2]);
}

#[test]
fn an_oversize_item_gets_a_page_of_its_own_size() {
    let items = items(&[(8, 8), (100, 10), (8, 8)]);
    let rules = PageRules { border: 1, ..rules(32, 32) };
    let pages = arrange(&items, &[], PackOptions { allows_oversize: true, ..options(rules) }).unwrap();
    assert_valid(&pages, &items, PageRules { max: Size::new(102, 32), ..rules });
    assert_eq!(pages.len(), 2);
    assert_eq!((pages[0].size, pages[0].placements.len()), (Size::new(102, 12), 1));
    assert!(pages[1].size.fits(rules.max));
}

#[test]
fn the_grid_has_equal_cells_in_the_order_of_the_tiles() {
    let options = PackOptions { algorithm: Algorithm::Grid, ..options(PageRules { gap: 2, ..rules(99, 99) }) };
    let pages = pack(&items(&[(4, 4), (10, 3), (3, 8), (1, 1)]), &[], options);
    assert_eq!(sizes(&pages), [(22, 18)]);
    let places: Vec<_> = pages[0].placements.iter().map(|placed| (placed.tile.0, placed.x, placed.y)).collect();
    assert_eq!(places, [(0, 0, 0), (1, 12, 0), (2, 0, 10), (3, 12, 10)]);
}

#[test]
fn a_power_of_two_page_is_the_smallest_that_fits() {
    let items = items(&[(33, 9), (20, 9)]);
    let rules = PageRules { pot: true, ..rules(500, 500) };
    assert_eq!(sizes(&pack(&items, &[], options(rules))), [(64, 16)]);
    assert_eq!(sizes(&pack(&items, &[], options(PageRules { square: true, ..rules }))), [(64, 64)]);
}

#[test]
fn a_largely_empty_power_of_two_page_is_split_unless_that_parts_a_group() {
    let items = items(&[(256, 256), (16, 16)]);
    let options = PackOptions { pot_split: true, ..options(PageRules { pot: true, ..rules(512, 512) }) };
    assert_eq!(sizes(&pack(&items, &[], options)), [(256, 256), (16, 16)]);
    assert_eq!(sizes(&pack(&items, &[group(&[0, 1])], options)), [(512, 256)]);
}

#[test]
fn alike_neighbours_share_their_rows_for_little_area() {
    // Animations of eight frames, whose heights differ by a pixel.
    let frame = |index: u32| (30 + index * 7 % 23, 41 + index / 8 * 37 % 50 - index * 5 % 8 / 6);
    let items = items(&Vec::from_iter((0..2400).map(frame)));
    for rules in [rules(4096, 4096), PageRules { square: true, ..rules(4096, 4096) }] {
        let [tight, alike] = [false, true].map(|neighbours_are_alike| {
            let mut page = pack(&items, &[], PackOptions { neighbours_are_alike, ..options(rules) }).remove(0);
            page.placements.sort_by_key(|placed| placed.tile);
            (page.size.area(), page.placements.windows(2).filter(|pair| pair[0].y == pair[1].y).count())
        });
        assert!(alike.0 * 1000 <= tight.0 * 1015, "{alike:?} against {tight:?}");
        assert!(rules.square || alike.1 > tight.1 + items.len() / 10, "{alike:?} against {tight:?}");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_algorithm_keeps_every_rule(items in any_items(), rules in any_rules()) {
        for algorithm in ALGORITHMS {
            let pages = pack(&items, &[], PackOptions { algorithm, effort: Effort::Fast, ..options(rules) });
            let placed: usize = pages.iter().map(|page| page.placements.len()).sum();
            prop_assert_eq!(placed, items.len());
        }
    }

    #[test]
    fn a_group_that_fits_a_page_stays_on_one(items in any_items(), step in 1..5_usize) {
        // Any three of the items fit a page.
        let tiles: Vec<TileId> = (0..items.len()).map(TileId).collect();
        let groups: Vec<Vec<TileId>> = tiles.windows(3).step_by(step).map(<[_]>::to_vec).collect();
        let pages = pack(&items, &groups, PackOptions { effort: Effort::Fast, ..options(rules(48, 48)) });
        for group in &groups {
            prop_assert!(is_on_one_page(group, &pages), "{:?} is parted", group);
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_search_is_repeatable_and_no_worse_than_its_quick_passes(items in any_items()) {
        let options = options(rules(256, 256));
        let quick = pack(&items, &[], PackOptions { effort: Effort::Fast, ..options });
        let searched = pack(&items, &[], options);
        prop_assert!(searched[0].size.area() <= quick[0].size.area());
        prop_assert_eq!(&searched[0].placements, &pack(&items, &[], options)[0].placements);
    }
}
