//! Oracles for polygons, which look at sample points and share no arithmetic with the packer.

use image::RgbaImage;
use serde_json::Value;

use crate::support::number;

pub type Point = [f64; 2];

/// Near the corners and the centre of a pixel, where no line between whole points runs.
const SAMPLES: [Point; 5] = [[0.0101, 0.0093], [0.9897, 0.0113], [0.0107, 0.9891], [0.9887, 0.9903], [0.5011, 0.4973]];

pub fn parsed<T: serde_core::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap_or_else(|cause| panic!("{cause}: {value}"))
}

fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Above 0 if it runs clockwise on screen.
pub fn area(polygon: &[Point]) -> f64 {
    edges(polygon).map(|([ax, ay], [bx, by])| ax * by - bx * ay).sum::<f64>() / 2.0
}

pub fn is_strictly_convex(polygon: &[Point]) -> bool {
    edges(polygon).all(|(a, b)| polygon.iter().all(|&other| other == a || other == b || area(&[a, b, other]) > 0.0))
}

/// For each pixel and each of its samples, how many of the polygons hold it.
pub fn layers(polygons: &[Vec<Point>], (w, h): (u32, u32)) -> Vec<[u8; 5]> {
    let mut layers = vec![[0; 5]; (w * h) as usize];
    for polygon in polygons {
        let ends = |axis: usize, side: u32| {
            let parts = || polygon.iter().map(|point| point[axis] as u32);
            parts().min().unwrap()..parts().max().unwrap().min(side)
        };
        for (x, y) in ends(1, h).flat_map(|y| ends(0, w).map(move |x| (x, y))) {
            for (count, [across, down]) in layers[(y * w + x) as usize].iter_mut().zip(SAMPLES) {
                let (x, y) = (f64::from(x) + across, f64::from(y) + down);
                let crosses = |&([ax, ay], [bx, by]): &(Point, Point)| {
                    (ay < y) != (by < y) && x < ax + (bx - ax) * (y - ay) / (by - ay)
                };
                *count += (edges(polygon).filter(crosses).count() % 2) as u8;
            }
        }
    }
    layers
}

/// Asserts that the polygons do not overlap, and hold every pixel with alpha above `threshold` whole.
#[track_caller]
pub fn assert_covers(polygons: &[Vec<Point>], sprite: &RgbaImage, threshold: u8) {
    assert!(polygons.iter().all(|polygon| area(polygon) > 0.0), "{polygons:?}");
    for (layers, (x, y, pixel)) in layers(polygons, sprite.dimensions()).into_iter().zip(sprite.enumerate_pixels()) {
        assert!(
            layers.iter().all(|&count| count == 1 || (count == 0 && pixel[3] <= threshold)),
            "{layers:?} at {x},{y}"
        );
    }
}

/// Of a frame or an image, with the corners under `key`.
pub fn triangles(entry: &Value, key: &str) -> Vec<Vec<Point>> {
    let vertices: Vec<Point> = parsed(&entry[key]);
    parsed::<Vec<[usize; 3]>>(&entry["triangles"])
        .iter()
        .map(|corners| corners.map(|at| vertices[at]).to_vec())
        .collect()
}

/// Asserts that a mesh shows the sprite: each sample is covered once, and from the right pixel of the page.
#[track_caller]
pub fn assert_draws(entry: &Value, page: &RgbaImage, sprite: &RgbaImage) {
    let (on_canvas, on_page) = (triangles(entry, "vertices"), triangles(entry, "verticesUV"));
    assert_covers(&on_canvas, sprite, 0);
    for (from, to) in on_canvas.iter().zip(&on_page) {
        assert_eq!(area(from), area(to));
        for weights in [[0.3107, 0.3301, 0.3592], [0.9013, 0.0511, 0.0476], [0.0477, 0.0519, 0.9004]] {
            let at = |corners: &[Point]| {
                let [x, y] =
                    [0, 1].map(|axis| (0..3).map(|corner| corners[corner][axis] * weights[corner]).sum::<f64>() as u32);
                (x, y)
            };
            let (drawn, wanted) = (page[at(to)], sprite[at(from)]);
            assert!(drawn == wanted || drawn[3] | wanted[3] == 0, "{drawn:?} at {:?} in {entry}", at(from));
        }
    }
}

/// The area of an image's crop.
pub fn crop_area(entry: &Value) -> f64 {
    f64::from(number(entry, "cropW") * number(entry, "cropH"))
}
