//! All pages of an atlas together, checked and searchable by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Animation, AtlasImage, Error, Page, PageFile, Sprite};

/// The sprites and animations of all pages of an atlas at one scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpriteSet {
    pages: Vec<Arc<Page>>,
    sprites: BTreeMap<String, Sprite>,
    animations: BTreeMap<String, Animation>,
}

impl SpriteSet {
    /// Reads the JSON file of each page, such as `atlas.json` and `atlas-2.json`, as text or as bytes.
    pub fn from_json(files: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self, Error> {
        Self::new(files.into_iter().map(PageFile::from_json).collect::<Result<Vec<_>, _>>()?)
    }

    /// Joins pages. Fails if a name comes twice, a frame is on none of them, or a sprite cannot be drawn.
    pub fn new(pages: impl IntoIterator<Item = PageFile>) -> Result<Self, Error> {
        let mut set = Self::default();
        for PageFile { page, atlas_images, animations, mut animation_settings } in pages {
            let page = Arc::new(page);
            for image in atlas_images {
                set.add_sprite(&page, image)?;
            }
            set.pages.push(page);
            for (name, frames) in animations {
                let animation = Animation::new(&name, frames, &animation_settings.remove(&name).unwrap_or_default())?;
                set.animations.insert(name, animation);
            }
        }
        for (name, animation) in &set.animations {
            if let Some(frame) = animation.frames().iter().find(|&frame| !set.sprites.contains_key(frame)) {
                let cause = format!("the animation `{name}` has the frame `{frame}`, which is on none of these pages");
                return Err(Error::Invalid(format!("{cause}; read all pages together")));
            }
        }
        Ok(set)
    }

    fn add_sprite(&mut self, page: &Arc<Page>, image: AtlasImage) -> Result<(), Error> {
        let name = image.name.clone();
        let sprite = Sprite { page_index: self.pages.len(), page: Arc::clone(page), image };
        if !can_be_drawn(&sprite) {
            return Err(Error::Invalid(format!("`{name}` has no size, or is not inside {}; pack it again", page.name)));
        }
        if self.sprites.contains_key(&name) {
            return Err(Error::Invalid(format!("`{name}` is listed twice; read each page of one scale once")));
        }
        self.sprites.insert(name, sprite);
        Ok(())
    }

    /// The pages, in the order in which they were given.
    pub fn pages(&self) -> &[Arc<Page>] {
        &self.pages
    }

    /// The sprite with this name, such as `hero/run_1.png`.
    pub fn sprite(&self, name: &str) -> Option<&Sprite> {
        self.sprites.get(name)
    }

    /// The animation with this name, such as `hero/run`.
    pub fn animation(&self, name: &str) -> Option<&Animation> {
        self.animations.get(name)
    }

    /// Every sprite, sorted by name.
    pub fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        self.sprites.values()
    }

    /// Every animation with its name, sorted by name.
    pub fn animations(&self) -> impl Iterator<Item = (&str, &Animation)> {
        self.animations.iter().map(|(name, animation)| (name.as_str(), animation))
    }
}

/// Whether a sprite has a size, and each of its rectangles has one too and lies on its page.
fn can_be_drawn(sprite: &Sprite) -> bool {
    let is_inside = |start: u32, length: u32, side: u32| length > 0 && start.saturating_add(length) <= side;
    let mut rectangles = sprite.quads().map(|quad| quad.on_page);
    sprite.size().iter().all(|&side| side > 0.0 && side.is_finite())
        && rectangles.all(|[x, y, w, h]| is_inside(x, w, sprite.page.w) && is_inside(y, h, sprite.page.h))
}
