//! Makes convex polygons: the hull of points, and the parts of an outline that physics engines take.
//!
//! The hull is Andrew's monotone chain. The parts come from the method of Hertel and Mehlhorn: split the outline into
//! triangles, and remove each inner edge whose two sides together are still convex.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Polygon, triangles, turn};
use crate::model::Point;
use crate::support::sorting::Sorting;

/// The most corners that a convex part may have, which is Box2D's limit.
const MOST_POINTS: usize = 8;

/// The clockwise convex hull of some points. It has only corners, and no points along its edges.
pub(super) fn hull(mut points: Vec<Point>) -> Polygon {
    points.order();
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<Point> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if turn(a, b, point) <= 0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        hull.extend(chain);
        points.reverse();
    }
    hull
}

/// Splits a polygon into convex parts, by joining its triangles across the longest edges first.
pub(super) fn parts(polygon: &[Point]) -> Vec<Polygon> {
    let mut parts: Vec<Vec<usize>> = triangles::triangulate(polygon).into_iter().map(Vec::from).collect();
    // For each directed edge, the index of the part that has it. An inner edge occurs in both directions.
    let mut owners = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        owners.extend(edges(part).map(|edge| (edge, index)));
    }
    let is_inner = |&(from, to): &(usize, usize)| from < to && owners.contains_key(&(to, from));
    let mut inner_edges: Vec<_> = owners.keys().copied().filter(is_inner).collect();
    inner_edges.order_by_key(|&(from, to)| {
        let length = triangles::squared_length(polygon[from], polygon[to]);
        (Reverse(length), from, to)
    });
    for (from, to) in inner_edges {
        let kept = owners[&(from, to)];
        let absorbed = owners[&(to, from)];
        let joined: Vec<usize> = all_but_last(&parts[kept], to).chain(all_but_last(&parts[absorbed], from)).collect();
        let is_convex = turns(polygon, &joined).all(|(_, turn)| turn >= 0);
        if is_convex && corners(polygon, &joined).len() <= MOST_POINTS {
            owners.extend(edges(&parts[absorbed]).map(|edge| (edge, kept)));
            parts[kept] = joined;
            parts[absorbed] = Vec::new();
        }
    }
    parts.iter().filter(|part| !part.is_empty()).map(|part| corners(polygon, part)).collect()
}

/// The edges of a part as pairs of vertex indexes, including the one from the last vertex to the first.
fn edges(part: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    part.iter().copied().zip(part.iter().copied().cycle().skip(1))
}

/// The vertices of a part in order, starting at `first` and leaving out the one before `first`.
fn all_but_last(part: &[usize], first: usize) -> impl Iterator<Item = usize> {
    part.iter().copied().cycle().skip_while(move |&vertex| vertex != first).take(part.len() - 1)
}

/// Each point of a part, with the [`turn`] that the part's outline makes there.
fn turns(polygon: &[Point], part: &[usize]) -> impl Iterator<Item = (Point, i64)> {
    (0..part.len()).map(|index| {
        let [a, b, c] = [part.len() - 1, 0, 1].map(|step| polygon[part[(index + step) % part.len()]]);
        (b, turn(a, b, c))
    })
}

/// The points of a part at which its outline turns, without those on a straight edge.
fn corners(polygon: &[Point], part: &[usize]) -> Polygon {
    turns(polygon, part).filter(|&(_, turn)| turn > 0).map(|(point, _)| point).collect()
}
