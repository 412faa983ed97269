//! Convex polygons: the hull of points, and the parts of an outline that physics engines take.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Polygon, triangles, turn};
use crate::model::Point;

/// Box2D's limit.
const MOST_POINTS: usize = 8;

/// Without points on its edges.
pub(super) fn hull(mut points: Vec<Point>) -> Polygon {
    points.sort_unstable();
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

/// Joins the triangles of a polygon wherever the result is convex, across the longest edges first.
pub(super) fn parts(polygon: &[Point]) -> Vec<Polygon> {
    let mut parts = Vec::from_iter(triangles::of(polygon).into_iter().map(Vec::from));
    let mut owners = HashMap::new();
    for (at, part) in parts.iter().enumerate() {
        owners.extend(edges(part).map(|edge| (edge, at)));
    }
    let mut inner =
        Vec::from_iter(owners.keys().copied().filter(|&(from, to)| from < to && owners.contains_key(&(to, from))));
    inner
        .sort_unstable_by_key(|&(from, to)| (Reverse(triangles::squared_length(polygon[from], polygon[to])), from, to));
    for (from, to) in inner {
        let (one, other) = (owners[&(from, to)], owners[&(to, from)]);
        let joined = Vec::from_iter(all_but_last(&parts[one], to).chain(all_but_last(&parts[other], from)));
        if turns(polygon, &joined).all(|(_, turn)| turn >= 0) && corners(polygon, &joined).len() <= MOST_POINTS {
            owners.extend(edges(&parts[other]).map(|edge| (edge, one)));
            (parts[one], parts[other]) = (joined, Vec::new());
        }
    }
    parts.iter().filter(|part| !part.is_empty()).map(|part| corners(polygon, part)).collect()
}

fn edges(part: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    part.iter().copied().zip(part.iter().copied().cycle().skip(1))
}

/// Once round from `first`, short of the vertex before it.
fn all_but_last(part: &[usize], first: usize) -> impl Iterator<Item = usize> {
    part.iter().copied().cycle().skip_while(move |&vertex| vertex != first).take(part.len() - 1)
}

fn turns(polygon: &[Point], part: &[usize]) -> impl Iterator<Item = (Point, i64)> {
    (0..part.len()).map(|at| {
        let [a, b, c] = [part.len() - 1, 0, 1].map(|step| polygon[part[(at + step) % part.len()]]);
        (b, turn(a, b, c))
    })
}

fn corners(polygon: &[Point], part: &[usize]) -> Polygon {
    turns(polygon, part).filter(|&(_, turn)| turn > 0).map(|(point, _)| point).collect()
}
