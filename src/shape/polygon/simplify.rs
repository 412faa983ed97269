//! Fewer vertices for outlines, which only ever grow. The step that adds the least area goes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::rings::Rings;
use super::{Polygon, turn};
use crate::model::{Point, Size};
use crate::support::limits;

/// A dear step may open cheap ones, so steps are tried up to a rank of this many times the cost of a vertex.
const PATIENCE: i64 = 4;

/// Takes one vertex away.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// A meeting counts for more than it adds. On equal terms it undoes the dropping of a stair, and leaves larger stairs.
    rank: i64,
    /// Twice the area.
    added: i64,
    vertex: usize,
    /// The one point for this vertex and the next. Without it, the vertex just goes.
    meeting: Option<Point>,
}

/// The state with the least area, where a vertex counts as `cost` pixels. There is none if it has too many.
pub(super) fn simplified(polygons: Vec<Polygon>, room: Size, cost: i64) -> Option<Vec<Polygon>> {
    let mut rings = Rings::new(&polygons);
    let mut count = rings.points.len();
    let mut planned = Vec::from_iter((0..count).map(|vertex| step_at(&rings, vertex, room)));
    let mut queue = BinaryHeap::from_iter(planned.iter().flatten().copied().map(Reverse));
    let (mut taken, mut balance) = (Vec::new(), 0);
    let mut best = (count <= limits::VERTICES).then_some((balance, 0));
    while let Some(Reverse(step)) = queue.pop() {
        if step.rank > 2 * PATIENCE * cost && best.is_some() {
            break;
        }
        if planned[step.vertex].take_if(|planned| *planned == step).is_none() || is_blocked(&rings, step) {
            continue;
        }
        let gone = if step.meeting.is_some() { rings.next[step.vertex] } else { step.vertex };
        let after = rings.next[gone];
        planned[gone] = None;
        take(&mut rings, step);
        let mut vertex = after;
        for _ in 0..3 + usize::from(step.meeting.is_some()) {
            let new = step_at(&rings, vertex, room);
            queue.extend(new.filter(|_| new != planned[vertex]).map(Reverse));
            (planned[vertex], vertex) = (new, rings.previous[vertex]);
        }
        taken.push(step);
        (count, balance) = (count - 1, balance + step.added - 2 * cost);
        if count <= limits::VERTICES && best.is_none_or(|(least, _)| balance <= least) {
            best = Some((balance, taken.len()));
        }
    }
    let mut rings = Rings::new(&polygons);
    taken[..best?.1].iter().for_each(|&step| take(&mut rings, step));
    Some(rings.polygons())
}

fn take(rings: &mut Rings, Step { vertex, meeting, .. }: Step) {
    match meeting {
        Some(point) => {
            rings.remove(rings.next[vertex]);
            rings.shift(vertex, point);
        }
        None => rings.remove(vertex),
    }
}

/// The vertex before this one, itself, and the two after it.
fn four_from(rings: &Rings, vertex: usize) -> [usize; 4] {
    let [a, b, c] = rings.corner(vertex);
    [a, b, c, rings.next[c]]
}

fn step_at(rings: &Rings, vertex: usize, room: Size) -> Option<Step> {
    let [a, b, c, d] = four_from(rings, vertex).map(|vertex| rings.points[vertex]);
    if turn(a, b, c) <= 0 {
        return Some(Step { rank: -turn(a, b, c), added: -turn(a, b, c), vertex, meeting: None });
    }
    let (added, point) = meeting_point([a, b, c, d], room)?;
    Some(Step { rank: 2 * added + 2, added, vertex, meeting: Some(point) })
}

/// The best whole point near where `ab` and `cd` cross, on or outside all three edges, with twice the area that it adds.
fn meeting_point([a, b, c, d]: [Point; 4], room: Size) -> Option<(i64, Point)> {
    let convergence = turn(a, b, d) - turn(a, b, c);
    if turn(b, c, d) <= 0 || convergence <= 0 {
        return None;
    }
    let beyond_c = turn(a, b, c) as f64 / convergence as f64;
    let [left, top] = [0, 1].map(|axis| (f64::from(c[axis]) + beyond_c * f64::from(c[axis] - d[axis])).min(1e6) as i32);
    let mut best = None;
    for y in top.saturating_sub(1).max(0)..=(top + 2).min(room.h as i32) {
        for x in left.saturating_sub(1).max(0)..=(left + 2).min(room.w as i32) {
            let areas = [turn(a, [x, y], b), turn(b, [x, y], c), turn(c, [x, y], d)];
            let added = areas.iter().sum();
            if areas.iter().all(|&area| area >= 0) && best.is_none_or(|(least, _)| added < least) {
                best = Some((added, [x, y]));
            }
        }
    }
    best
}

/// Whether the step would reach another part of the outlines.
fn is_blocked(rings: &Rings, step: Step) -> bool {
    let own = four_from(rings, step.vertex);
    let Some(point) = step.meeting else { return step.added > 0 && rings.has_vertex_in([own[0], own[2], own[1]]) };
    let [a, b, c, d] = own.map(|vertex| rings.points[vertex]);
    rings.block_detour(&own, point, &[[a, point, b], [b, point, c], [c, point, d]])
}
