//! Cuts pictures so that they share pieces.
//!
//! Each picture starts as one region. Where two regions have a rectangle in common, that rectangle can become one
//! region for the users of both, and what is left around it becomes further regions. The split is kept if cutting the
//! new regions costs less than cutting the old ones. Later rounds try the new regions in the same way.

use std::collections::BTreeMap;

use super::{Cut, Overlay, Picture, PieceCosts};
use crate::model::{Rect, Size};
use crate::support::limits;
use crate::support::parallel;
use crate::support::sets::DisjointSets;
use crate::support::sorting::{Sorting, grouped};

/// The number of regions above which a picture is split no further.
const MOST_REGIONS: usize = 48;
/// A common rectangle is tried only if its visible cells exceed the larger region's area divided by this. Each try
/// means cutting both regions anew.
const LEAST_SHARE: u64 = 48;

/// Cuts all pictures, sharing pieces where that pays. Overlays are tried in their order, each for `rounds` rounds.
///
/// Returns the rectangles of each picture from the top down, or an empty list for a picture that is best left whole.
pub(crate) fn cut_all(pictures: &[Picture], overlays: &[Overlay], rounds: u32) -> Vec<Vec<Rect>> {
    let mut cuts: Vec<_> =
        pictures.iter().map(|picture| final_rects(picture, picture.alone.rects.clone(), false)).collect();
    let families = families(pictures.len(), overlays);
    let shared: Vec<_> = parallel::map(&families, |family| cut_family(pictures, family, rounds));
    for (picture, rects) in shared.into_iter().flatten() {
        if rects.len() <= limits::PIECES {
            cuts[picture] = rects;
        }
    }
    cuts
}

/// Sorts a picture's rectangles from the top down, or drops them if the picture is better left whole.
///
/// A piece needs a ring around it. A single rectangle is worth that only if it is the whole picture and another picture
/// has it as a piece.
fn final_rects(picture: &Picture, mut rects: Vec<Rect>, is_shared: bool) -> Vec<Rect> {
    if rects.len() == 1 && !(is_shared && rects[0] == picture.bounds()) {
        rects.clear();
    }
    rects.order_by_key(|rect| (rect.y, rect.x));
    rects
}

/// Groups the overlays that are linked through their pictures. No two groups have a picture in common, so they can be
/// cut in parallel.
fn families(pictures: usize, overlays: &[Overlay]) -> Vec<Vec<&Overlay>> {
    let mut sets = DisjointSets::with_members(pictures);
    for overlay in overlays {
        sets.join(overlay.pictures[0], overlay.pictures[1]);
    }
    let families = grouped(overlays.iter().map(|overlay| (sets.lowest(overlay.pictures[0]), overlay)).collect());
    families.into_iter().map(|(_, family)| family).collect()
}

/// Cuts the pictures of one group of linked overlays. Returns the index and the rectangles of each.
fn cut_family(pictures: &[Picture], overlays: &[&Overlay], rounds: u32) -> Vec<(usize, Vec<Rect>)> {
    let mut forest = Forest::default();
    let mut roots = BTreeMap::new();
    for index in overlays.iter().flat_map(|overlay| overlay.pictures) {
        let picture = &pictures[index];
        roots.entry(index).or_insert_with(|| {
            forest.add(PictureRegion {
                picture,
                rect: picture.bounds(),
                users: 1,
                piece_costs: picture.piece_costs,
                cut: picture.alone.clone(),
            })
        });
    }
    for overlay in overlays {
        let first = &pictures[overlay.pictures[0]];
        let roots = overlay.pictures.map(|picture| roots[&picture]);
        // A pair of regions is tried only if the round before has made one of them.
        let mut first_new = 0;
        for _ in 0..rounds {
            let before = forest.0.len();
            forest.share_regions(overlay, first, roots, first_new);
            first_new = before;
        }
    }
    roots.into_iter().map(|(index, root)| (index, forest.rects(&pictures[index], root))).collect()
}

/// A rectangle of pixels that one picture or several show.
struct PictureRegion<'a> {
    /// One of the pictures that show the region.
    picture: &'a Picture,
    /// Where the region is on `picture`.
    rect: Rect,
    /// How many times the pictures show the region.
    users: u32,
    /// The costs for cutting the region. Each user draws each piece, so the users' costs for a piece add up.
    piece_costs: PieceCosts,
    /// The pieces of the region, in the coordinates of `picture`.
    cut: Cut,
}

/// The index of a node in the forest, with a rectangle: usually where the node lies on its parent or on a picture.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    rect: Rect,
}

/// A node in the tree of a picture.
enum RegionNode<'a> {
    /// A leaf: a region that has not been split.
    Region(PictureRegion<'a>),
    /// A former region, with the nodes that it was split into.
    Split(Vec<Link>),
}

/// The nodes of all pictures' trees of regions. The trees meet in the regions that they share, so one split serves all
/// users.
#[derive(Default)]
struct Forest<'a>(Vec<RegionNode<'a>>);

impl<'a> Forest<'a> {
    /// Adds a region as a leaf, and returns the index of its node.
    fn add(&mut self, region: PictureRegion<'a>) -> usize {
        self.0.push(RegionNode::Region(region));
        self.0.len() - 1
    }

    /// The region at a node, or `None` if it has been split.
    fn region(&self, node: usize) -> Option<&PictureRegion<'a>> {
        match &self.0[node] {
            RegionNode::Region(region) => Some(region),
            RegionNode::Split(_) => None,
        }
    }

    /// The regions in the tree of a picture, each with its rectangle on that picture.
    fn leaves(&self, root: usize) -> Vec<Link> {
        let mut leaves = Vec::new();
        let mut waiting = vec![Link { node: root, rect: Rect::default() }];
        while let Some(Link { node, rect }) = waiting.pop() {
            match &self.0[node] {
                RegionNode::Region(region) => {
                    leaves.push(Link { node, rect: Rect::new(rect.x, rect.y, region.rect.size()) })
                }
                RegionNode::Split(links) => {
                    waiting.extend(links.iter().map(|link| Link { rect: link.rect.offset_by(rect), ..*link }))
                }
            }
        }
        leaves
    }

    /// The final rectangles of a picture: the pieces of all its regions, or none if it is best left whole.
    fn rects(&self, picture: &Picture, root: usize) -> Vec<Rect> {
        let mut rects = Vec::new();
        let mut is_shared = false;
        for leaf in self.leaves(root) {
            let Some(region) = self.region(leaf.node) else { continue };
            rects.extend(region.cut.rects.iter().map(|rect| rect.relative_to(region.rect).offset_by(leaf.rect)));
            is_shared |= region.users > 1;
        }
        final_rects(picture, rects, is_shared)
    }

    /// Tries to share a rectangle between each pair of regions that the overlay lays over each other.
    ///
    /// `first` is the overlay's first picture. Pairs whose nodes are both older than `first_new` are skipped.
    fn share_regions(&mut self, overlay: &Overlay, first: &Picture, roots: [usize; 2], first_new: usize) {
        let leaves = roots.map(|root| self.leaves(root));
        if leaves.iter().any(|leaves| leaves.len() > MOST_REGIONS) {
            return;
        }
        let [overlap_a, overlap_b] = overlay.overlap;
        for a in &leaves[0] {
            let Some(on_a) = a.rect.intersection(overlap_a) else { continue };
            for b in leaves[1].iter().filter(|b| b.node != a.node && b.node.max(a.node) >= first_new) {
                let Some(on_b) = b.rect.intersection(overlap_b) else { continue };
                let Some(window) = on_a.relative_to(overlap_a).intersection(on_b.relative_to(overlap_b)) else {
                    continue;
                };
                let Some(region_a) = self.region(a.node) else { continue };
                let Some(region_b) = self.region(b.node) else { continue };
                let largest = a.rect.size().area().max(b.rect.size().area());
                let min_visible = (region_a.piece_costs.piece + region_b.piece_costs.piece).max(largest / LEAST_SHARE);
                let could_pay = |rect: Rect| first.silhouette.rows.count(rect.offset_by(overlap_a)) > min_visible;
                if !could_pay(window) {
                    continue;
                }
                let Some(common) = overlay.best_rect(window, &first.silhouette.rows) else { continue };
                if could_pay(common) {
                    self.share_if_cheaper([
                        Link { node: a.node, rect: common.offset_by(overlap_a).relative_to(a.rect) },
                        Link { node: b.node, rect: common.offset_by(overlap_b).relative_to(b.rect) },
                    ]);
                }
            }
        }
    }

    /// Splits two regions around a rectangle that they have in common, if that lowers their cost. Each link gives a
    /// region's node, and where the rectangle lies within that region.
    fn share_if_cheaper(&mut self, pair: [Link; 2]) {
        let [Some(a), Some(b)] = pair.map(|link| self.region(link.node)) else { return };
        let piece_costs = PieceCosts { piece: a.piece_costs.piece + b.piece_costs.piece, ..a.piece_costs };
        let common =
            PictureRegion { users: a.users + b.users, piece_costs, cut: Cut::default(), ..*a }.part(pair[0].rect);
        let rests = [a.regions_around(pair[0].rect), b.regions_around(pair[1].rect)];
        let shared_cost = common.cut.cost + cost_of(&rests[0]) + cost_of(&rests[1]);
        if shared_cost >= a.cut.cost + b.cut.cost {
            return;
        }
        let wholes = [a.rect, b.rect];
        let common = self.add(common);
        for ((Link { node, rect }, rest), whole) in pair.into_iter().zip(rests).zip(wholes) {
            let mut links = vec![Link { node: common, rect }];
            links.extend(
                rest.into_iter().map(|region| Link { rect: region.rect.relative_to(whole), node: self.add(region) }),
            );
            self.0[node] = RegionNode::Split(links);
        }
    }
}

/// The total cost of the regions' cuts.
fn cost_of(regions: &[PictureRegion]) -> u64 {
    regions.iter().map(|region| region.cut.cost).sum()
}

impl PictureRegion<'_> {
    /// Makes and cuts a region for a part of this one. `rect` counts from this region's corner.
    fn part(&self, rect: Rect) -> Self {
        let rect = rect.offset_by(self.rect);
        Self { rect, cut: self.picture.silhouette.cut(rect, self.piece_costs), ..*self }
    }

    /// Makes up to four regions for what is visible around `hole`. The corners go with the regions above and below it
    /// or with those beside it, whichever is cheaper.
    fn regions_around(&self, hole: Rect) -> Vec<Self> {
        let Size { w, h } = self.rect.size();
        let above = Rect { x: 0, y: 0, w, h: hole.y };
        let below = Rect { x: 0, y: hole.bottom(), w, h: h - hole.bottom() };
        let left = Rect { x: 0, y: 0, w: hole.x, h };
        let right = Rect { x: hole.right(), y: 0, w: w - hole.right(), h };
        let narrow = |rect| Rect { x: hole.x, w: hole.w, ..rect };
        let short = |rect| Rect { y: hole.y, h: hole.h, ..rect };
        let regions = |rects: [Rect; 4]| -> Vec<Self> {
            rects.into_iter().map(|rect| self.part(rect)).filter(|part| !part.cut.rects.is_empty()).collect()
        };
        let in_rows = regions([above, below, short(left), short(right)]);
        if hole.w == w || hole.h == h {
            return in_rows;
        }
        let in_columns = regions([left, right, narrow(above), narrow(below)]);
        if cost_of(&in_columns) < cost_of(&in_rows) { in_columns } else { in_rows }
    }
}
