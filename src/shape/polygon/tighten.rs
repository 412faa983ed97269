//! Shrinks the polygons of a mesh after they are simplified. In each of a few rounds, every vertex takes the step of
//! one pixel that saves the most area, as long as that cuts no visible pixel and touches no other edge.

use super::linked::LinkedPolygons;
use super::triangles::rows_under;
use super::{Polygon, turn};
use crate::model::Point;
use crate::shape::Mask;

/// How often each vertex may move.
const ROUNDS: usize = 3;
/// The steps to the eight neighbouring points.
const MOVES: [Point; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// Returns the polygons with their vertices moved inwards, still covering every visible pixel.
pub(super) fn tightened(polygons: &[Polygon], visible: &Mask) -> Vec<Polygon> {
    let mut linked = LinkedPolygons::new(polygons);
    // A vertex that cannot move is tried again only after a neighbour has.
    let mut is_due = vec![true; linked.points.len()];
    for vertex in (0..linked.points.len()).cycle().take(ROUNDS * linked.points.len()) {
        if std::mem::take(&mut is_due[vertex])
            && let Some(point) = better_point(&linked, vertex, visible)
        {
            linked.move_vertex(vertex, point);
            for near in linked.corner(vertex) {
                is_due[near] = true;
            }
        }
    }
    linked.polygons()
}

/// The point one step from a vertex that saves the most area, among those that the vertex may move to.
fn better_point(linked: &LinkedPolygons, vertex: usize, visible: &Mask) -> Option<Point> {
    let own = linked.corner(vertex);
    let [a, b, c] = own.map(|corner| linked.points[corner]);
    let is_inside =
        |&[x, y]: &Point| (0..=visible.size.w as i32).contains(&x) && (0..=visible.size.h as i32).contains(&y);
    let mut points = MOVES.map(|[across, down]| [b[0] + across, b[1] + down]);
    points.sort_by_key(|&point| turn(a, point, c));
    let saves_area = |&point: &Point| turn(a, point, c) < turn(a, b, c);
    points.into_iter().take_while(saves_area).filter(is_inside).find(|&point| {
        // The two clockwise triangles that the vertex's edges pass over as it moves.
        let swept = [a, c].map(|end| if turn(end, b, point) > 0 { [end, b, point] } else { [end, point, b] });
        let cuts_nothing =
            swept.iter().all(|&triangle| rows_under(triangle, visible.size).all(|row| visible.is_clear(row)));
        cuts_nothing && point != a && point != c && !linked.blocks_detour(&own, point, &swept)
    })
}
