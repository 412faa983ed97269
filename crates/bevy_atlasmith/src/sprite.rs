//! Shows frames through Bevy's `Sprite`.

use bevy_asset::{AssetServer, Handle};
use bevy_ecs::prelude::*;
use bevy_image::TRANSPARENT_IMAGE_HANDLE;
use bevy_math::{BVec2, Vec2};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_sprite::{Anchor, Sprite, SpriteImageMode, TextureSlicer};

use crate::playback::NamesArt;
use crate::{Atlas, CurrentFrame, Frame, Playback};

/// Shows a sprite or plays an animation in the world.
///
/// Set the colour and the flips on the entity's [`Sprite`]. Its other fields and its [`Anchor`] are written for you.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[require(Sprite, Playback)]
pub struct AtlasSprite {
    /// The atlas.
    pub atlas: Handle<Atlas>,
    /// The name of a sprite, such as `hero/idle.png`, or of an animation, such as `hero/run`.
    pub name: String,
    /// The size at which the untrimmed image is drawn, in place of its own. A nine-slice that grows keeps its borders.
    pub size: Option<Vec2>,
    /// The point of the untrimmed image that lies at the entity, in place of the pivot. Unlike that, it does not flip.
    pub anchor: Option<Anchor>,
}

impl AtlasSprite {
    /// Shows the sprite or the animation with this name, once the atlas has loaded.
    pub fn new(atlas: Handle<Atlas>, name: impl Into<String>) -> Self {
        Self { atlas, name: name.into(), size: None, anchor: None }
    }

    /// Shows what a labelled path such as `game.bevy.json#hero/run` names.
    pub fn load(assets: &AssetServer, path: &str) -> Self {
        let (atlas, name) = Atlas::load_with_label(assets, path);
        Self::new(atlas, name)
    }

    /// Sets [`size`](Self::size).
    #[must_use]
    pub fn with_size(self, size: Vec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets [`anchor`](Self::anchor).
    #[must_use]
    pub fn with_anchor(self, anchor: Anchor) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Makes `sprite` draw the kept part of a frame where the loose file would have it.
    fn show(&self, frame: &Frame, sprite: &mut Sprite) -> Anchor {
        let flip = BVec2::new(sprite.flip_x, sprite.flip_y);
        let kept = frame.kept_part(flip);
        sprite.image = frame.page.clone();
        sprite.rect = Some(frame.rect());
        sprite.custom_size = Some(kept.size() * self.size.unwrap_or(frame.size()));
        sprite.image_mode = match std::mem::take(&mut sprite.image_mode) {
            // Bevy goes on drawing the last slices of a sprite that stops being sliced, so it never stops.
            SpriteImageMode::Sliced(slicer) => SpriteImageMode::Sliced(frame.slicer(slicer)),
            _ if frame.sprite.image.nine_slice.is_some() => {
                SpriteImageMode::Sliced(frame.slicer(TextureSlicer::default()))
            }
            other => other,
        };

        let y_up = Vec2::new(1.0, -1.0);
        let origin = self.anchor.map_or(frame.pivot(flip), |anchor| anchor.0 * y_up + 0.5);
        Anchor((origin - kept.center()) / kept.size() * y_up)
    }
}

impl NamesArt for AtlasSprite {
    fn atlas_and_name(&self) -> (&Handle<Atlas>, &str) {
        (&self.atlas, &self.name)
    }
}

/// The entities whose `Sprite` may be out of date.
type Stale = Or<(Changed<AtlasSprite>, Changed<CurrentFrame>, Changed<Sprite>)>;

pub(crate) fn show_frames(mut sprites: Query<(&AtlasSprite, &CurrentFrame, &mut Sprite, &mut Anchor), Stale>) {
    for (wanted, current, mut sprite, mut anchor) in &mut sprites {
        match current.get() {
            Some(frame) => *anchor = wanted.show(frame, &mut sprite),
            // The default image is a white pixel.
            None => sprite.image = TRANSPARENT_IMAGE_HANDLE,
        }
    }
}
