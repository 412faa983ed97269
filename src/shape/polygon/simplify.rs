//! Takes vertices away from outlines. The outlines only ever grow, so they still cover what they did.
//!
//! A step either drops a vertex that is not convex, or replaces two convex neighbours with the point where their outer
//! edges meet. Steps are taken from a queue, the one that adds the least area first, unless they would touch another
//! edge. The search goes on past the best state, and then replays its steps up to that state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::linked::LinkedPolygons;
use super::{Polygon, turn};
use crate::model::{Point, Size};
use crate::support::limits;

/// The search stops at a step whose rank is this many times the cost of a vertex. It goes that far because a costly
/// step may open cheap ones.
const MAX_RANK_FACTOR: i64 = 4;

/// A change to the outlines that leaves one vertex fewer. Steps sort by their rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Simplification {
    /// The step's place in the queue, lowest first. It is `added`, but more for a step with a meeting point: on equal
    /// terms, such a step would undo the dropping of a stair, and leave larger stairs.
    rank: i64,
    /// Twice the area that the step adds.
    added: i64,
    vertex: usize,
    /// The point that replaces this vertex and the next. Without one, the vertex is just removed.
    meeting_point: Option<Point>,
}

/// Simplifies polygons to the least area that it finds, where each vertex counts as `cost` pixels. They stay within an
/// image of size `limit`. Returns `None` if they keep more vertices than a sprite may have.
pub(super) fn simplified(polygons: Vec<Polygon>, limit: Size, cost: i64) -> Option<Vec<Polygon>> {
    let mut linked = LinkedPolygons::new(&polygons);
    let mut count = linked.points.len();
    // The present step for each vertex. An entry of the queue that differs from it is out of date.
    let mut planned: Vec<_> = (0..count).map(|vertex| step_at(&linked, vertex, limit)).collect();
    let mut queue: BinaryHeap<_> = planned.iter().flatten().copied().map(Reverse).collect();
    let mut taken = Vec::new();
    // Twice the area added so far, less twice the cost of the vertices saved.
    let mut balance = 0;
    // The lowest balance of a state with few enough vertices, and the number of steps that lead to it.
    let mut best = (count <= limits::VERTICES).then_some((balance, 0));
    while let Some(Reverse(step)) = queue.pop() {
        if step.rank > 2 * MAX_RANK_FACTOR * cost && best.is_some() {
            break;
        }
        if planned[step.vertex] != Some(step) {
            continue;
        }
        planned[step.vertex] = None;
        if is_blocked(&linked, step) {
            continue;
        }
        let removed = if step.meeting_point.is_some() { linked.next[step.vertex] } else { step.vertex };
        let after = linked.next[removed];
        planned[removed] = None;
        apply_step(&mut linked, step);
        // Plan anew for the vertices whose step depends on those that changed.
        let mut vertex = after;
        for _ in 0..3 + usize::from(step.meeting_point.is_some()) {
            let new = step_at(&linked, vertex, limit);
            if new != planned[vertex]
                && let Some(new_step) = new
            {
                queue.push(Reverse(new_step));
            }
            planned[vertex] = new;
            vertex = linked.previous[vertex];
        }
        taken.push(step);
        count -= 1;
        balance += step.added - 2 * cost;
        if count <= limits::VERTICES && best.is_none_or(|(least, _)| balance <= least) {
            best = Some((balance, taken.len()));
        }
    }
    let (_, step_count) = best?;
    let mut linked = LinkedPolygons::new(&polygons);
    for &step in &taken[..step_count] {
        apply_step(&mut linked, step);
    }
    Some(linked.polygons())
}

/// Changes the polygons as a step says.
fn apply_step(linked: &mut LinkedPolygons, Simplification { vertex, meeting_point, .. }: Simplification) {
    match meeting_point {
        Some(point) => {
            linked.remove(linked.next[vertex]);
            linked.move_vertex(vertex, point);
        }
        None => linked.remove(vertex),
    }
}

/// The indexes of the vertex before this one, this one, and the two after it.
fn four_vertices_around(linked: &LinkedPolygons, vertex: usize) -> [usize; 4] {
    let [a, b, c] = linked.corner(vertex);
    [a, b, c, linked.next[c]]
}

/// The step that takes a vertex away. A convex vertex has one only if it has a meeting point with the next.
fn step_at(linked: &LinkedPolygons, vertex: usize, limit: Size) -> Option<Simplification> {
    let [a, b, c, d] = four_vertices_around(linked, vertex).map(|vertex| linked.points[vertex]);
    if turn(a, b, c) <= 0 {
        return Some(Simplification { rank: -turn(a, b, c), added: -turn(a, b, c), vertex, meeting_point: None });
    }
    let (added, point) = meeting_point([a, b, c, d], limit)?;
    Some(Simplification { rank: 2 * added + 2, added, vertex, meeting_point: Some(point) })
}

/// Finds a point that can replace `b` and `c`, and returns twice the area that it adds, and the point.
///
/// It is the best whole point near where the lines `ab` and `cd` cross that lies on or outside all three edges.
fn meeting_point([a, b, c, d]: [Point; 4], limit: Size) -> Option<(i64, Point)> {
    let convergence = turn(a, b, d) - turn(a, b, c);
    if turn(b, c, d) <= 0 || convergence <= 0 {
        return None;
    }
    let beyond_c = turn(a, b, c) as f64 / convergence as f64;
    let [left, top] = [0, 1].map(|axis| (f64::from(c[axis]) + beyond_c * f64::from(c[axis] - d[axis])).min(1e6) as i32);
    let mut best = None;
    for y in top.saturating_sub(1).max(0)..=(top + 2).min(limit.h as i32) {
        for x in left.saturating_sub(1).max(0)..=(left + 2).min(limit.w as i32) {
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
fn is_blocked(linked: &LinkedPolygons, step: Simplification) -> bool {
    let own = four_vertices_around(linked, step.vertex);
    let Some(point) = step.meeting_point else {
        let [before, vertex, after, _] = own;
        return step.added > 0 && linked.has_vertex_in([before, after, vertex]);
    };
    let [a, b, c, d] = own.map(|vertex| linked.points[vertex]);
    linked.blocks_detour(&own, point, &[[a, point, b], [b, point, c], [c, point, d]])
}
