//! One sprite of a `.meta`.
//!
//! A pivot, border or shape that atlasmith has no value for is the user's, and stays where it is on the untrimmed image.
//! A note of what the last run wrote tells those from atlasmith's own. While an option or a rule overrides a value of the
//! user's, the note keeps that value, so that it comes back afterwards.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::ids;
use super::yaml::{Node, is_near};
use crate::model::{AtlasImage, Mesh, NineSlice};

type Pair = [f64; 2];
type Rings = Vec<Vec<Pair>>;

const XY: [&str; 2] = ["x", "y"];
const BORDER: [&str; 4] = ["x", "y", "z", "w"];
const CENTRE: Pair = [0.5; 2];
/// The pivots that the values of `alignment` stand for. The next value says that `pivot` counts.
const ALIGNMENTS: [Pair; 9] =
    [[0.5, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0], [0.0, 0.5], [1.0, 0.5], [0.0, 0.0], [0.5, 0.0], [1.0, 0.0]];
const CUSTOM: u8 = 9;

pub(super) fn blank(name: &str) -> Node {
    static BLANK: LazyLock<Node> = LazyLock::new(|| Node::parse(include_str!("sprite.meta.in")).expect("it is valid"));
    let mut sprite = BLANK.clone();
    *sprite.at("name") = Node::of_string(name);
    sprite
}

/// Where a sprite's rectangle lies in its untrimmed image. As everywhere here, y is up.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    corner: Pair,
    size: Pair,
    canvas: Pair,
}

fn pair(of_axis: impl Fn(usize) -> f64) -> Pair {
    [0, 1].map(of_axis)
}

impl Frame {
    fn of(image: &AtlasImage) -> Self {
        let [corner, size, canvas] =
            [[image.crop_x, image.cut_below()], [image.w, image.h], [image.src_w, image.src_h]];
        Self { corner: corner.map(f64::from), size: size.map(f64::from), canvas: canvas.map(f64::from) }
    }

    /// Of a rectangle of this size that no note tells of: the whole image, or else one around the same centre.
    fn guess_for(self, size: Pair) -> Self {
        let centred = pair(|axis| self.corner[axis] + (self.size[axis] - size[axis]) / 2.0);
        Self { corner: if size == self.canvas { [0.0; 2] } else { centred }, size, ..self }
    }

    /// From fractions of the rectangle to fractions of the untrimmed image.
    fn on_canvas(self, point: Pair) -> Pair {
        pair(|axis| (self.corner[axis] + point[axis] * self.size[axis]) / self.canvas[axis])
    }

    fn in_rectangle(self, point: Pair) -> Pair {
        pair(|axis| (point[axis] * self.canvas[axis] - self.corner[axis]) / self.size[axis])
    }

    fn centre(self) -> Pair {
        pair(|axis| self.corner[axis] + self.size[axis] / 2.0)
    }

    /// What is trimmed on the left, below, on the right and above: the order of a border.
    fn cuts(self) -> [f64; 4] {
        let [right, top] = pair(|axis| self.canvas[axis] - self.corner[axis] - self.size[axis]);
        [self.corner[0], self.corner[1], right, top]
    }

    /// Shapes count from the centre of the rectangle.
    fn rings<T: Copy + Into<f64>>(self, rings: &[Vec<[T; 2]>]) -> Rings {
        let [x, y] = self.centre();
        let place = |point: &[T; 2]| [point[0].into() - x, self.canvas[1] - point[1].into() - y];
        rings.iter().map(|ring| ring.iter().map(place).collect()).collect()
    }
}

/// What a run wrote for a sprite.
struct Note {
    frame: Frame,
    /// atlasmith's pivot, or else the centre, in fractions of the untrimmed image.
    pivot: Pair,
    /// The other keys that atlasmith had a value for.
    keys: Vec<String>,
    /// By key, the user's values that those of atlasmith have replaced. They count from the untrimmed image.
    replaced: BTreeMap<String, Value>,
}

/// A pivot or a border as one list of numbers, or a shape as one for each ring.
type Value = Vec<Vec<f64>>;

impl Note {
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let mut next_pair = || Some([words.next()?.parse().ok()?, words.next()?.parse().ok()?]);
        let frame = Frame { corner: next_pair()?, size: next_pair()?, canvas: next_pair()? };
        let mut note = Self { frame, pivot: next_pair()?, keys: Vec::new(), replaced: BTreeMap::new() };
        for word in words {
            match word.split_once('/') {
                Some((key, lists)) => {
                    let numbers = |list: &str| list.split('_').filter_map(|number| number.parse().ok()).collect();
                    note.replaced.insert(key.to_owned(), lists.split('/').map(numbers).collect());
                }
                None => note.keys.push(word.to_owned()),
            }
        }
        Some(note)
    }

    /// Such as `4 18 10 10 32 32 0.5 0.5 border border/6_0_0_7`.
    fn text(&self) -> String {
        let numbers = [self.frame.corner, self.frame.size, self.frame.canvas, self.pivot];
        let mut words: Vec<String> = numbers.as_flattened().iter().map(|&number| (number as f32).to_string()).collect();
        words.extend_from_slice(&self.keys);
        for (key, value) in &self.replaced {
            let list_text = |list: &Vec<f64>| list.iter().map(f64::to_string).collect::<Vec<_>>().join("_");
            let lists: Vec<String> = value.iter().map(list_text).collect();
            words.push(format!("{key}/{}", lists.join("/")));
        }
        words.join(" ")
    }
}

/// Whether a sprite holds anything that atlasmith would not write again from the art and the settings.
pub(super) fn has_work_of_user(sprite: &Node, note: &str) -> bool {
    let Some(note) = Note::parse(note) else { return true };
    let is_work = |(key, value): &(String, Node)| match key.as_str() {
        "serializedVersion" | "name" | "rect" | "alignment" | "pivot" | "spriteID" | "internalID" => false,
        _ if note.keys.contains(key) => false,
        "border" => value.numbers(BORDER).is_some_and(|border| border != [0.0; 4]),
        // Unity writes 0 or -1 for a detail that was never set.
        _ => match value {
            Node::Text(_) => !["", "0", "-1"].contains(&value.string().as_str()),
            Node::List(_) | Node::Map(_) => !value.items().is_empty() || !value.entries().is_empty(),
        },
    };
    pivot_of(sprite).is_some_and(|pivot| !is_near(&note.frame.on_canvas(pivot), &note.pivot))
        || !note.replaced.is_empty()
        || !has_our_id(sprite)
        || sprite.entries().iter().any(is_work)
}

/// In fractions of the sprite's rectangle.
fn pivot_of(sprite: &Node) -> Option<Pair> {
    let named = sprite.get("alignment").number().and_then(|at| ALIGNMENTS.get(at as usize).copied());
    named.or_else(|| sprite.get("pivot").numbers(XY))
}

/// Whether atlasmith added the sprite to the file, and not Unity or another packer.
fn has_our_id(sprite: &Node) -> bool {
    sprite.get("spriteID").string() == ids::sprite_id(&sprite.get("name").string())
}

pub(super) struct Updated {
    pub note: String,
    /// It had values that are not those of the settings, and no note said whose they are.
    pub is_in_doubt: bool,
    /// Its bones count from a corner that has moved.
    pub has_loose_bones: bool,
}

/// Brings a sprite of the file, or a blank one, in line with its image.
pub(super) fn update(sprite: &mut Node, image: &AtlasImage, page_height: u32, note: Option<&str>) -> Updated {
    let now = Frame::of(image);
    let old_size = sprite.get("rect").numbers(["width", "height"]).filter(|size| size[0] > 0.0 && size[1] > 0.0);
    let note = note.and_then(Note::parse).filter(|note| Some(note.frame.size) == old_size);
    let before = note.as_ref().map_or(now.guess_for(old_size.unwrap_or(now.size)), |note| note.frame);
    let mut merge =
        Merge { sprite, before, now, note, keys: Vec::new(), replaced: BTreeMap::new(), has_other_values: false };

    let pivot = image.pivot.map(|(x, y)| [x / now.canvas[0], 1.0 - y / now.canvas[1]]);
    merge.pivot(pivot);
    merge.border(image.nine_slice);
    merge.shape("outline", image.mesh.as_ref().map(|mesh| now.rings(&boundary(mesh))));
    merge.shape("physicsShape", image.hit_area.as_ref().map(|hit_area| now.rings(&hit_area.outlines)));

    let Merge { sprite, note, keys, replaced, has_other_values, .. } = merge;
    let rect = [("x", image.x), ("y", page_height - image.y - image.h), ("width", image.w), ("height", image.h)];
    for (key, number) in rect {
        sprite.at("rect").set_number(key, number);
    }
    Updated {
        note: Note { frame: now, pivot: pivot.unwrap_or(CENTRE), keys, replaced }.text(),
        is_in_doubt: note.is_none() && has_other_values,
        has_loose_bones: before.corner != now.corner && !sprite.get("bones").items().is_empty(),
    }
}

/// The merge of atlasmith's values for one sprite with those that the file has.
struct Merge<'a> {
    sprite: &'a mut Node,
    before: Frame,
    now: Frame,
    note: Option<Note>,
    /// These two are for the new note.
    keys: Vec<String>,
    replaced: BTreeMap<String, Value>,
    has_other_values: bool,
}

impl Merge<'_> {
    /// Picks the value that is to stand under `key`: atlasmith's `own`, or else the user's.
    ///
    /// `found` is what the file has, unless that is empty or known to be atlasmith's. All three count from the
    /// untrimmed image.
    fn choose(&mut self, key: &str, own: Option<Value>, found: Option<Value>) -> Option<Value> {
        let users = found.or_else(|| self.note.as_ref()?.replaced.get(key).cloned());
        let Some(own) = own else {
            self.has_other_values |= users.is_some();
            return users;
        };
        // Without a note, the value of a sprite that atlasmith added may well be atlasmith's too.
        if let Some(users) = users.filter(|_| self.note.is_some() || !has_our_id(self.sprite)) {
            self.replaced.insert(key.to_owned(), users);
        }
        Some(own)
    }

    /// As [`Self::choose`], for a key whose value the note does not have: it only says whose the value was.
    fn choose_by_key(&mut self, key: &str, own: Option<Value>, found: Option<Value>) -> Option<Value> {
        if own.is_some() {
            self.keys.push(key.to_owned());
        }
        let was_own = self.note.as_ref().is_some_and(|note| note.keys.iter().any(|own| own == key));
        self.choose(key, own, found.filter(|_| !was_own))
    }

    /// The pivot in the file, in fractions of the untrimmed image, if the user has set it.
    fn pivot_of_user(&self) -> Option<Pair> {
        let found = pivot_of(self.sprite)?;
        let on_canvas = self.before.on_canvas(found);
        let is_ours = match &self.note {
            Some(note) => is_near(&on_canvas, &note.pivot),
            None => is_near(&on_canvas, &CENTRE) || is_near(&found, &self.now.in_rectangle(CENTRE)),
        };
        (!is_ours).then_some(on_canvas)
    }

    fn pivot(&mut self, own: Option<Pair>) {
        let mut found = self.pivot_of_user();
        // Without its note, the pivot of an earlier run says nothing about art that has changed since.
        if found.is_some() && self.note.is_none() && has_our_id(self.sprite) && self.before != self.now {
            self.has_other_values |= own.is_none();
            found = None;
        }
        let as_value = |point: Pair| vec![point.to_vec()];
        let chosen = self.choose("pivot", own.map(as_value), found.map(as_value));
        let wanted = self.now.in_rectangle(first_numbers(chosen).unwrap_or(CENTRE));
        if !pivot_of(self.sprite).is_some_and(|found| is_near(&found, &wanted)) {
            self.sprite.set_number("alignment", CUSTOM);
            *self.sprite.at("pivot") = Node::of_vector(&wanted);
        }
    }

    fn border(&mut self, own: Option<NineSlice>) {
        // A side without a border has none at any trim.
        let shifted = |border: [f64; 4], cuts: [f64; 4], sign: f64| {
            [0, 1, 2, 3].map(|side| if border[side] > 0.0 { (border[side] + sign * cuts[side]).max(0.0) } else { 0.0 })
        };
        let found = self.sprite.get("border").numbers(BORDER).unwrap_or_default();
        let own = own.map(|own| [own.left, own.bottom, own.right, own.top].map(f64::from));
        let own_on_canvas = own.map(|own| vec![shifted(own, self.now.cuts(), 1.0).to_vec()]);
        let found_on_canvas = (found != [0.0; 4]).then(|| vec![shifted(found, self.before.cuts(), 1.0).to_vec()]);
        let chosen = self.choose_by_key("border", own_on_canvas, found_on_canvas);
        let wanted = shifted(first_numbers(chosen).unwrap_or_default(), self.now.cuts(), -1.0);
        if !is_near(&found, &wanted) {
            *self.sprite.at("border") = Node::of_vector(&wanted);
        }
    }

    fn shape(&mut self, key: &str, own: Option<Rings>) {
        let on_canvas = |rings: &Rings, [x, y]: Pair| -> Value {
            rings.iter().map(|ring| ring.iter().flat_map(|point| [point[0] + x, point[1] + y]).collect()).collect()
        };
        let points = |ring: &Node| ring.items().iter().filter_map(|point| point.numbers(XY)).collect();
        let found: Rings = self.sprite.get(key).items().iter().map(points).collect();
        let own_on_canvas = own.map(|own| on_canvas(&own, self.now.centre()));
        let found_on_canvas = (!found.is_empty()).then(|| on_canvas(&found, self.before.centre()));
        let chosen = self.choose_by_key(key, own_on_canvas, found_on_canvas).unwrap_or_default();
        let [x, y] = self.now.centre();
        let ring_of =
            |list: &Vec<f64>| list.as_chunks().0.iter().map(|point: &Pair| [point[0] - x, point[1] - y]).collect();
        let wanted: Rings = chosen.iter().map(ring_of).collect();
        let is_same = |(found, wanted): (&Vec<Pair>, &Vec<Pair>)| is_near(found.as_flattened(), wanted.as_flattened());
        if found.len() != wanted.len() || !found.iter().zip(&wanted).all(is_same) {
            let list = |ring: &Vec<Pair>| Node::List(ring.iter().map(|point| Node::of_vector(point)).collect());
            *self.sprite.at(key) = Node::List(wanted.iter().map(list).collect());
        }
    }
}

/// The numbers of a value that is one list of `N`.
fn first_numbers<const N: usize>(value: Option<Value>) -> Option<[f64; N]> {
    value?.into_iter().next()?.try_into().ok()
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
        let (mut ring, mut point) = (Vec::new(), start);
        while let Some(next) = edges.get_mut(&point).and_then(Vec::pop) {
            ring.push(std::mem::replace(&mut point, next));
            if point == start {
                rings.push(std::mem::take(&mut ring));
            }
        }
    }
    rings
}
