//! Polygons around what is visible. They run clockwise on screen along whole pixels, and touch neither themselves nor
//! each other.

mod convex;
mod rings;
mod simplify;
mod tighten;
mod trace;
mod triangles;
mod weld;

use self::rings::Rings;
use self::simplify::simplified;
pub(crate) use self::triangles::cover;
pub(crate) use self::weld::weld;
use super::Mask;
use crate::model::{HitArea, HitShape, Point, Rect, Size};

type Polygon = Vec<Point>;

/// A vertex of a hit area must save this fraction of its pixels, so it has about as many at every scale.
const HIT_DETAIL: u64 = 400;

/// Twice the area of a triangle: above 0 if it runs clockwise, so that `b` is a convex corner.
fn turn(a: Point, b: Point, c: Point) -> i64 {
    let way = |from: Point, to: Point| [0, 1].map(|axis| i64::from(to[axis] - from[axis]));
    let ([ab_x, ab_y], [ac_x, ac_y]) = (way(a, b), way(a, c));
    ab_x * ac_y - ab_y * ac_x
}

fn double_area(polygon: &[Point]) -> i64 {
    polygon.windows(2).map(|edge| turn(polygon[0], edge[0], edge[1])).sum()
}

fn rectangle([left, top]: Point, [right, bottom]: Point) -> Polygon {
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

fn box_around(points: &[Point]) -> Polygon {
    let bounds = rings::Bounds::around(points);
    rectangle(bounds.low, [0, 1].map(|axis| bounds.high[axis].max(bounds.low[axis] + 1)))
}

/// Triangles that cover the whole square of every visible pixel, within the mask.
#[derive(Default)]
pub(crate) struct Outline {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u16; 3]>,
}

/// It has the least area that was found, where each vertex counts as `vertex_cost` pixels.
pub(crate) fn mesh(visible: &Mask, vertex_cost: u32) -> Outline {
    let Size { w, h } = visible.size;
    let (size, cost) = (visible.size, i64::from(vertex_cost));
    // A bridge that is shorter costs less than the vertices of an island.
    let traced = trace::outlines(visible.clone(), 2 * vertex_cost.isqrt());
    let total =
        |polygons: &[Polygon]| polygons.iter().map(|one| double_area(one) + 2 * cost * one.len() as i64).sum::<i64>();
    let plain = vec![rectangle([0, 0], [w as i32, h as i32])];
    let tight = simplified(traced, size, cost)
        .map(|simple| tighten::tightened(&simple, visible))
        .filter(|tight| !tight.is_empty() && total(tight) < total(&plain));
    let mut outline = Outline::default();
    for polygon in tight.unwrap_or(plain) {
        let first = outline.vertices.len();
        outline
            .triangles
            .extend(triangles::of(&polygon).into_iter().map(|corners| corners.map(|at| (first + at) as u16)));
        outline.vertices.extend(polygon);
    }
    outline
}

/// It covers every solid pixel. `corner` is where the mask starts on its canvas.
pub(crate) fn traced_hit_area(solid: Mask, kind: HitArea, corner: Point) -> HitShape {
    let (size, mut ends) = (solid.size, Vec::new());
    let cost = (solid.count(Rect::new(0, 0, size)) / HIT_DETAIL).max(1) as i64;
    for y in 0..size.h {
        if let Some(extent) = solid.extent(y, 0..size.w) {
            ends.extend(rectangle([extent.start as i32, y as i32], [extent.end as i32, y as i32 + 1]));
        }
    }
    let simple_hull = |ends: Vec<Point>| {
        let hull = convex::hull(ends);
        // Simplifying can leave a slight dent.
        vec![simplified(vec![hull.clone()], size, cost).map_or(hull, |simple| convex::hull(simple.concat()))]
    };
    let mut outlines = match kind {
        _ if ends.is_empty() => Vec::new(),
        HitArea::Outline => simplified(trace::outlines(solid, 0), size, cost).unwrap_or_else(|| simple_hull(ends)),
        HitArea::Hull => simple_hull(ends),
        HitArea::Box | HitArea::None => vec![box_around(&ends)],
    };
    for point in outlines.iter_mut().flatten() {
        *point = [point[0] + corner[0], point[1] + corner[1]];
    }
    with_convex_parts(outlines)
}

/// From a user's points, which scaling may have run together. What has no area left gets a pixel.
pub(crate) fn drawn_hit_area(points: Vec<Point>) -> HitShape {
    let mut points = without_repeats(points);
    if !is_simple(&points) {
        let hull = convex::hull(points.clone());
        points = if hull.len() >= 3 { hull } else { box_around(&points) };
    }
    if double_area(&points) < 0 {
        points[1..].reverse();
    }
    with_convex_parts(vec![points])
}

fn with_convex_parts(outlines: Vec<Polygon>) -> HitShape {
    HitShape { convex: outlines.iter().flat_map(|outline| convex::parts(outline)).collect(), outlines }
}

/// Some tools end a list with its first point again.
pub(crate) fn without_repeats(mut points: Vec<Point>) -> Vec<Point> {
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    points
}

/// Whether the points go round an area, either way, without touching their own line.
pub(crate) fn is_simple(points: &[Point]) -> bool {
    double_area(points) != 0 && !Rings::new(&[points.to_vec()]).touch()
}
