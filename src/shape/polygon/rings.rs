//! Polygons as linked vertices, with a tree of boxes that finds the edges near a place.

use super::{Polygon, turn};
use crate::model::Point;

/// With its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    const NOWHERE: Self = Self { low: [i32::MAX; 2], high: [i32::MIN; 2] };

    pub fn around(points: &[Point]) -> Self {
        points.iter().fold(Self::NOWHERE, |bounds, &point| bounds.with(Self { low: point, high: point }))
    }

    fn with(self, other: Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
        }
    }

    fn meets(self, other: Self) -> bool {
        (self.low[0] <= other.high[0])
            & (other.low[0] <= self.high[0])
            & (self.low[1] <= other.high[1])
            & (other.low[1] <= self.high[1])
    }
}

/// Whether two lines have any point in common.
fn lines_meet([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    Bounds::around(&[a, b]).meets(Bounds::around(&[c, d]))
        && turn(a, b, c).signum() * turn(a, b, d).signum() <= 0
        && turn(c, d, a).signum() * turn(c, d, b).signum() <= 0
}

/// Whether a point is in a clockwise triangle, or on its edge.
fn is_in_triangle(point: Point, [a, b, c]: [Point; 3]) -> bool {
    Bounds::around(&[a, b, c]).meets(Bounds::around(&[point]))
        && turn(a, b, point) >= 0
        && turn(b, c, point) >= 0
        && turn(c, a, point) >= 0
}

/// A vertex keeps its number, which is also that of the edge that starts at it.
pub(super) struct Rings {
    pub points: Vec<Point>,
    pub next: Vec<usize>,
    pub previous: Vec<usize>,
    /// A binary tree from index 1, whose second half has a leaf for each edge. Neighbours in number are near each other.
    boxes: Vec<Bounds>,
}

impl Rings {
    pub fn new(polygons: &[Polygon]) -> Self {
        let points = polygons.concat();
        let (mut next, mut previous) = (Vec::with_capacity(points.len()), Vec::with_capacity(points.len()));
        for polygon in polygons {
            let (first, count) = (next.len(), polygon.len());
            next.extend((0..count).map(|at| first + (at + 1) % count));
            previous.extend((0..count).map(|at| first + (at + count - 1) % count));
        }
        let leaves = points.len().next_power_of_two();
        let mut boxes = vec![Bounds::NOWHERE; 2 * leaves];
        for (vertex, &point) in points.iter().enumerate() {
            boxes[leaves + vertex] = Bounds::around(&[point, points[next[vertex]]]);
        }
        for node in (1..leaves).rev() {
            boxes[node] = boxes[2 * node].with(boxes[2 * node + 1]);
        }
        Self { points, next, previous, boxes }
    }

    fn edge(&self, vertex: usize) -> [Point; 2] {
        [self.points[vertex], self.points[self.next[vertex]]]
    }

    /// The vertex between its neighbours.
    pub fn corner(&self, vertex: usize) -> [usize; 3] {
        [self.previous[vertex], vertex, self.next[vertex]]
    }

    pub fn is_gone(&self, vertex: usize) -> bool {
        self.boxes[self.boxes.len() / 2 + vertex] == Bounds::NOWHERE
    }

    pub fn remove(&mut self, vertex: usize) {
        let [before, _, after] = self.corner(vertex);
        (self.next[before], self.previous[after]) = (after, before);
        self.set_box(vertex, Bounds::NOWHERE);
        self.set_box(before, Bounds::around(&self.edge(before)));
    }

    pub fn shift(&mut self, vertex: usize, to: Point) {
        self.points[vertex] = to;
        for edge in [self.previous[vertex], vertex] {
            self.set_box(edge, Bounds::around(&self.edge(edge)));
        }
    }

    fn set_box(&mut self, edge: usize, mut bounds: Bounds) {
        let mut node = self.boxes.len() / 2 + edge;
        while node > 0 && self.boxes[node] != bounds {
            self.boxes[node] = bounds;
            bounds = bounds.with(self.boxes[node ^ 1]);
            node /= 2;
        }
    }

    /// Whether `test` holds for any edge whose box meets that of the points.
    fn any_near(&self, points: &[Point], test: impl Fn(usize) -> bool) -> bool {
        let (bounds, leaves, mut node) = (Bounds::around(points), self.boxes.len() / 2, 1);
        loop {
            if self.boxes[node].meets(bounds) {
                if node < leaves {
                    node *= 2;
                    continue;
                }
                if test(node - leaves) {
                    return true;
                }
            }
            // On to the right, and up as far as that takes.
            node = (node + 1) >> (node + 1).trailing_zeros();
            if node == 1 {
                return false;
            }
        }
    }

    /// Whether any vertex but its corners is in a clockwise triangle.
    pub fn has_vertex_in(&self, corners: [usize; 3]) -> bool {
        let triangle = corners.map(|corner| self.points[corner]);
        self.any_near(&triangle, |vertex| !corners.contains(&vertex) && is_in_triangle(self.points[vertex], triangle))
    }

    /// Whether anything is in the way of going through `point` in place of along `path`. `swept` is what lies between.
    pub fn block_detour(&self, path: &[usize], point: Point, swept: &[[Point; 3]]) -> bool {
        let (start, end) = (path[0], path[path.len() - 1]);
        self.any_near(swept.as_flattened(), |other| {
            let edge = self.edge(other);
            let is_swept = || swept.iter().any(|&triangle| is_in_triangle(edge[0], triangle));
            // The edges before and after the path meet the detour anyway, at its ends.
            let meets_first = || self.next[other] != start && lines_meet(edge, [self.points[start], point]);
            let meets_rest = || other != end && (is_swept() || lines_meet(edge, [point, self.points[end]]));
            (other == end || !path.contains(&other)) && (meets_first() || meets_rest())
        })
    }

    /// Whether any edges meet that are no neighbours.
    pub fn touch(&self) -> bool {
        (0..self.points.len()).any(|vertex| {
            let (edge, own) = (self.edge(vertex), self.corner(vertex));
            self.any_near(&edge, |other| !own.contains(&other) && lines_meet(edge, self.edge(other)))
        })
    }

    pub fn polygons(&self) -> Vec<Polygon> {
        let (mut polygons, mut is_taken) = (Vec::new(), vec![false; self.points.len()]);
        for mut vertex in (0..self.points.len()).filter(|&vertex| !self.is_gone(vertex)) {
            let mut polygon = Vec::new();
            while !std::mem::replace(&mut is_taken[vertex], true) {
                polygon.push(self.points[vertex]);
                vertex = self.next[vertex];
            }
            polygons.extend(Some(polygon).filter(|polygon| !polygon.is_empty()));
        }
        polygons
    }
}
