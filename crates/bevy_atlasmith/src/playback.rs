//! Plays animations, and finds the frame that each entity shows.

use std::sync::Arc;

use atlasmith_data::Animation;
use bevy_asset::{Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_time::Time;

use crate::{Art, Atlas, Frame};

/// How far an entity's animation has played. When the entity gets another name, it starts again, unless `seconds` is
/// set in the same frame.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Selection, CurrentFrame)]
pub struct Playback {
    /// The time since the start of this pass. Set it to 0 to play the same animation again.
    pub seconds: f32,
    /// The rate of playing: 1 by default, 0 to pause, and below 0 to play backwards.
    pub speed: f32,
}

/// The frame that an entity shows. It counts as changed only when that is another one.
#[derive(Component, Clone, Debug, Default)]
pub struct CurrentFrame(Option<Arc<Frame>>);

/// Triggered on an entity when its animation reaches its end. One that loops does so in every pass.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AnimationEnded {
    /// The entity that shows the animation.
    pub entity: Entity,
    /// The animation's name.
    pub name: String,
}

/// A component that names the art which its entity shows.
pub(crate) trait NamesArt: Component {
    fn atlas_and_name(&self) -> (&Handle<Atlas>, &str);
}

/// What an entity's name stood for when it was last looked up.
#[derive(Component, Default)]
pub(crate) struct Selection {
    name: Option<String>,
    animation: Option<Arc<Animation>>,
    /// `Playback::seconds` as the plugin has left it. If that is another value now, the game has set it.
    seconds: f32,
    /// Whether the log has said that the atlas lacks the name.
    is_reported: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { seconds: 0.0, speed: 1.0 }
    }
}

impl Playback {
    /// Moves on by `delta` seconds of the game, and returns whether that has reached the end.
    fn advance(&mut self, animation: &Animation, delta: f32) -> bool {
        let length = animation.seconds() as f32;
        let before = self.seconds;
        let after = before + delta * self.speed;
        if !after.is_finite() {
            return false;
        }
        if animation.looping() {
            self.seconds = after.rem_euclid(length);
            return after.div_euclid(length) != before.div_euclid(length);
        }
        self.seconds = after.clamp(0.0, length);
        (before < length && after >= length) || (before > 0.0 && after <= 0.0)
    }
}

impl CurrentFrame {
    /// The frame. There is none until the atlas has loaded, or if that lacks the name.
    pub fn get(&self) -> Option<&Frame> {
        self.0.as_deref()
    }
}

/// Moves each animation on. It runs before frames are chosen, so an observer of the end can switch without a flicker.
pub(crate) fn advance<T: NamesArt>(
    time: Res<Time>,
    mut commands: Commands,
    mut players: Query<(Entity, &T, &mut Selection, &mut Playback)>,
) {
    for (entity, component, mut selection, mut playback) in &mut players {
        let (_, name) = component.atlas_and_name();
        // An animation that the game has just switched away from does not end any more.
        let is_current = selection.name.as_deref() == Some(name);
        let Some(animation) = selection.animation.as_ref().filter(|_| is_current) else { continue };
        if playback.advance(animation, time.delta_secs()) {
            commands.trigger(AnimationEnded { entity, name: name.to_owned() });
        }
        selection.seconds = playback.seconds;
    }
}

/// Looks each name up afresh, which also follows an atlas that has been reloaded.
pub(crate) fn choose_frames<T: NamesArt>(
    atlases: Res<Assets<Atlas>>,
    all_art: Res<Assets<Art>>,
    mut entities: Query<(&T, &mut Selection, &mut Playback, &mut CurrentFrame)>,
) {
    for (component, mut selection, mut playback, mut current) in &mut entities {
        let (handle, name) = component.atlas_and_name();
        if selection.name.as_deref() != Some(name) {
            if playback.seconds == selection.seconds {
                playback.seconds = 0.0;
            }
            *selection = Selection { name: Some(name.to_owned()), ..Selection::default() };
        }

        let atlas = atlases.get(handle);
        let art = atlas.and_then(|atlas| atlas.get(name));
        if let Some(atlas) = atlas {
            if art.is_none() && !selection.is_reported {
                report_missing(handle, atlas, name);
            }
            selection.is_reported = art.is_none();
        }

        let art = art.and_then(|art| all_art.get(art));
        let animation = art.and_then(|art| art.animation.clone());
        if let Some(starting) = animation.as_ref().filter(|_| selection.animation.is_none())
            && playback.speed < 0.0
            && playback.seconds == 0.0
        {
            playback.seconds = (starting.seconds() as f32).next_down();
        }
        selection.animation = animation;
        selection.seconds = playback.seconds;
        let frame = art.map(|art| art.frame_at(playback.seconds));
        if frame.map(Arc::as_ptr) != current.0.as_ref().map(Arc::as_ptr) {
            current.0 = frame.cloned();
        }
    }
}

/// Logs that an atlas lacks a name, with the name that starts most like it.
fn report_missing(handle: &Handle<Atlas>, atlas: &Atlas, name: &str) {
    let shared_start = |other: &str| other.chars().zip(name.chars()).take_while(|(a, b)| a == b).count();
    let nearest = atlas.names().min_by_key(|&other| (usize::MAX - shared_start(other), other.len(), other));
    let hint = nearest.map(|other| format!(", such as `{other}`")).unwrap_or_default();
    let file = handle.path().map_or("the atlas".to_owned(), ToString::to_string);
    tracing::error!("{file} has no sprite or animation `{name}`, so nothing is drawn; use one of its names{hint}");
}
