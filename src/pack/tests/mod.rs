//! Tests of the packing stage, and what they share. Layouts are judged by a naive oracle, not by `check`.

mod fresh;
mod kept;
mod space;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Item, PackOptions, PageLayout, PageRules};
use crate::model::{Algorithm, Effort, Rect, Size};

/// A property test that tries the same cases in every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

/// Rules that demand nothing but a largest size.
fn rules(w: u32, h: u32) -> PageRules {
    PageRules { max: Size::new(w, h), gap: 0, border: 0, align: 1, side_multiple: 1, pot: false, square: false }
}

/// The options for the skyline, on any number of pages.
fn options(rules: PageRules) -> PackOptions {
    PackOptions {
        rules,
        algorithm: Algorithm::Skyline,
        effort: Effort::Default,
        single_page: false,
        pot_split: false,
        allows_oversize: false,
        neighbours_are_alike: false,
    }
}

/// Items of these sizes that may not rotate.
fn items(sizes: &[(u32, u32)]) -> Vec<Item> {
    sizes.iter().map(|&(w, h)| Item { size: Size::new(w, h), ..Item::default() }).collect()
}

/// Items that each fit a page under any of [`any_rules`].
fn any_items() -> impl Strategy<Value = Vec<Item>> {
    let item = (1..=24_u32, 1..=24_u32, any::<bool>());
    let item = item.prop_map(|(w, h, may_rotate)| Item { size: Size::new(w, h), may_rotate, ..Item::default() });
    prop::collection::vec(item, 1..30)
}

fn any_rules() -> impl Strategy<Value = PageRules> {
    let max = (40..100_u32, 40..100_u32).prop_map(|(w, h)| Size::new(w, h));
    let align = prop::sample::select(vec![1, 2, 4]);
    (max, 0..4_u32, 0..3_u32, align, any::<bool>(), any::<bool>()).prop_map(|(max, gap, border, align, pot, square)| {
        PageRules { max, gap, border, align, side_multiple: align << (gap % 2), pot, square }
    })
}

/// Whether two rectangles have at least `gap` pixels between them, across or down.
fn are_apart(a: Rect, b: Rect, gap: u32) -> bool {
    a.x + a.w + gap <= b.x || b.x + b.w + gap <= a.x || a.y + a.h + gap <= b.y || b.y + b.h + gap <= a.y
}

/// The oracle: asserts that every item is placed and every rule kept, by comparing each pair of rectangles.
#[track_caller]
fn assert_valid<'a>(pages: impl IntoIterator<Item = &'a PageLayout>, items: &[Item], rules: PageRules) {
    let mut is_placed = vec![false; items.len()];
    for page in pages {
        let size = page.size;
        assert!(size.w <= rules.max.w && size.h <= rules.max.h, "{size} is too large");
        assert!(!rules.square || size.w == size.h, "{size} is not square");
        for side in [size.w, size.h] {
            assert!(side.is_multiple_of(rules.align), "{size} is not aligned");
            assert!(!rules.pot || side.is_power_of_two(), "{size} is no power of two");
        }
        let mut rects: Vec<Rect> = Vec::new();
        for placement in &page.placements {
            let item = items[placement.tile];
            assert!(item.may_rotate || !placement.rotated, "{placement:?} may not rotate");
            let rect = Rect::new(placement.x, placement.y, item.size.rotated_if(placement.rotated));
            for (start, length, side) in [(rect.x, rect.w, size.w), (rect.y, rect.h, size.h)] {
                assert!(start >= rules.border && start + length + rules.border <= side, "{rect:?} is outside {size}");
                assert!(start.is_multiple_of(rules.align), "{rect:?} is not aligned");
            }
            for &other in &rects {
                assert!(are_apart(rect, other, rules.gap), "{rect:?} is too close to {other:?}");
            }
            rects.push(rect);
            is_placed[placement.tile] = true;
        }
    }
    assert!(!is_placed.contains(&false), "an item has no place");
}
