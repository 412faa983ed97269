//! A sprite as keys and values. Our JSON and Lua scripts both read this list, so a new field is added here alone.

use std::collections::BTreeMap;

use crate::model::{AtlasImage, HitShape, Mesh, NamedBox, NineSlice, Piece, Point, round_for_printing};

/// One key of a sprite, or of an object inside a sprite, with its value.
pub(super) struct Field<'a> {
    /// The key, which needs no escape in JSON.
    pub key: &'static str,
    pub value: FieldValue<'a>,
    /// Whether JSON has the field.
    /// JSON leaves out what is not set, but a script gets every field and need not test for nil.
    pub in_json: bool,
}

/// The value of a [`Field`].
#[derive(Clone, Copy)]
pub(super) enum FieldValue<'a> {
    Text(&'a str),
    Flag(bool),
    Whole(u32),
    Number(f64),
    /// An object with the fields of [`of_borders`].
    Borders(NineSlice),
    /// An object with the user's own keys.
    Data(&'a BTreeMap<String, String>),
    /// An object that has each box under its name, with the fields of [`of_box`].
    Boxes(&'a [NamedBox]),
    /// A list of objects with the fields of [`of_piece`].
    Pieces(&'a [Piece]),
    /// A list of points, each a list of x and y.
    Vertices(&'a [[u32; 2]]),
    /// A list of triangles, each a list of three indexes of vertices.
    Triangles(&'a [[u16; 3]]),
    /// An object with the fields of [`of_hit_area`].
    HitArea(&'a HitShape),
    /// A list of polygons, each a list of points.
    Polygons(&'a [Vec<Point>]),
}

impl<'a> Field<'a> {
    fn new(key: &'static str, value: FieldValue<'a>) -> Self {
        Self { key, value, in_json: true }
    }

    /// Leaves the field out of JSON unless `in_json` is true.
    fn in_json_if(self, in_json: bool) -> Self {
        Self { in_json, ..self }
    }
}

/// The borders that a script sees for a sprite without a nine-slice.
const NO_BORDERS: NineSlice = NineSlice { left: 0, top: 0, right: 0, bottom: 0 };

/// The fields of a sprite, in the order of the JSON file.
/// Shapes are there only if the sprite has them. Nothing is allocated.
pub(super) fn of_image(image: &AtlasImage) -> impl Iterator<Item = Field<'_>> {
    let pieces = (!image.pieces.is_empty()).then(|| Field::new("pieces", FieldValue::Pieces(&image.pieces)));
    let hit_area = image.hit_area.iter().map(|hit_area| Field::new("hitArea", FieldValue::HitArea(hit_area)));
    let mesh = image.mesh.iter().flat_map(of_mesh);
    of_every_image(image).into_iter().chain(pieces).chain(mesh).chain(hit_area)
}

/// The fields that every sprite has, which are all but its shapes.
fn of_every_image(image: &AtlasImage) -> [Field<'_>; 20] {
    let has_pivot = image.pivot.is_some();
    let (pivot_x, pivot_y) = image.pivot.unwrap_or_default();
    let borders = image.nine_slice.unwrap_or(NO_BORDERS);
    [
        Field::new("name", FieldValue::Text(&image.name)),
        Field::new("isTrimmed", FieldValue::Flag(image.is_trimmed)),
        Field::new("x", FieldValue::Whole(image.x)),
        Field::new("y", FieldValue::Whole(image.y)),
        Field::new("w", FieldValue::Whole(image.w)),
        Field::new("h", FieldValue::Whole(image.h)),
        Field::new("srcW", FieldValue::Whole(image.src_w)),
        Field::new("srcH", FieldValue::Whole(image.src_h)),
        Field::new("cropX", FieldValue::Whole(image.crop_x)),
        Field::new("cropY", FieldValue::Whole(image.crop_y)),
        Field::new("cropW", FieldValue::Whole(image.crop_w)),
        Field::new("cropH", FieldValue::Whole(image.crop_h)),
        // In JSON, the presence of the next two says it.
        Field::new("hasPivot", FieldValue::Flag(has_pivot)).in_json_if(false),
        Field::new("pivotX", FieldValue::Number(pivot_x)).in_json_if(has_pivot),
        Field::new("pivotY", FieldValue::Number(pivot_y)).in_json_if(has_pivot),
        Field::new("rotation", FieldValue::Whole(image.rotation)).in_json_if(image.rotation != 0),
        Field::new("nineSlice", FieldValue::Borders(borders)).in_json_if(image.nine_slice.is_some()),
        Field::new("content", FieldValue::Borders(image.content.unwrap_or(borders)))
            .in_json_if(image.content.is_some()),
        Field::new("data", FieldValue::Data(&image.data)).in_json_if(!image.data.is_empty()),
        Field::new("boxes", FieldValue::Boxes(&image.boxes)).in_json_if(!image.boxes.is_empty()),
    ]
}

/// The untrimmed size at scale 1. JSON leaves it out unless rounding to pixels at this `scale` has changed it.
pub(super) fn of_true_size(image: &AtlasImage, scale: f64) -> [Field<'static>; 2] {
    let [w, h] = image.true_size.map(round_for_printing);
    let is_rounded = [w, h] != [image.src_w, image.src_h].map(|side| round_for_printing(f64::from(side) / scale));
    [("trueW", w), ("trueH", h)].map(|(key, side)| Field::new(key, FieldValue::Number(side)).in_json_if(is_rounded))
}

/// The fields of a named box.
pub(super) fn of_box(named: &NamedBox) -> impl Iterator<Item = Field<'_>> {
    let bounds = [("x", named.x), ("y", named.y), ("w", named.w), ("h", named.h)];
    let pivot = named.pivot.into_iter().flat_map(|(x, y)| [("pivotX", x), ("pivotY", y)]);
    let numbers = bounds.into_iter().chain(pivot).map(|(key, number)| Field::new(key, FieldValue::Number(number)));
    numbers.chain([Field::new("data", FieldValue::Data(&named.data)).in_json_if(!named.data.is_empty())])
}

/// The fields of a nine-slice's borders, or of its content's.
pub(super) fn of_borders(borders: NineSlice) -> [Field<'static>; 4] {
    [
        Field::new("left", FieldValue::Whole(borders.left)),
        Field::new("top", FieldValue::Whole(borders.top)),
        Field::new("right", FieldValue::Whole(borders.right)),
        Field::new("bottom", FieldValue::Whole(borders.bottom)),
    ]
}

/// The fields of one piece of a sprite.
pub(super) fn of_piece(piece: &Piece) -> [Field<'static>; 6] {
    let &Piece { x, y, w, h, crop_x, crop_y } = piece;
    [("x", x), ("y", y), ("w", w), ("h", h), ("cropX", crop_x), ("cropY", crop_y)]
        .map(|(key, number)| Field::new(key, FieldValue::Whole(number)))
}

/// The fields of a mesh, which go among those of its sprite. TexturePacker's JSON has the same.
pub(super) fn of_mesh(mesh: &Mesh) -> [Field<'_>; 3] {
    [
        Field::new("vertices", FieldValue::Vertices(&mesh.vertices)),
        Field::new("verticesUV", FieldValue::Vertices(&mesh.vertices_uv)),
        Field::new("triangles", FieldValue::Triangles(&mesh.triangles)),
    ]
}

/// The fields of a hit area.
pub(super) fn of_hit_area(hit_area: &HitShape) -> [Field<'_>; 2] {
    [
        Field::new("outlines", FieldValue::Polygons(&hit_area.outlines)),
        Field::new("convex", FieldValue::Polygons(&hit_area.convex)),
    ]
}
