//! A polygon to triangles, by clipping ears, and triangles to the pixels under them.

use std::collections::BinaryHeap;

use super::rings::{Bounds, Rings};
use super::turn;
use crate::model::{Point, Rect, Size};
use crate::shape::Mask;

/// Clockwise, and none of them flat. Every point is a corner, also one on a straight edge, or a weld would open.
pub(super) fn of(polygon: &[Point]) -> Vec<[usize; 3]> {
    let mut rings = Rings::new(&[polygon.to_vec()]);
    // The plumpest ear goes first, which leaves few slivers.
    let ear = |rings: &Rings, vertex: usize| {
        let corners = rings.corner(vertex);
        let [a, b, c] = corners.map(|corner| polygon[corner]);
        let sides = squared_length(a, b) + squared_length(b, c) + squared_length(c, a);
        (turn(a, b, c) > 0).then(|| ((turn(a, b, c) << 20) / sides, corners))
    };
    let mut ears = BinaryHeap::from_iter((0..polygon.len()).filter_map(|vertex| ear(&rings, vertex)));
    let mut triangles = Vec::with_capacity(polygon.len());
    while let Some((_, corners @ [before, vertex, after])) = ears.pop() {
        if !rings.is_gone(vertex) && rings.corner(vertex) == corners && !rings.has_vertex_in(corners) {
            triangles.push(corners);
            rings.remove(vertex);
            ears.extend([before, after].into_iter().filter_map(|neighbour| ear(&rings, neighbour)));
        }
    }
    triangles
}

pub(super) fn squared_length(a: Point, b: Point) -> i64 {
    i64::from(a[0] - b[0]).pow(2) + i64::from(a[1] - b[1]).pow(2)
}

/// Sets the pixels that a triangle covers any part of. It may run either way, and reach outside.
pub(crate) fn cover(mask: &mut Mask, triangle: [Point; 3]) {
    rows_under(triangle, mask.size).for_each(|row| mask.fill(row.y, row.x..row.right()));
}

/// Those pixels, within `room`.
pub(super) fn rows_under([a, b, c]: [Point; 3], room: Size) -> impl Iterator<Item = Rect> {
    let Bounds { low, high } = Bounds::around(&[a, b, c]);
    let bottom = if turn(a, b, c) == 0 { 0 } else { high[1].min(room.h as i32) };
    (low[1].max(0)..bottom).map(move |y| {
        let (mut left, mut right) = (i64::MAX, i64::MIN);
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let [upper, lower] = if from[1] < to[1] { [from, to] } else { [to, from] };
            let (across, down) = (i64::from(lower[0] - upper[0]), i64::from(lower[1] - upper[1]));
            for line in [y, y + 1].into_iter().filter(|_| (upper[1]..lower[1]).contains(&y)) {
                let x_times_down = i64::from(upper[0]) * down + across * i64::from(line - upper[1]);
                left = left.min(x_times_down.div_euclid(down));
                right = right.max((x_times_down + down - 1).div_euclid(down));
            }
        }
        let [left, right] = [left, right].map(|x| x.clamp(0, room.w.into()) as u32);
        Rect { x: left, y: y as u32, w: right - left, h: 1 }
    })
}
