//! A sprite as keys and values. Our JSON and Lua scripts both read this list, so a new field is added here alone.

use std::collections::BTreeMap;

use crate::model::{AtlasImage, HitShape, Mesh, NineSlice, Piece, Point};

pub(super) struct Field<'a> {
    /// Needs no escape in JSON.
    pub key: &'static str,
    pub value: Value<'a>,
    /// JSON leaves out what is not set. A script gets every field, so that it need not test for nil.
    pub in_json: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Text(&'a str),
    Flag(bool),
    Whole(u32),
    Number(f64),
    /// An object with the fields of [`of_borders`].
    Borders(NineSlice),
    /// An object with the user's own keys.
    Data(&'a BTreeMap<String, String>),
    /// A list of objects with the fields of [`of_piece`].
    Pieces(&'a [Piece]),
    Vertices(&'a [[u32; 2]]),
    Triangles(&'a [[u16; 3]]),
    /// An object with the fields of [`of_hit_area`].
    HitArea(&'a HitShape),
    Polygons(&'a [Vec<Point>]),
}

impl<'a> Field<'a> {
    fn new(key: &'static str, value: Value<'a>) -> Self {
        Self { key, value, in_json: true }
    }

    fn in_json_if(self, in_json: bool) -> Self {
        Self { in_json, ..self }
    }
}

const NO_BORDERS: NineSlice = NineSlice { left: 0, top: 0, right: 0, bottom: 0 };

/// In the order of the JSON file. Nothing is allocated. Shapes are there only if the sprite has them.
pub(super) fn of_image(image: &AtlasImage) -> impl Iterator<Item = Field<'_>> {
    let pieces = (!image.pieces.is_empty()).then(|| Field::new("pieces", Value::Pieces(&image.pieces)));
    let hit_area = image.hit_area.iter().map(|hit_area| Field::new("hitArea", Value::HitArea(hit_area)));
    of_every_image(image).into_iter().chain(pieces).chain(image.mesh.iter().flat_map(of_mesh)).chain(hit_area)
}

fn of_every_image(image: &AtlasImage) -> [Field<'_>; 19] {
    let has_pivot = image.pivot.is_some();
    let (pivot_x, pivot_y) = image.pivot.unwrap_or_default();
    let borders = image.nine_slice.unwrap_or(NO_BORDERS);
    [
        Field::new("name", Value::Text(&image.name)),
        Field::new("isTrimmed", Value::Flag(image.is_trimmed)),
        Field::new("x", Value::Whole(image.x)),
        Field::new("y", Value::Whole(image.y)),
        Field::new("w", Value::Whole(image.w)),
        Field::new("h", Value::Whole(image.h)),
        Field::new("srcW", Value::Whole(image.src_w)),
        Field::new("srcH", Value::Whole(image.src_h)),
        Field::new("cropX", Value::Whole(image.crop_x)),
        Field::new("cropY", Value::Whole(image.crop_y)),
        Field::new("cropW", Value::Whole(image.crop_w)),
        Field::new("cropH", Value::Whole(image.crop_h)),
        // In JSON, the presence of the next two says it.
        Field::new("hasPivot", Value::Flag(has_pivot)).in_json_if(false),
        Field::new("pivotX", Value::Number(pivot_x)).in_json_if(has_pivot),
        Field::new("pivotY", Value::Number(pivot_y)).in_json_if(has_pivot),
        Field::new("rotation", Value::Whole(image.rotation)).in_json_if(image.rotation != 0),
        Field::new("nineSlice", Value::Borders(borders)).in_json_if(image.nine_slice.is_some()),
        Field::new("content", Value::Borders(image.content.unwrap_or(borders))).in_json_if(image.content.is_some()),
        Field::new("data", Value::Data(&image.data)).in_json_if(!image.data.is_empty()),
    ]
}

pub(super) fn of_borders(borders: NineSlice) -> [Field<'static>; 4] {
    [
        Field::new("left", Value::Whole(borders.left)),
        Field::new("top", Value::Whole(borders.top)),
        Field::new("right", Value::Whole(borders.right)),
        Field::new("bottom", Value::Whole(borders.bottom)),
    ]
}

pub(super) fn of_piece(piece: &Piece) -> [Field<'static>; 6] {
    let &Piece { x, y, w, h, crop_x, crop_y } = piece;
    [("x", x), ("y", y), ("w", w), ("h", h), ("cropX", crop_x), ("cropY", crop_y)]
        .map(|(key, number)| Field::new(key, Value::Whole(number)))
}

/// TexturePacker's JSON has the same.
pub(super) fn of_mesh(mesh: &Mesh) -> [Field<'_>; 3] {
    [
        Field::new("vertices", Value::Vertices(&mesh.vertices)),
        Field::new("verticesUV", Value::Vertices(&mesh.vertices_uv)),
        Field::new("triangles", Value::Triangles(&mesh.triangles)),
    ]
}

pub(super) fn of_hit_area(hit_area: &HitShape) -> [Field<'_>; 2] {
    [
        Field::new("outlines", Value::Polygons(&hit_area.outlines)),
        Field::new("convex", Value::Polygons(&hit_area.convex)),
    ]
}
