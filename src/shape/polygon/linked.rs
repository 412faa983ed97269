//! Stores polygons as linked lists of vertices, so that a vertex is quick to remove or move.
//!
//! A binary tree of bounding boxes over the edges finds those near a place. That makes it quick to test whether a
//! change would make the polygons touch.

use super::{Polygon, turn};
use crate::model::Point;

/// A bounding box, which includes its own edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounds {
    /// The least x and y.
    pub low: Point,
    /// The greatest x and y.
    pub high: Point,
}

impl Bounds {
    /// The empty box, which meets no other.
    const EMPTY: Self = Self { low: [i32::MAX; 2], high: [i32::MIN; 2] };

    /// The smallest box that contains the points.
    pub fn around(points: &[Point]) -> Self {
        points.iter().fold(Self::EMPTY, |bounds, &point| bounds.union(Self { low: point, high: point }))
    }

    /// The smallest box that contains both.
    fn union(self, other: Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
        }
    }

    /// Whether two boxes have any point in common.
    fn meets(self, other: Self) -> bool {
        (self.low[0] <= other.high[0])
            & (other.low[0] <= self.high[0])
            & (self.low[1] <= other.high[1])
            & (other.low[1] <= self.high[1])
    }
}

/// Whether two line segments have any point in common.
fn segments_meet([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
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

/// Polygons whose vertices are linked to their neighbours.
///
/// A vertex keeps its index when others are removed. That index also stands for the edge that starts at the vertex.
pub(super) struct LinkedPolygons {
    /// The position of each vertex, including the removed ones.
    pub points: Vec<Point>,
    /// For each vertex, the index of the one after it in its polygon.
    pub next: Vec<usize>,
    /// For each vertex, the index of the one before it in its polygon.
    pub previous: Vec<usize>,
    /// A binary tree of bounding boxes with its root at index 1, whose second half has a leaf for each edge. Edges with
    /// near indexes are near each other, so the boxes stay small.
    boxes: Vec<Bounds>,
}

impl LinkedPolygons {
    pub fn new(polygons: &[Polygon]) -> Self {
        let points = polygons.concat();
        let mut next = Vec::with_capacity(points.len());
        let mut previous = Vec::with_capacity(points.len());
        for polygon in polygons {
            let first = next.len();
            let count = polygon.len();
            next.extend((0..count).map(|index| first + (index + 1) % count));
            previous.extend((0..count).map(|index| first + (index + count - 1) % count));
        }
        let leaves = points.len().next_power_of_two();
        let mut boxes = vec![Bounds::EMPTY; 2 * leaves];
        for (vertex, &point) in points.iter().enumerate() {
            boxes[leaves + vertex] = Bounds::around(&[point, points[next[vertex]]]);
        }
        for node in (1..leaves).rev() {
            boxes[node] = boxes[2 * node].union(boxes[2 * node + 1]);
        }
        Self { points, next, previous, boxes }
    }

    /// The two ends of the edge that starts at a vertex.
    fn edge(&self, vertex: usize) -> [Point; 2] {
        [self.points[vertex], self.points[self.next[vertex]]]
    }

    /// The indexes of the previous vertex, this one, and the next.
    pub fn corner(&self, vertex: usize) -> [usize; 3] {
        [self.previous[vertex], vertex, self.next[vertex]]
    }

    /// Whether a vertex has been removed.
    pub fn is_removed(&self, vertex: usize) -> bool {
        self.boxes[self.boxes.len() / 2 + vertex] == Bounds::EMPTY
    }

    /// Takes a vertex out of its polygon, and links its neighbours to each other.
    pub fn remove(&mut self, vertex: usize) {
        let [before, _, after] = self.corner(vertex);
        self.next[before] = after;
        self.previous[after] = before;
        self.set_box(vertex, Bounds::EMPTY);
        self.set_box(before, Bounds::around(&self.edge(before)));
    }

    /// Moves a vertex to another point.
    pub fn move_vertex(&mut self, vertex: usize, to: Point) {
        self.points[vertex] = to;
        for edge in [self.previous[vertex], vertex] {
            self.set_box(edge, Bounds::around(&self.edge(edge)));
        }
    }

    /// Sets the bounding box of an edge, and updates the boxes above it in the tree.
    fn set_box(&mut self, edge: usize, mut bounds: Bounds) {
        let mut node = self.boxes.len() / 2 + edge;
        while node > 0 && self.boxes[node] != bounds {
            self.boxes[node] = bounds;
            bounds = bounds.union(self.boxes[node ^ 1]);
            node /= 2;
        }
    }

    /// Whether `test` holds for any edge whose box meets that of the points.
    fn any_near(&self, points: &[Point], test: impl Fn(usize) -> bool) -> bool {
        let bounds = Bounds::around(points);
        let leaves = self.boxes.len() / 2;
        let mut node = 1;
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
            // Go to the next subtree on the right, climbing for as long as this node is a right child.
            node = (node + 1) >> (node + 1).trailing_zeros();
            if node == 1 {
                return false;
            }
        }
    }

    /// Whether the clockwise triangle of three vertices contains any other vertex.
    pub fn has_vertex_in(&self, corners: [usize; 3]) -> bool {
        let triangle = corners.map(|corner| self.points[corner]);
        self.any_near(&triangle, |vertex| !corners.contains(&vertex) && is_in_triangle(self.points[vertex], triangle))
    }

    /// Whether another vertex or edge is in the way, if the inner vertices of `path` are replaced by `point`.
    ///
    /// `swept` is the area between the old path and the new one, as clockwise triangles.
    pub fn blocks_detour(&self, path: &[usize], point: Point, swept: &[[Point; 3]]) -> bool {
        let start = path[0];
        let end = path[path.len() - 1];
        self.any_near(swept.as_flattened(), |other| {
            let edge = self.edge(other);
            let is_swept = || swept.iter().any(|&triangle| is_in_triangle(edge[0], triangle));
            // The edges before and after the path meet the detour anyway, at its ends.
            let meets_first = || self.next[other] != start && segments_meet(edge, [self.points[start], point]);
            let meets_rest = || other != end && (is_swept() || segments_meet(edge, [point, self.points[end]]));
            (other == end || !path.contains(&other)) && (meets_first() || meets_rest())
        })
    }

    /// Whether any two edges that are not neighbours touch or cross.
    pub fn has_touching_edges(&self) -> bool {
        (0..self.points.len()).any(|vertex| {
            let edge = self.edge(vertex);
            let own = self.corner(vertex);
            self.any_near(&edge, |other| !own.contains(&other) && segments_meet(edge, self.edge(other)))
        })
    }

    /// The polygons as plain lists of their remaining points.
    pub fn polygons(&self) -> Vec<Polygon> {
        let mut polygons = Vec::new();
        let mut is_taken = vec![false; self.points.len()];
        for mut vertex in (0..self.points.len()).filter(|&vertex| !self.is_removed(vertex)) {
            let mut polygon = Vec::new();
            while !is_taken[vertex] {
                is_taken[vertex] = true;
                polygon.push(self.points[vertex]);
                vertex = self.next[vertex];
            }
            if !polygon.is_empty() {
                polygons.push(polygon);
            }
        }
        polygons
    }
}
