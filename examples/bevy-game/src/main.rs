//! A hero who runs to and fro, and cheers at each end. atlasmith.toml says how to run it.

use bevy::prelude::*;
use bevy_atlasmith::{AnimationEnded, AtlasNode, AtlasSprite, AtlasmithPlugin};

/// How far the hero runs from the middle, in pixels.
const REACH: f32 = 100.0;
/// The hero's pixels per second.
const SPEED: f32 = 60.0;

#[derive(Component)]
struct Hero;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, AtlasmithPlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, run)
        .run();
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let atlas = assets.load("game.bevy.json");
    let zoomed = OrthographicProjection { scale: 0.25, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::Orthographic(zoomed)));

    for column in -5..=5 {
        let place = Transform::from_xyz(32.0 * column as f32, -32.0, 0.0);
        commands.spawn((AtlasSprite::new(atlas.clone(), "tiles/grass.png"), place));
    }
    commands.spawn((AtlasSprite::new(atlas.clone(), "props/tree.png"), Transform::from_xyz(-40.0, 0.0, -1.0)));
    commands.spawn((Hero, AtlasSprite::new(atlas.clone(), "hero/run"))).observe(turn_after_cheering);

    let panel = Node { margin: px(16).all(), padding: px(16).all(), align_self: AlignSelf::Start, ..default() };
    let coin = (AtlasNode::new(atlas.clone(), "items/coin"), Node { width: px(64), ..default() });
    commands.spawn((AtlasNode::new(atlas, "ui/panel.png"), panel, children![coin]));
}

fn run(time: Res<Time>, hero: Single<(&mut AtlasSprite, &Sprite, &mut Transform), With<Hero>>) {
    let (mut art, sprite, mut place) = hero.into_inner();
    let direction = if sprite.flip_x { -1.0 } else { 1.0 };
    if place.translation.x * direction < REACH {
        place.translation.x += direction * SPEED * time.delta_secs();
    } else {
        art.name = "hero/cheer".into();
    }
}

fn turn_after_cheering(ended: On<AnimationEnded>, hero: Single<(&mut AtlasSprite, &mut Sprite), With<Hero>>) {
    if ended.name == "hero/cheer" {
        let (mut art, mut sprite) = hero.into_inner();
        art.name = "hero/run".into();
        sprite.flip_x = !sprite.flip_x;
    }
}
