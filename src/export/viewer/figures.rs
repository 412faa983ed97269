//! What each sprite costs, and what pieces and meshes save, as the viewer shows it.

use std::collections::HashMap;

use super::PreviewPage;
use crate::model::{AtlasImage, Description, Mesh, PageId, PlacedImage, Rect, Size};

/// The figures of an atlas at one scale.
pub(crate) struct Figures<'a> {
    pub sprites: Vec<SpriteFigures<'a>>,
    /// The pixels stored, rings included, for each pixel that whole sprites would take. `None` without pieces.
    pub pieces_share: Option<f64>,
    /// The pixels that meshes draw for each pixel of their rectangles. `None` without meshes.
    pub mesh_share: Option<f64>,
}

/// The figures of one sprite.
pub(crate) struct SpriteFigures<'a> {
    /// Its part of its page's memory, by area. The users of a piece pay equal parts of it, and a duplicate is free.
    pub cost: u64,
    /// How close it is to its exact pixels, in dB, if its page has a lossy file.
    pub psnr: Option<f64>,
    /// The name of the first sprite with the same pixels, unless it is that one.
    pub duplicate_of: Option<&'a str>,
    /// How many of its pieces are used more than once.
    pub shared_pieces: usize,
    /// The area of its pieces with their rings, or of its rectangle if it is whole.
    pub stored_pixels: u64,
}

/// A rectangle of a page, by its corner.
type Place = (PageId, u32, u32);

impl<'a> Figures<'a> {
    /// Works out the figures of `images`, which are all those of the description. `pages` has an entry for each page.
    pub fn of(description: &'a Description, images: &[PlacedImage], pages: &[PreviewPage]) -> Self {
        let by_name: HashMap<&str, &PlacedImage> =
            images.iter().map(|placed| (placed.image.name.as_str(), placed)).collect();
        let original_of = |placed: &PlacedImage| description.duplicates.get(&placed.image.name).map(String::as_str);
        // Rules can have equal sprites cut in different ways, and then each takes room of its own.
        let is_free =
            |placed: &PlacedImage| original_of(placed).is_some_and(|name| places(by_name[name]).eq(places(placed)));

        let mut users: HashMap<Place, u32> = HashMap::new();
        let mut stored_pixels = 0;
        for placed in images.iter().filter(|placed| !is_free(placed)) {
            for (place, rect) in places(placed) {
                let count = users.entry(place).or_default();
                *count += 1;
                if *count == 1 {
                    stored_pixels += stored_area(description, placed.image, rect);
                }
            }
        }

        let mut sprites = Vec::with_capacity(images.len());
        for placed in images {
            let page = &description.pages[placed.page].atlas;
            let bytes_per_pixel = pages[placed.page].memory as f64 / Size::new(page.w, page.h).area() as f64;
            let share = |(place, rect): (Place, Rect)| rect.size().area() as f64 / f64::from(users[&place]);
            let paid_pixels: f64 = if is_free(placed) { 0.0 } else { places(placed).map(share).sum() };
            sprites.push(SpriteFigures {
                cost: (paid_pixels * bytes_per_pixel).ceil() as u64,
                psnr: pages[placed.page].psnr_of(placed.image),
                duplicate_of: original_of(placed),
                shared_pieces: places(placed).filter(|(place, _)| users[place] > 1).count(),
                stored_pixels: placed.image.rects().map(|rect| stored_area(description, placed.image, rect)).sum(),
            });
        }

        let originals = images.iter().filter(|placed| original_of(placed).is_none());
        let whole_pixels: f64 = originals.map(|placed| crop_area(placed.image)).sum();
        let has_pieces = images.iter().any(|placed| !placed.image.pieces.is_empty());
        let pieces_share = has_pieces.then(|| stored_pixels as f64 / whole_pixels);
        Self { sprites, pieces_share, mesh_share: mesh_share(images) }
    }
}

/// Each rectangle of a sprite, with its place.
fn places<'a>(&PlacedImage { page, image }: &PlacedImage<'a>) -> impl Iterator<Item = (Place, Rect)> + use<'a> {
    image.rects().map(move |rect| ((page, rect.x, rect.y), rect))
}

/// The area of one of an image's rectangles, with the ring around it if it is a piece.
fn stored_area(description: &Description, image: &AtlasImage, rect: Rect) -> u64 {
    let ring = if image.pieces.is_empty() { 0 } else { description.piece_ring };
    Size::new(rect.w + 2 * ring, rect.h + 2 * ring).area()
}

fn crop_area(image: &AtlasImage) -> f64 {
    f64::from(image.crop_w) * f64::from(image.crop_h)
}

fn mesh_share(images: &[PlacedImage]) -> Option<f64> {
    let mut drawn = 0.0;
    let mut rectangles = 0.0;
    for PlacedImage { image, .. } in images {
        if let Some(mesh) = &image.mesh {
            drawn += mesh_area(mesh);
            rectangles += crop_area(image);
        }
    }
    (rectangles > 0.0).then(|| drawn / rectangles)
}

fn mesh_area(mesh: &Mesh) -> f64 {
    let mut area = 0.0;
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.vertices[corner as usize].map(f64::from));
        area += ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])).abs() / 2.0;
    }
    area
}
