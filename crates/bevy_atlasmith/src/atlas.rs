//! The assets that a `.bevy.json` file becomes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use atlasmith_data::{Animation, Borders, Sprite};
use bevy_asset::io::AssetSourceId;
use bevy_asset::{Asset, AssetPath, AssetServer, Handle};
use bevy_image::Image;
use bevy_math::{BVec2, Rect, Vec2};
use bevy_reflect::TypePath;
use bevy_sprite::{BorderRect, TextureSlicer};

/// All sprites and animations of one `.bevy.json` file.
#[derive(Asset, TypePath, Debug)]
pub struct Atlas {
    pub(crate) art: HashMap<String, Handle<Art>>,
}

/// A sprite or an animation. Its name is its label, as in `game.bevy.json#hero/run`.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Art {
    /// There is at least one.
    pub(crate) frames: Vec<Arc<Frame>>,
    pub(crate) animation: Option<Arc<Animation>>,
}

/// One sprite, with the images that it is drawn from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame {
    /// All that the file says of it, such as its name, hit area, boxes and custom data.
    pub sprite: Sprite,
    /// Its page.
    pub page: Handle<Image>,
    /// The page of each kind of map, which has the sprite at the same place.
    pub maps: Arc<BTreeMap<String, Handle<Image>>>,
}

impl Atlas {
    /// The sprite or the animation with this name.
    pub fn get(&self, name: &str) -> Option<&Handle<Art>> {
        self.art.get(name)
    }

    /// The names of all sprites and animations, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.art.keys().map(String::as_str)
    }

    /// Loads the atlas of a labelled path, and returns it with the label.
    ///
    /// Bevy would read the whole atlas once for every label that is asked for before it has loaded. It would also take a
    /// `#` in a name for the start of the label.
    pub(crate) fn load_with_label(assets: &AssetServer, path: &str) -> (Handle<Self>, String) {
        let (stem, label) = path.split_once(".bevy.json#").unwrap_or((path.trim_end_matches(".bevy.json"), ""));
        let (source, stem) = stem.split_once("://").map_or((None, stem), |(source, stem)| (Some(source), stem));
        let file = AssetPath::from_path_buf(format!("{stem}.bevy.json").into());
        let file = file.with_source(AssetSourceId::new(source.map(str::to_owned)));
        (assets.load(file), label.to_owned())
    }
}

impl Art {
    /// The frames in the order in which they play. A sprite has one.
    pub fn frames(&self) -> &[Arc<Frame>] {
        &self.frames
    }

    /// The timing, if it is an animation.
    pub fn animation(&self) -> Option<&Animation> {
        self.animation.as_deref()
    }

    /// The frame that shows this long after the start.
    pub fn frame_at(&self, seconds: f32) -> &Arc<Frame> {
        &self.frames[self.animation().map_or(0, |animation| animation.index_at(seconds.into()))]
    }
}

impl Frame {
    /// Its pixels on the page.
    pub fn rect(&self) -> Rect {
        let image = &self.sprite.image;
        let corner = pixels(image.x, image.y);
        Rect::from_corners(corner, corner + pixels(image.w, image.h))
    }

    /// The size of its loose file, which is the same at every scale of the atlas.
    pub fn size(&self) -> Vec2 {
        self.sprite.size().into()
    }

    /// The part of the loose file that trimming has kept, once the file is flipped. It is in fractions, with y down.
    pub(crate) fn kept_part(&self, flip: BVec2) -> Rect {
        let image = &self.sprite.image;
        let start = pixels(image.crop_x, image.crop_y);
        let end = start + pixels(image.w, image.h);
        Rect::from_corners(self.fraction(start, flip), self.fraction(end, flip))
    }

    /// The pivot, in the same terms. Without one it is the centre, as is usual in Bevy.
    pub(crate) fn pivot(&self, flip: BVec2) -> Vec2 {
        let pivot = self.sprite.image.pivot_x.zip(self.sprite.image.pivot_y);
        pivot.map_or(Vec2::splat(0.5), |(x, y)| self.fraction(Vec2::new(x as f32, y as f32), flip))
    }

    /// Its nine-slice, with the tiling of an earlier `slicer`. The borders of any other sprite are 0.
    pub(crate) fn slicer(&self, slicer: TextureSlicer) -> TextureSlicer {
        let Borders { left, top, right, bottom } = self.sprite.image.nine_slice.unwrap_or_default();
        let min_inset = pixels(left, top);
        // Bevy slices nothing unless some room is left between the borders.
        let room = self.rect().size() - 1.0 / 64.0;
        let min_inset = min_inset.min(room);
        let max_inset = pixels(right, bottom).min(room - min_inset);
        let max_corner_scale = self.sprite.page.scale.recip() as f32;
        TextureSlicer { border: BorderRect { min_inset, max_inset }, max_corner_scale, ..slicer }
    }

    /// A point of the untrimmed image as fractions of that, once it is flipped.
    fn fraction(&self, point: Vec2, flip: BVec2) -> Vec2 {
        let whole = pixels(self.sprite.image.src_w, self.sprite.image.src_h);
        Vec2::select(flip, whole - point, point) / whole
    }
}

fn pixels(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}
