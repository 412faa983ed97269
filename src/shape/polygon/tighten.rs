//! The last step for a mesh: its vertices creep inwards for as long as no visible pixel is cut.

use super::rings::Rings;
use super::triangles::rows_under;
use super::{Polygon, turn};
use crate::model::Point;
use crate::shape::Mask;

const ROUNDS: usize = 3;
const MOVES: [Point; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

pub(super) fn tightened(polygons: &[Polygon], visible: &Mask) -> Vec<Polygon> {
    let mut rings = Rings::new(polygons);
    // A vertex that cannot move is tried again only after a neighbour has.
    let mut is_due = vec![true; rings.points.len()];
    for vertex in (0..rings.points.len()).cycle().take(ROUNDS * rings.points.len()) {
        if std::mem::take(&mut is_due[vertex])
            && let Some(point) = better_point(&rings, vertex, visible)
        {
            rings.shift(vertex, point);
            rings.corner(vertex).into_iter().for_each(|near| is_due[near] = true);
        }
    }
    rings.polygons()
}

fn better_point(rings: &Rings, vertex: usize, visible: &Mask) -> Option<Point> {
    let own = rings.corner(vertex);
    let [a, b, c] = own.map(|corner| rings.points[corner]);
    let is_inside =
        |&[x, y]: &Point| (0..=visible.size.w as i32).contains(&x) && (0..=visible.size.h as i32).contains(&y);
    let mut points = MOVES.map(|[across, down]| [b[0] + across, b[1] + down]);
    points.sort_by_key(|&point| turn(a, point, c));
    points.into_iter().take_while(|&point| turn(a, point, c) < turn(a, b, c)).filter(is_inside).find(|&point| {
        let swept = [a, c].map(|end| if turn(end, b, point) > 0 { [end, b, point] } else { [end, point, b] });
        let cuts_nothing =
            swept.iter().all(|&triangle| rows_under(triangle, visible.size).all(|row| visible.is_clear(row)));
        cuts_nothing && point != a && point != c && !rings.block_detour(&own, point, &swept)
    })
}
