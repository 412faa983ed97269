//! Makes polygons around what is visible, for meshes and hit areas.
//!
//! `trace` follows the outlines of a mask, and `simplify` takes vertices away while the outlines only grow. For a mesh,
//! `tighten` then moves the vertices inwards, and `triangles` fills the result. For a hit area, `convex` splits it into
//! convex parts. The polygons run clockwise on screen, have their vertices on whole pixels, and touch neither
//! themselves nor each other.

mod convex;
mod linked;
mod simplify;
mod tighten;
mod trace;
mod triangles;
mod weld;

use self::linked::LinkedPolygons;
use self::simplify::simplified;
pub(crate) use self::triangles::fill_triangle;
pub(crate) use self::weld::weld;
use super::Mask;
use crate::model::{HitArea, HitShape, Point, Rect};

/// The vertices of a polygon in order. The last is joined to the first.
type Polygon = Vec<Point>;

/// A vertex of a hit area costs the number of solid pixels divided by this, so the area has about as many vertices at
/// every scale.
const HIT_DETAIL: u64 = 400;

/// Twice the signed area of a triangle. It is above 0 if the triangle runs clockwise, so that `b` is a convex corner,
/// and 0 if the points are on one line.
fn turn(a: Point, b: Point, c: Point) -> i64 {
    let vector = |from: Point, to: Point| [0, 1].map(|axis| i64::from(to[axis] - from[axis]));
    let [ab_x, ab_y] = vector(a, b);
    let [ac_x, ac_y] = vector(a, c);
    ab_x * ac_y - ab_y * ac_x
}

/// Twice the signed area of a polygon, which is above 0 if it runs clockwise.
fn double_area(polygon: &[Point]) -> i64 {
    polygon.windows(2).map(|edge| turn(polygon[0], edge[0], edge[1])).sum()
}

/// The clockwise polygon of a rectangle, from its top left and bottom right corners.
fn rectangle([left, top]: Point, [right, bottom]: Point) -> Polygon {
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

/// The bounding box of some points as a polygon, at least one pixel wide and high.
fn box_around(points: &[Point]) -> Polygon {
    let bounds = linked::Bounds::around(points);
    rectangle(bounds.low, [0, 1].map(|axis| bounds.high[axis].max(bounds.low[axis] + 1)))
}

/// Triangles that cover the whole square of every visible pixel, within the mask.
#[derive(Default)]
pub(crate) struct TriangleMesh {
    pub vertices: Vec<Point>,
    /// The corners of each triangle, as indexes into `vertices`.
    pub triangles: Vec<[u16; 3]>,
}

/// Makes a mesh that covers the visible pixels with the least area that it can find, where each vertex counts as
/// `vertex_cost` pixels. If nothing is cheaper, the mesh is the mask's rectangle.
pub(crate) fn mesh(visible: &Mask, vertex_cost: u32) -> TriangleMesh {
    let size = visible.size;
    let cost = i64::from(vertex_cost);
    let total_cost = |polygons: &[Polygon]| -> i64 {
        polygons.iter().map(|polygon| double_area(polygon) + 2 * cost * polygon.len() as i64).sum()
    };
    // A bridge up to this length costs less than the vertices of an island.
    let longest_bridge = 2 * vertex_cost.isqrt();
    let traced = trace::outlines(visible.clone(), longest_bridge);

    let mut polygons = vec![rectangle([0, 0], [size.w as i32, size.h as i32])];
    if let Some(simple) = simplified(traced, size, cost) {
        let tight = tighten::tightened(&simple, visible);
        if !tight.is_empty() && total_cost(&tight) < total_cost(&polygons) {
            polygons = tight;
        }
    }

    let mut outline = TriangleMesh::default();
    for polygon in polygons {
        outline.triangles.extend(triangles::for_mesh(&polygon, outline.vertices.len()));
        outline.vertices.extend(polygon);
    }
    outline
}

/// Makes a hit area of the given kind that covers every solid pixel. `corner` is where the mask starts on its canvas.
pub(crate) fn traced_hit_area(solid: Mask, kind: HitArea, corner: Point) -> HitShape {
    let size = solid.size;
    let cost = (solid.count(Rect::new(0, 0, size)) / HIT_DETAIL).max(1) as i64;
    // The corners at both ends of each row, which are all that a hull or a box depends on.
    let mut row_ends = Vec::new();
    for y in 0..size.h {
        if let Some(extent) = solid.extent(y, 0..size.w) {
            row_ends.extend(rectangle([extent.start as i32, y as i32], [extent.end as i32, y as i32 + 1]));
        }
    }
    let simple_hull = |row_ends: Vec<Point>| {
        let hull = convex::hull(row_ends);
        match simplified(vec![hull.clone()], size, cost) {
            // Simplifying can leave a slight dent, so take the hull again.
            Some(simple) => vec![convex::hull(simple.concat())],
            None => vec![hull],
        }
    };
    let mut outlines = match kind {
        _ if row_ends.is_empty() => Vec::new(),
        HitArea::Outline => simplified(trace::outlines(solid, 0), size, cost).unwrap_or_else(|| simple_hull(row_ends)),
        HitArea::Hull => simple_hull(row_ends),
        HitArea::Box | HitArea::None => vec![box_around(&row_ends)],
    };
    for point in outlines.iter_mut().flatten() {
        *point = [point[0] + corner[0], point[1] + corner[1]];
    }
    with_convex_parts(outlines)
}

/// Makes a hit area from the points that a user gave for each of its parts.
pub(crate) fn drawn_hit_area(parts: impl Iterator<Item = Vec<Point>>) -> HitShape {
    with_convex_parts(parts.map(drawn_outline).collect())
}

/// Makes an outline from the points that a user gave.
///
/// Scaling may have run the points together. A polygon that touches itself is replaced by its hull, and one with no
/// area left by a box of at least a pixel.
fn drawn_outline(points: Vec<Point>) -> Polygon {
    let mut points = without_repeats(points);
    if !is_simple(&points) {
        let hull = convex::hull(points.clone());
        points = if hull.len() >= 3 { hull } else { box_around(&points) };
    }
    if double_area(&points) < 0 {
        points[1..].reverse();
    }
    points
}

/// Makes a hit shape of outlines, together with the convex polygons that they split into.
fn with_convex_parts(outlines: Vec<Polygon>) -> HitShape {
    HitShape { convex: outlines.iter().flat_map(|outline| convex::parts(outline)).collect(), outlines }
}

/// Removes each point that equals the one before it, and a last point that equals the first, as some tools write it.
pub(crate) fn without_repeats(mut points: Vec<Point>) -> Vec<Point> {
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    points
}

/// Whether the points form a polygon that has an area and does not touch or cross itself. It may run either way.
pub(crate) fn is_simple(points: &[Point]) -> bool {
    double_area(points) != 0 && !LinkedPolygons::new(&[points.to_vec()]).has_touching_edges()
}
