//! Cuts pictures so that they share pieces.
//!
//! Each picture starts as one region. Where two regions have a rectangle in common, that rectangle can become one
//! region for the users of both, and what is left around it becomes further regions. The split is kept if cutting the
//! new regions costs less than cutting the old ones. Later rounds try the new regions in the same way.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Cut, Likeness, Prices, Subject};
use crate::model::{Rect, Size};
use crate::support::limits;
use crate::support::sets::DisjointSets;

/// The number of regions above which a subject is split no further.
const MOST_REGIONS: usize = 48;
/// A common rectangle is tried only if its visible cells exceed the larger region's area divided by this. Each try
/// means cutting both regions anew.
const LEAST_SHARE: u64 = 48;

/// Cuts all subjects, sharing pieces where that pays. Likenesses are tried in their order, each for `rounds` rounds.
///
/// Returns the rectangles of each subject from the top down, or an empty list for a subject that is best left whole.
pub(crate) fn cut_all(subjects: &[Subject], likenesses: &[Likeness], rounds: u32) -> Vec<Vec<Rect>> {
    let mut cuts: Vec<_> =
        subjects.iter().map(|subject| final_rects(subject, subject.alone.rects.clone(), false)).collect();
    let families = families(subjects.len(), likenesses);
    let shared: Vec<_> =
        families.par_iter().with_max_len(1).map(|family| cut_family(subjects, family, rounds)).collect();
    for (subject, rects) in shared.into_iter().flatten() {
        if rects.len() <= limits::PIECES {
            cuts[subject] = rects;
        }
    }
    cuts
}

/// Sorts a subject's rectangles from the top down, or drops them if the subject is better left whole.
///
/// A piece needs a ring around it. A single rectangle is worth that only if it is the whole picture and another subject
/// has it as a piece.
fn final_rects(subject: &Subject, mut rects: Vec<Rect>, is_shared: bool) -> Vec<Rect> {
    if rects.len() == 1 && !(is_shared && rects[0] == subject.bounds()) {
        rects.clear();
    }
    rects.sort_unstable_by_key(|rect| (rect.y, rect.x));
    rects
}

/// Groups the likenesses that are linked through their subjects. No two groups have a subject in common, so they can be
/// cut in parallel.
fn families(subjects: usize, likenesses: &[Likeness]) -> Vec<Vec<&Likeness>> {
    let mut sets = DisjointSets::with_members(subjects);
    for likeness in likenesses {
        sets.join(likeness.subjects[0], likeness.subjects[1]);
    }
    let mut families: BTreeMap<usize, Vec<&Likeness>> = BTreeMap::new();
    for likeness in likenesses {
        families.entry(sets.lowest(likeness.subjects[0])).or_default().push(likeness);
    }
    families.into_values().collect()
}

/// Cuts the subjects of one group of linked likenesses. Returns the index and the rectangles of each.
fn cut_family(subjects: &[Subject], likenesses: &[&Likeness], rounds: u32) -> Vec<(usize, Vec<Rect>)> {
    let mut forest = Forest::default();
    let mut roots = BTreeMap::new();
    for index in likenesses.iter().flat_map(|likeness| likeness.subjects) {
        let subject = &subjects[index];
        roots.entry(index).or_insert_with(|| {
            forest.add(Region {
                subject,
                rect: subject.bounds(),
                users: 1,
                prices: subject.prices,
                cut: subject.alone.clone(),
            })
        });
    }
    for likeness in likenesses {
        let first = &subjects[likeness.subjects[0]];
        let roots = likeness.subjects.map(|subject| roots[&subject]);
        // A pair of regions is tried only if the round before has made one of them.
        let mut first_new = 0;
        for _ in 0..rounds {
            let before = forest.0.len();
            forest.share_regions(likeness, first, roots, first_new);
            first_new = before;
        }
    }
    roots.into_iter().map(|(index, root)| (index, forest.rects(&subjects[index], root))).collect()
}

/// A rectangle of pixels that one subject or several show.
struct Region<'a> {
    /// One of the subjects that show the region.
    subject: &'a Subject,
    /// Where the region is on `subject`.
    rect: Rect,
    /// How many times the subjects show the region.
    users: u32,
    /// The prices for cutting the region. Each user draws each piece, so the users' prices for a piece add up.
    prices: Prices,
    /// The pieces of the region, in the coordinates of `subject`.
    cut: Cut,
}

/// The index of a node in the forest, with a rectangle: usually where the node lies on its parent or on a subject.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    rect: Rect,
}

/// A node in the tree of a subject.
enum Node<'a> {
    /// A leaf: a region that has not been split.
    Region(Region<'a>),
    /// A former region, with the nodes that it was split into.
    Split(Vec<Link>),
}

/// The nodes of all subjects' trees of regions. The trees meet in the regions that they share, so one split serves all
/// users.
#[derive(Default)]
struct Forest<'a>(Vec<Node<'a>>);

impl<'a> Forest<'a> {
    /// Adds a region as a leaf, and returns the index of its node.
    fn add(&mut self, region: Region<'a>) -> usize {
        self.0.push(Node::Region(region));
        self.0.len() - 1
    }

    /// The region at a node, or `None` if it has been split.
    fn region(&self, node: usize) -> Option<&Region<'a>> {
        match &self.0[node] {
            Node::Region(region) => Some(region),
            Node::Split(_) => None,
        }
    }

    /// The regions in the tree of a subject, each with its rectangle on that subject.
    fn leaves(&self, root: usize) -> Vec<Link> {
        let mut leaves = Vec::new();
        let mut waiting = vec![Link { node: root, rect: Rect::default() }];
        while let Some(Link { node, rect }) = waiting.pop() {
            match &self.0[node] {
                Node::Region(region) => leaves.push(Link { node, rect: Rect::new(rect.x, rect.y, region.rect.size()) }),
                Node::Split(links) => {
                    waiting.extend(links.iter().map(|link| Link { rect: link.rect.out_of(rect), ..*link }))
                }
            }
        }
        leaves
    }

    /// The final rectangles of a subject: the pieces of all its regions, or none if it is best left whole.
    fn rects(&self, subject: &Subject, root: usize) -> Vec<Rect> {
        let mut rects = Vec::new();
        let mut is_shared = false;
        for leaf in self.leaves(root) {
            let Some(region) = self.region(leaf.node) else { continue };
            rects.extend(region.cut.rects.iter().map(|rect| rect.within(region.rect).out_of(leaf.rect)));
            is_shared |= region.users > 1;
        }
        final_rects(subject, rects, is_shared)
    }

    /// Tries to share a rectangle between each pair of regions that the likeness lays over each other.
    ///
    /// `first` is the likeness's first subject. Pairs whose nodes are both older than `first_new` are skipped.
    fn share_regions(&mut self, likeness: &Likeness, first: &Subject, roots: [usize; 2], first_new: usize) {
        let leaves = roots.map(|root| self.leaves(root));
        if leaves.iter().any(|leaves| leaves.len() > MOST_REGIONS) {
            return;
        }
        let [overlap_a, overlap_b] = likeness.overlap;
        for a in &leaves[0] {
            let Some(on_a) = a.rect.intersection(overlap_a) else { continue };
            for b in leaves[1].iter().filter(|b| b.node != a.node && b.node.max(a.node) >= first_new) {
                let Some(on_b) = b.rect.intersection(overlap_b) else { continue };
                let Some(window) = on_a.within(overlap_a).intersection(on_b.within(overlap_b)) else { continue };
                let Some(region_a) = self.region(a.node) else { continue };
                let Some(region_b) = self.region(b.node) else { continue };
                let largest = a.rect.size().area().max(b.rect.size().area());
                let min_visible = (region_a.prices.piece + region_b.prices.piece).max(largest / LEAST_SHARE);
                let could_pay = |rect: Rect| first.silhouette.rows.count(rect.out_of(overlap_a)) > min_visible;
                if !could_pay(window) {
                    continue;
                }
                let Some(common) = likeness.best_rect(window, &first.silhouette.rows) else { continue };
                if could_pay(common) {
                    self.share_if_cheaper([
                        Link { node: a.node, rect: common.out_of(overlap_a).within(a.rect) },
                        Link { node: b.node, rect: common.out_of(overlap_b).within(b.rect) },
                    ]);
                }
            }
        }
    }

    /// Splits two regions around a rectangle that they have in common, if that lowers their cost. Each link gives a
    /// region's node, and where the rectangle lies within that region.
    fn share_if_cheaper(&mut self, pair: [Link; 2]) {
        let [Some(a), Some(b)] = pair.map(|link| self.region(link.node)) else { return };
        let prices = Prices { piece: a.prices.piece + b.prices.piece, ..a.prices };
        let common = Region { users: a.users + b.users, prices, cut: Cut::default(), ..*a }.part(pair[0].rect);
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
                rest.into_iter().map(|region| Link { rect: region.rect.within(whole), node: self.add(region) }),
            );
            self.0[node] = Node::Split(links);
        }
    }
}

/// The total cost of the regions' cuts.
fn cost_of(regions: &[Region]) -> u64 {
    regions.iter().map(|region| region.cut.cost).sum()
}

impl Region<'_> {
    /// Makes and cuts a region for a part of this one. `rect` counts from this region's corner.
    fn part(&self, rect: Rect) -> Self {
        let rect = rect.out_of(self.rect);
        Self { rect, cut: self.subject.silhouette.cut(rect, self.prices), ..*self }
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
