//! Where a sprite's rectangle lies in its untrimmed image, and the values of a sprite that depend on that.
//!
//! Unity counts pivots, borders and shapes from the rectangle, which moves with the trim. atlasmith counts them from the
//! untrimmed image, the canvas, which does not. As everywhere in Unity, y is up.

use super::yaml::{YamlNode, is_near};
use crate::model::AtlasImage;

pub(super) type Pair = [f64; 2];

/// The numbers of an [`EditableField`]: one list for a pivot or a border, and one for each ring of a shape. No border
/// and no shape is no list.
pub(super) type Numbers = Vec<Vec<f64>>;

const XY: [&str; 2] = ["x", "y"];
/// The pivots that the values of `alignment` stand for. The next value says that `pivot` counts.
pub(super) const ALIGNMENTS: [Pair; 9] =
    [[0.5, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0], [0.0, 0.5], [1.0, 0.5], [0.0, 0.0], [0.5, 0.0], [1.0, 0.0]];
const CUSTOM_ALIGNMENT: u8 = 9;

/// A sprite's rectangle on its canvas, in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SpriteFrame {
    pub corner: Pair,
    pub size: Pair,
    pub canvas: Pair,
}

impl SpriteFrame {
    pub fn of(image: &AtlasImage) -> Self {
        Self {
            corner: [image.crop_x, image.trimmed_bottom()].map(f64::from),
            size: [image.w, image.h].map(f64::from),
            canvas: [image.src_w, image.src_h].map(f64::from),
        }
    }

    /// The likely frame of an earlier rectangle of this size, where neither a note nor the old page tells: the whole
    /// canvas, or else one around the same centre.
    pub fn guess_for(self, size: Pair) -> Self {
        let centred = [0, 1].map(|axis| self.corner[axis] + ((self.size[axis] - size[axis]) / 2.0).floor());
        Self { corner: if size == self.canvas { [0.0; 2] } else { centred }, size, ..self }
    }

    /// Shapes count from here.
    fn centre(self, axis: usize) -> f64 {
        self.corner[axis] + self.size[axis] / 2.0
    }

    /// What is trimmed on the left, below, on the right or above, which is the order of a border.
    fn cut(self, side: usize) -> f64 {
        let axis = side % 2;
        if side < 2 { self.corner[axis] } else { self.canvas[axis] - self.corner[axis] - self.size[axis] }
    }
}

/// A value of a sprite that either atlasmith or the user may set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EditableField {
    Pivot,
    Border,
    Outline,
    PhysicsShape,
}

impl EditableField {
    pub fn key(self) -> &'static str {
        match self {
            Self::Pivot => "pivot",
            Self::Border => "border",
            Self::Outline => "outline",
            Self::PhysicsShape => "physicsShape",
        }
    }

    /// The value that a sprite of a `.meta` has.
    pub fn read(self, sprite: &YamlNode) -> Numbers {
        let node = sprite.get(self.key());
        match self {
            Self::Pivot => {
                let named = sprite.get("alignment").number().and_then(|at| ALIGNMENTS.get(at as usize).copied());
                named.or_else(|| node.numbers(XY)).into_iter().map(Vec::from).collect()
            }
            Self::Border => {
                let border = node.numbers(["x", "y", "z", "w"]).filter(|border| *border != [0.0; 4]);
                border.into_iter().map(Vec::from).collect()
            }
            Self::Outline | Self::PhysicsShape => {
                let numbers =
                    |ring: &YamlNode| ring.items().iter().filter_map(|point| point.numbers(XY)).flatten().collect();
                node.items().iter().map(numbers).collect()
            }
        }
    }

    /// Sets the value. One that the sprite has already keeps its spelling.
    pub fn write(self, sprite: &mut YamlNode, value: &Numbers) {
        if is_same(&self.read(sprite), value) {
            return;
        }
        if self == Self::Pivot {
            sprite.set_number("alignment", CUSTOM_ALIGNMENT);
        }
        *sprite.get_or_insert(self.key()) = match self {
            Self::Pivot | Self::Border => YamlNode::of_vector(value.first().map_or(&[0.0; 4], Vec::as_slice)),
            Self::Outline | Self::PhysicsShape => {
                let points = |ring: &Vec<f64>| YamlNode::List(ring.chunks(2).map(YamlNode::of_vector).collect());
                YamlNode::List(value.iter().map(points).collect())
            }
        };
    }

    /// Converts a value that counts from the rectangle to one that counts from the canvas. A pivot is in fractions.
    pub fn on_canvas(self, value: &Numbers, frame: SpriteFrame) -> Numbers {
        convert(value, |index, number| {
            let axis = index % 2;
            match self {
                Self::Pivot => (frame.corner[axis] + number * frame.size[axis]) / frame.canvas[axis],
                Self::Border if number > 0.0 => number + frame.cut(index),
                Self::Border => 0.0,
                Self::Outline | Self::PhysicsShape => number + frame.centre(axis),
            }
        })
    }

    /// The reverse of [`Self::on_canvas`]. A border that lies wholly in the trimmed part is none.
    pub fn in_rectangle(self, value: &Numbers, frame: SpriteFrame) -> Numbers {
        let mut converted = convert(value, |index, number| {
            let axis = index % 2;
            match self {
                Self::Pivot => (number * frame.canvas[axis] - frame.corner[axis]) / frame.size[axis],
                Self::Border if number > 0.0 => (number - frame.cut(index)).max(0.0),
                Self::Border => 0.0,
                Self::Outline | Self::PhysicsShape => number - frame.centre(axis),
            }
        });
        converted.retain(|list| self != Self::Border || list.iter().any(|&side| side > 0.0));
        converted
    }
}

/// Applies `change` to each number and its index in its list.
fn convert(value: &Numbers, change: impl Fn(usize, f64) -> f64) -> Numbers {
    value.iter().map(|list| list.iter().enumerate().map(|(index, &number)| change(index, number)).collect()).collect()
}

/// Whether two values are equal as far as Unity can tell.
pub(super) fn is_same(a: &Numbers, b: &Numbers) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b))
}
