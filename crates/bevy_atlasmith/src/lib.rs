//! Draws the sprites and animations that the texture packer atlasmith has packed with `engine = "bevy"`.
//!
//! Add [`AtlasmithPlugin`], and spawn an [`AtlasSprite`] with the name of a sprite or an animation. It draws as its loose
//! file would, whatever its trimming, its page and the atlas's scale.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_atlasmith::{AtlasSprite, AtlasmithPlugin};
//!
//! App::new().add_plugins((DefaultPlugins, AtlasmithPlugin)).add_systems(Startup, spawn).run();
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(Camera2d);
//!     commands.spawn(AtlasSprite::load(&assets, "game.bevy.json#hero/run"));
//! }
//! ```

mod atlas;
mod loader;
#[cfg(feature = "ui")]
mod node;
mod playback;
mod sprite;

pub use atlas::{Art, Atlas, Frame};
pub use atlasmith_data as data;
use bevy_app::{AnimationSystems, App, Plugin, PostUpdate};
use bevy_asset::AssetApp;
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::schedule::{IntoScheduleConfigs, SystemSet};
use bevy_sprite::SpriteSystems;
#[cfg(feature = "ui")]
pub use node::AtlasNode;
pub use playback::{AnimationEnded, CurrentFrame, Playback};
pub use sprite::AtlasSprite;

/// Loads `.bevy.json` files, and draws from them. Add it after Bevy's own plugins.
#[derive(Default)]
pub struct AtlasmithPlugin;

/// The systems in `PostUpdate` that play animations and choose each [`CurrentFrame`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AtlasmithSystems;

impl Plugin for AtlasmithPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<Atlas>().init_asset::<Art>().register_asset_loader(loader::AtlasLoader);
        let in_time = AtlasmithSystems.before(SpriteSystems::ComputeSlices).before(VisibilitySystems::CalculateBounds);
        app.configure_sets(PostUpdate, in_time.in_set(AnimationSystems));
        let systems = (playback::advance::<AtlasSprite>, playback::choose_frames::<AtlasSprite>, sprite::show_frames);
        app.add_systems(PostUpdate, systems.chain().in_set(AtlasmithSystems));
        #[cfg(feature = "ui")]
        node::add_systems(app);
    }
}

/// The code in the manual compiles.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/engines/bevy.md")]
struct Manual;
