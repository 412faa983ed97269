//! One sprite of a `.meta`.
//!
//! A pivot, border or shape that atlasmith has no value for is the user's, and stays where it is on the untrimmed image.
//! A note of what the last run wrote tells those from atlasmith's own. The note also keeps the user's values, so that
//! they come back after an option has overridden them or a trim has cut them off.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use super::frame::{ALIGNMENTS, EditableField, Numbers, Pair, SpriteFrame, is_same};
use super::ids;
use super::sprite_note::SpriteNote;
use super::yaml::YamlNode;
use crate::model::{AtlasImage, Mesh};

const CENTRE: Pair = [0.5; 2];
const FIELDS: [EditableField; 4] =
    [EditableField::Pivot, EditableField::Border, EditableField::Outline, EditableField::PhysicsShape];

/// A sprite that has only its name.
pub(super) fn blank(name: &str) -> YamlNode {
    static BLANK: LazyLock<YamlNode> =
        LazyLock::new(|| YamlNode::parse(include_str!("sprite.meta.in")).expect("it is valid"));
    let mut sprite = BLANK.clone();
    *sprite.get_or_insert("name") = YamlNode::of_string(name);
    sprite
}

/// What there is to know about a sprite after [`update`].
pub(super) struct Updated {
    pub note: SpriteNote,
    /// It had values that are not those of the settings, and no note said whose they are.
    pub is_in_doubt: bool,
    /// Its bones count from a corner that has moved.
    pub has_loose_bones: bool,
}

/// Brings a sprite of the file, or a blank one, in line with its image. `old_note` is what the last run wrote for it.
/// Where that does not give the old rectangle's frame, `find_frame` looks for it in the pixels.
pub(super) fn update(
    sprite: &mut YamlNode,
    image: &AtlasImage,
    page_height: u32,
    old_note: Option<&SpriteNote>,
    find_frame: impl FnOnce(&YamlNode) -> Option<SpriteFrame>,
) -> Updated {
    let now = SpriteFrame::of(image);
    let old_size = sprite.get("rect").numbers(["width", "height"]).filter(|size| size[0] > 0.0 && size[1] > 0.0);
    let noted_frame = old_note.map(|note| note.frame).filter(|frame| Some(frame.size) == old_size);
    let found_frame = match noted_frame {
        Some(_) => None,
        None if old_size == Some(now.canvas) => Some(now.guess_for(now.canvas)),
        None => find_frame(sprite),
    };
    // Another packer's values all count from its rectangle, so there is no doubt about them once that is found.
    let is_taken_over = found_frame.is_some() && old_note.is_none() && !has_our_id(sprite);
    let before = noted_frame.or(found_frame).unwrap_or_else(|| now.guess_for(old_size.unwrap_or(now.size)));
    let pivot = own_pivot(image).unwrap_or(CENTRE);
    let mut note = SpriteNote { frame: now, pivot, own_keys: Vec::new(), values_of_user: BTreeMap::new() };
    let mut is_in_doubt = false;
    for field in FIELDS {
        let own = own_value(field, image);
        let mut users = value_of_user(sprite, field, old_note, before, if is_taken_over { before } else { now });
        is_in_doubt |= noted_frame.is_none() && !is_taken_over && own.is_none() && users.is_some();
        // Without a note, the value of a sprite that atlasmith added may well be atlasmith's too.
        if old_note.is_none() && has_our_id(sprite) {
            let is_old_default = field == EditableField::Pivot && before != now && could_be_centre(sprite, before);
            users = users.filter(|_| own.is_none() && !is_old_default);
        }
        let default = if field == EditableField::Pivot { vec![CENTRE.to_vec()] } else { Vec::new() };
        field.write(sprite, &field.in_rectangle(own.as_ref().or(users.as_ref()).unwrap_or(&default), now));
        note.own_keys.extend(own.map(|_| field.key().to_owned()));
        note.values_of_user.extend(users.map(|users| (field.key().to_owned(), users)));
    }

    let rect = sprite.get_or_insert("rect");
    // A merge that was resolved by keeping both sides leaves each key twice.
    let mut keys = HashSet::new();
    rect.entries_mut().retain(|(key, _)| keys.insert(key.clone()));
    for (key, number) in
        [("x", image.x), ("y", page_height - image.y - image.h), ("width", image.w), ("height", image.h)]
    {
        rect.set_number(key, number);
    }
    let has_loose_bones = before.corner != now.corner && !sprite.get("bones").items().is_empty();
    Updated { note, is_in_doubt, has_loose_bones }
}

/// The value that the user has set for a field, counted from the canvas.
///
/// The file's value counts from the frame `before`. But a merge can pair the note of one branch with the value of
/// another, which counts from the frame `now` already.
fn value_of_user(
    sprite: &YamlNode,
    field: EditableField,
    note: Option<&SpriteNote>,
    before: SpriteFrame,
    now: SpriteFrame,
) -> Option<Numbers> {
    let noted = note.and_then(|note| note.values_of_user.get(field.key()));
    let was_own = note.is_some_and(|note| note.was_own(field));
    if was_own && field != EditableField::Pivot {
        return noted.cloned();
    }
    let found = field.read(sprite);
    let our_pivot = vec![note.map_or(CENTRE, |note| note.pivot).to_vec()];
    // A round pivot, or no value, is more likely a choice than a coincidence.
    let is_round = found.is_empty() || ALIGNMENTS.iter().any(|pivot| found[0] == pivot);
    let frames =
        if is_round && note.is_some_and(|note| note.frame == before) { vec![before] } else { vec![before, now] };
    for frame in frames {
        let is_shown = |value: &Numbers| is_same(&field.in_rectangle(value, frame), &found);
        if noted.is_some_and(is_shown) {
            return noted.cloned();
        }
        if field == EditableField::Pivot && is_shown(&our_pivot) {
            return noted.filter(|_| was_own).cloned();
        }
    }
    (!found.is_empty()).then(|| field.on_canvas(&found, before))
}

/// Whether the sprite's pivot would be the centre of the canvas if its rectangle were at some other place there.
fn could_be_centre(sprite: &YamlNode, frame: SpriteFrame) -> bool {
    let Some(pivot) = EditableField::Pivot.read(sprite).pop() else { return false };
    [0, 1].into_iter().all(|axis| {
        let corner = frame.canvas[axis] / 2.0 - pivot[axis] * frame.size[axis];
        (corner - corner.round()).abs() < 0.01
            && (0.0..=frame.canvas[axis] - frame.size[axis]).contains(&corner.round())
    })
}

/// In fractions of the canvas.
fn own_pivot(image: &AtlasImage) -> Option<Pair> {
    image.pivot.map(|(x, y)| [x / f64::from(image.src_w), 1.0 - y / f64::from(image.src_h)])
}

/// The value that an option, a rule or the art gives a field, counted from the canvas.
fn own_value(field: EditableField, image: &AtlasImage) -> Option<Numbers> {
    let upwards = |[x, y]: Pair| [x, f64::from(image.src_h) - y];
    Some(match field {
        EditableField::Pivot => vec![own_pivot(image)?.to_vec()],
        EditableField::Border => {
            let border = image.nine_slice?;
            vec![[border.left, border.bottom, border.right, border.top].map(f64::from).to_vec()]
        }
        EditableField::Outline => {
            let rings = boundary(image.mesh.as_ref()?);
            rings.iter().map(|ring| ring.iter().flat_map(|point| upwards(point.map(f64::from))).collect()).collect()
        }
        EditableField::PhysicsShape => {
            let rings = &image.hit_area.as_ref()?.outlines;
            rings.iter().map(|ring| ring.iter().flat_map(|point| upwards(point.map(f64::from))).collect()).collect()
        }
    })
}

/// Whether a sprite holds anything that atlasmith would not write again from the art and the settings.
pub(super) fn has_work_of_user(sprite: &YamlNode, note: Option<&SpriteNote>) -> bool {
    let Some(note) = note else { return true };
    let is_other_work = |(key, value): &(String, YamlNode)| match (key.as_str(), value) {
        ("serializedVersion" | "name" | "rect" | "alignment" | "spriteID" | "internalID", _) => false,
        _ if FIELDS.iter().any(|field| field.key() == key) => false,
        // Unity writes 0 or -1 for a detail that was never set.
        (_, YamlNode::Text(_)) => !["", "0", "-1"].contains(&value.string().as_str()),
        _ => !value.items().is_empty() || !value.entries().is_empty(),
    };
    FIELDS.into_iter().any(|field| value_of_user(sprite, field, Some(note), note.frame, note.frame).is_some())
        || !has_our_id(sprite)
        || sprite.entries().iter().any(is_other_work)
}

/// Whether atlasmith added the sprite to the file, and not Unity or another packer.
fn has_our_id(sprite: &YamlNode) -> bool {
    sprite.get("spriteID").string() == ids::sprite_id(&sprite.get("name").string())
}

/// The rings around a mesh: the edges that only one triangle has. Unity makes its own triangles of them.
fn boundary(mesh: &Mesh) -> Vec<Vec<[u32; 2]>> {
    let mut edges: BTreeMap<[u32; 2], Vec<[u32; 2]>> = BTreeMap::new();
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.vertices[usize::from(corner)]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let back = edges.entry(to).or_default();
            match back.iter().position(|&end| end == from) {
                Some(at) => drop(back.swap_remove(at)),
                None => edges.entry(from).or_default().push(to),
            }
        }
    }
    let mut rings = Vec::new();
    for &start in &mesh.vertices {
        let mut ring = Vec::new();
        let mut point = start;
        while let Some(next) = edges.get_mut(&point).and_then(Vec::pop) {
            ring.push(std::mem::replace(&mut point, next));
            if point == start {
                rings.push(std::mem::take(&mut ring));
            }
        }
    }
    rings
}
