//! Cuts pictures so that they share pieces. Each starts as one region. Where two regions have a rectangle in common and
//! that pays, it becomes one region for the users of both, and what is left around it becomes others.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Cut, Likeness, Prices, Subject};
use crate::model::{Rect, Size};
use crate::support::limits;
use crate::support::sets::DisjointSets;

/// A subject in more regions than this is left as it is.
const MOST_REGIONS: usize = 48;
/// Trying a rectangle means cutting its regions anew, so it must be at least this fraction of them.
const LEAST_SHARE: u64 = 48;

/// For each subject its rectangles from the top, or none if it is best whole. Earlier likenesses go first.
pub(crate) fn cut_all(subjects: &[Subject], likenesses: &[Likeness], rounds: u32) -> Vec<Vec<Rect>> {
    let mut cuts =
        Vec::from_iter(subjects.iter().map(|subject| unless_whole(subject, subject.alone.rects.clone(), false)));
    let families = families(subjects.len(), likenesses);
    let shared: Vec<_> =
        families.par_iter().with_max_len(1).map(|family| cut_family(subjects, family, rounds)).collect();
    for (subject, rects) in shared.into_iter().flatten().filter(|(_, rects)| rects.len() <= limits::PIECES) {
        cuts[subject] = rects;
    }
    cuts
}

/// A single rectangle is worth a ring only as the whole picture, and if another subject has it as a piece.
fn unless_whole(subject: &Subject, mut rects: Vec<Rect>, is_shared: bool) -> Vec<Rect> {
    if rects.len() == 1 && !(is_shared && rects[0] == subject.bounds()) {
        rects.clear();
    }
    rects.sort_unstable_by_key(|rect| (rect.y, rect.x));
    rects
}

/// The likenesses that are linked through their subjects.
fn families(subjects: usize, likenesses: &[Likeness]) -> Vec<Vec<&Likeness>> {
    let mut sets = DisjointSets::with_members(subjects);
    likenesses.iter().for_each(|likeness| sets.join(likeness.subjects[0], likeness.subjects[1]));
    let mut families: BTreeMap<usize, Vec<&Likeness>> = BTreeMap::new();
    for likeness in likenesses {
        families.entry(sets.lowest(likeness.subjects[0])).or_default().push(likeness);
    }
    families.into_values().collect()
}

fn cut_family(subjects: &[Subject], likenesses: &[&Likeness], rounds: u32) -> Vec<(usize, Vec<Rect>)> {
    let (mut forest, mut roots) = (Forest::default(), BTreeMap::new());
    for at in likenesses.iter().flat_map(|likeness| likeness.subjects) {
        let subject = &subjects[at];
        roots.entry(at).or_insert_with(|| {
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
        let (first, roots) = (&subjects[likeness.subjects[0]], likeness.subjects.map(|subject| roots[&subject]));
        // What has been tried need not be tried again.
        let mut first_new = 0;
        for _ in 0..rounds {
            let before = forest.0.len();
            forest.share_regions(likeness, first, roots, first_new);
            first_new = before;
        }
    }
    roots.into_iter().map(|(at, root)| (at, forest.rects(&subjects[at], root))).collect()
}

/// A rectangle of pixels that one subject or several show.
struct Region<'a> {
    /// One of them, and where the region is on it.
    subject: &'a Subject,
    rect: Rect,
    users: u32,
    /// Each user draws each piece, so their prices add up.
    prices: Prices,
    cut: Cut,
}

/// A node at its place on its parent, or on a subject.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    rect: Rect,
}

enum Node<'a> {
    Region(Region<'a>),
    Split(Vec<Link>),
}

/// The tree of each subject. They meet in the regions that they share, so one split serves all users.
#[derive(Default)]
struct Forest<'a>(Vec<Node<'a>>);

impl<'a> Forest<'a> {
    fn add(&mut self, region: Region<'a>) -> usize {
        self.0.push(Node::Region(region));
        self.0.len() - 1
    }

    fn region(&self, node: usize) -> Option<&Region<'a>> {
        if let Node::Region(region) = &self.0[node] { Some(region) } else { None }
    }

    /// The regions of a subject, at their places on it.
    fn leaves(&self, root: usize) -> Vec<Link> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![Link { node: root, rect: Rect::default() }]);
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

    fn rects(&self, subject: &Subject, root: usize) -> Vec<Rect> {
        let (mut rects, mut is_shared) = (Vec::new(), false);
        for leaf in self.leaves(root) {
            let Some(region) = self.region(leaf.node) else { continue };
            rects.extend(region.cut.rects.iter().map(|rect| rect.within(region.rect).out_of(leaf.rect)));
            is_shared |= region.users > 1;
        }
        unless_whole(subject, rects, is_shared)
    }

    /// Tries each pair of regions that lie over each other, of which one is the node `first_new` or a later one.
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
                let (Some(region_a), Some(region_b)) = (self.region(a.node), self.region(b.node)) else { continue };
                let largest = a.rect.size().area().max(b.rect.size().area());
                let least = (region_a.prices.piece + region_b.prices.piece).max(largest / LEAST_SHARE);
                let could_pay = |rect: Rect| first.silhouette.rows.count(rect.out_of(overlap_a)) > least;
                if could_pay(window)
                    && let Some(common) =
                        likeness.best_rect(window, &first.silhouette.rows).filter(|&rect| could_pay(rect))
                {
                    self.share_if_cheaper([
                        Link { node: a.node, rect: common.out_of(overlap_a).within(a.rect) },
                        Link { node: b.node, rect: common.out_of(overlap_b).within(b.rect) },
                    ]);
                }
            }
        }
    }

    /// The links give two regions, and where on each the common rectangle is.
    fn share_if_cheaper(&mut self, pair: [Link; 2]) {
        let [Some(a), Some(b)] = pair.map(|link| self.region(link.node)) else { return };
        let prices = Prices { piece: a.prices.piece + b.prices.piece, ..a.prices };
        let common = Region { users: a.users + b.users, prices, cut: Cut::default(), ..*a }.part(pair[0].rect);
        let rests = [a.rest(pair[0].rect), b.rest(pair[1].rect)];
        if common.cut.cost + rests.iter().map(|rest| cost_of(rest)).sum::<u64>() >= a.cut.cost + b.cut.cost {
            return;
        }
        let (wholes, common) = ([a.rect, b.rect], self.add(common));
        for ((Link { node, rect }, rest), whole) in pair.into_iter().zip(rests).zip(wholes) {
            let mut links = vec![Link { node: common, rect }];
            links.extend(
                rest.into_iter().map(|region| Link { rect: region.rect.within(whole), node: self.add(region) }),
            );
            self.0[node] = Node::Split(links);
        }
    }
}

fn cost_of(regions: &[Region]) -> u64 {
    regions.iter().map(|region| region.cut.cost).sum()
}

impl Region<'_> {
    fn part(&self, rect: Rect) -> Self {
        let rect = rect.out_of(self.rect);
        Self { rect, cut: self.subject.silhouette.cut(rect, self.prices), ..*self }
    }

    /// The regions around a rectangle. The corners go with its rows or with its columns, whichever is cheaper.
    fn rest(&self, hole: Rect) -> Vec<Self> {
        let Size { w, h } = self.rect.size();
        let (above, below) =
            (Rect { x: 0, y: 0, w, h: hole.y }, Rect { x: 0, y: hole.bottom(), w, h: h - hole.bottom() });
        let (left, right) = (Rect { x: 0, y: 0, w: hole.x, h }, Rect { x: hole.right(), y: 0, w: w - hole.right(), h });
        let (narrow, short) =
            (|rect| Rect { x: hole.x, w: hole.w, ..rect }, |rect| Rect { y: hole.y, h: hole.h, ..rect });
        let regions = |rects: [Rect; 4]| {
            Vec::from_iter(rects.into_iter().map(|rect| self.part(rect)).filter(|part| !part.cut.rects.is_empty()))
        };
        let in_rows = regions([above, below, short(left), short(right)]);
        if hole.w == w || hole.h == h {
            return in_rows;
        }
        let in_columns = regions([left, right, narrow(above), narrow(below)]);
        if cost_of(&in_columns) < cost_of(&in_rows) { in_columns } else { in_rows }
    }
}
