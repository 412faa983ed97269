//! Splits a polygon into triangles, and finds the pixels under a triangle.
//!
//! The polygon is split by ear clipping. An ear is a convex corner whose triangle contains no other vertex. Ears are
//! cut off one by one until nothing is left, the nearest to equilateral first, which leaves few slivers.

use std::collections::BinaryHeap;

use super::linked::{Bounds, LinkedPolygons};
use super::turn;
use crate::model::{Point, Rect, Size};
use crate::shape::Mask;

/// Splits a clockwise polygon into clockwise triangles, none of them flat, as indexes into `polygon`.
///
/// Every point is the corner of a triangle, even one on a straight edge, or a welded mesh would get pinholes again.
pub(super) fn triangulate(polygon: &[Point]) -> Vec<[usize; 3]> {
    let mut linked = LinkedPolygons::new(&[polygon.to_vec()]);
    // A convex corner as a possible ear, scored by its area over its squared sides.
    let ear = |linked: &LinkedPolygons, vertex: usize| {
        let corners = linked.corner(vertex);
        let [a, b, c] = corners.map(|corner| polygon[corner]);
        let sides = squared_length(a, b) + squared_length(b, c) + squared_length(c, a);
        let double_area = turn(a, b, c);
        if double_area > 0 { Some(((double_area << 20) / sides, corners)) } else { None }
    };
    let mut ears: BinaryHeap<_> = (0..polygon.len()).filter_map(|vertex| ear(&linked, vertex)).collect();
    let mut triangles = Vec::with_capacity(polygon.len());
    while let Some((_, corners @ [before, vertex, after])) = ears.pop() {
        if !linked.is_removed(vertex) && linked.corner(vertex) == corners && !linked.has_vertex_in(corners) {
            triangles.push(corners);
            linked.remove(vertex);
            ears.extend([before, after].into_iter().filter_map(|neighbour| ear(&linked, neighbour)));
        }
    }
    triangles
}

/// The triangles of a polygon as indexes into a mesh, in which the polygon's vertices start at `first_vertex`.
pub(super) fn for_mesh(polygon: &[Point], first_vertex: usize) -> impl Iterator<Item = [u16; 3]> {
    triangulate(polygon).into_iter().map(move |corners| corners.map(|index| (first_vertex + index) as u16))
}

/// The square of the distance between two points.
pub(super) fn squared_length(a: Point, b: Point) -> i64 {
    i64::from(a[0] - b[0]).pow(2) + i64::from(a[1] - b[1]).pow(2)
}

/// Sets the pixels of a mask that a triangle covers any part of. The triangle may run either way, and reach outside the
/// mask.
pub(crate) fn fill_triangle(mask: &mut Mask, triangle: [Point; 3]) {
    for row in rows_under(triangle, mask.size) {
        mask.fill(row.y, row.x..row.right());
    }
}

/// The pixels that a triangle covers any part of, as one rectangle for each row, clipped to an image of size `limit`.
pub(super) fn rows_under([a, b, c]: [Point; 3], limit: Size) -> impl Iterator<Item = Rect> {
    let Bounds { low, high } = Bounds::around(&[a, b, c]);
    let bottom = if turn(a, b, c) == 0 { 0 } else { high[1].min(limit.h as i32) };
    (low[1].max(0)..bottom).map(move |y| {
        let mut left = i64::MAX;
        let mut right = i64::MIN;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let [upper, lower] = if from[1] < to[1] { [from, to] } else { [to, from] };
            if !(upper[1]..lower[1]).contains(&y) {
                continue;
            }
            let across = i64::from(lower[0] - upper[0]);
            let down = i64::from(lower[1] - upper[1]);
            // Find where the edge crosses the top and the bottom of the row, rounded outwards.
            for line in [y, y + 1] {
                let x_times_down = i64::from(upper[0]) * down + across * i64::from(line - upper[1]);
                left = left.min(x_times_down.div_euclid(down));
                right = right.max((x_times_down + down - 1).div_euclid(down));
            }
        }
        let [left, right] = [left, right].map(|x| x.clamp(0, limit.w.into()) as u32);
        Rect { x: left, y: y as u32, w: right - left, h: 1 }
    })
}
