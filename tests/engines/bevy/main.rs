//! Draws boards for plugin.test.mjs, without a window. Each line of input is a `Task`, and gets one line as its answer.

use std::io;
use std::time::Duration;

use bevy::app::PluginsState;
use bevy::asset::{AssetPath, RecursiveDependencyLoadState};
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::sprite::Anchor;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_atlasmith::{AnimationEnded, Art, AtlasNode, AtlasSprite, AtlasmithPlugin, CurrentFrame, Playback};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Task {
    /// Replaces the board, and waits for its files.
    Spawn { width: u32, height: u32, items: Vec<Item> },
    /// Writes the board's pixels to a file. They are sRGB, and multiplied by alpha in linear light.
    Draw(String),
    /// Lets milliseconds pass in one frame. It answers with the frames that show, and the animations that have ended.
    Step(u64),
    /// Gives every item another name.
    Rename(String),
    /// Flips every sprite.
    Flip,
    /// Loads a labelled asset. It answers with the names of its frames, and whether each map of the first is sRGB.
    Inspect(String),
}

/// Something to draw. Without a `name`, the `file` is a loose image, which Bevy draws without the plugin.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Item {
    file: String,
    name: Option<String>,
    x: f32,
    y: f32,
    zoom: Option<f32>,
    flip_x: bool,
    flip_y: bool,
    size: Option<[f32; 2]>,
    anchor: Option<[f32; 2]>,
    speed: Option<f32>,
    /// The left, top, right and bottom borders of a loose nine-slice.
    borders: Option<[f32; 4]>,
    is_ui: bool,
    stretches: bool,
    padding: f32,
}

#[derive(Resource, Default)]
struct Board {
    target: Handle<Image>,
    width: usize,
    entities: Vec<Entity>,
    pixels: Option<Vec<u8>>,
    ended: Vec<String>,
}

fn main() {
    let file_path = std::env::args().nth(1).expect("the folder of the assets");
    let is_nearest = std::env::args().any(|word| word == "--nearest");
    let plugins = DefaultPlugins
        .set(if is_nearest { ImagePlugin::default_nearest() } else { ImagePlugin::default_linear() })
        .set(AssetPlugin { file_path, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, AtlasmithPlugin)).init_resource::<Board>();
    app.add_observer(|ended: On<AnimationEnded>, mut board: ResMut<Board>| board.ended.push(ended.name.clone()));
    while app.plugins_state() == PluginsState::Adding {
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
    step(&mut app, 0);
    for line in io::stdin().lines() {
        println!("{}", perform(&mut app, serde_json::from_str(&line.unwrap()).unwrap()));
    }
}

fn perform(app: &mut App, task: Task) -> Value {
    let world = app.world_mut();
    match task {
        Task::Spawn { width, height, items } => {
            let files = spawn_board(world, width, height, items);
            wait_for(app, &files);
        }
        Task::Draw(file) => std::fs::write(file, draw(app)).unwrap(),
        Task::Step(milliseconds) => {
            step(app, milliseconds);
            let world = app.world_mut();
            let ended = std::mem::take(&mut world.resource_mut::<Board>().ended);
            let shown =
                world.resource::<Board>().entities.iter().filter_map(|&entity| world.get::<CurrentFrame>(entity));
            let frames = Vec::from_iter(shown.map(|current| current.get().map(|frame| &frame.sprite.image.name)));
            return json!({ "frames": frames, "ended": ended });
        }
        Task::Rename(name) => {
            world.query::<&mut AtlasSprite>().iter_mut(world).for_each(|mut sprite| sprite.name.clone_from(&name));
            world.query::<&mut AtlasNode>().iter_mut(world).for_each(|mut node| node.name.clone_from(&name));
        }
        Task::Flip => world.query::<&mut Sprite>().iter_mut(world).for_each(|mut sprite| sprite.flip_x ^= true),
        Task::Inspect(path) => return inspect(app, path),
    }
    Value::Null
}

fn step(app: &mut App, milliseconds: u64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
    app.update();
}

/// Runs the app until each file has loaded with all that it needs, or has failed.
fn wait_for(app: &mut App, files: &[UntypedHandle]) {
    let assets = app.world().resource::<AssetServer>().clone();
    let is_loading = |file: &UntypedHandle| {
        matches!(assets.recursive_dependency_load_state(file), RecursiveDependencyLoadState::Loading)
    };
    while files.iter().any(is_loading) {
        step(app, 0);
    }
    step(app, 0);
}

/// Spawns a camera and the items in place of the old ones, and returns the files that they need.
fn spawn_board(world: &mut World, width: u32, height: u32, items: Vec<Item>) -> Vec<UntypedHandle> {
    let mut image = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = world.add_asset(image);
    let camera = Camera { clear_color: Color::NONE.into(), ..default() };
    let centre = Transform::from_xyz(width as f32 / 2.0, -(height as f32) / 2.0, 0.0);
    let render_target = RenderTarget::Image(target.clone().into());
    let mut entities = vec![world.spawn((Camera2d, camera, render_target, centre, Msaa::Off, IsDefaultUiCamera)).id()];

    let mut files = Vec::new();
    for item in items {
        let path = AssetPath::from_path_buf(item.file.clone().into());
        let mut entity = world.spawn_empty();
        files.push(if item.is_ui { add_node(&mut entity, &item, path) } else { add_sprite(&mut entity, &item, path) });
        if let Some(speed) = item.speed {
            entity.insert(Playback { speed, ..default() });
        }
        entities.push(entity.id());
    }
    let old =
        std::mem::replace(&mut *world.resource_mut(), Board { target, width: width as usize, entities, ..default() });
    for entity in old.entities {
        world.despawn(entity);
    }
    files
}

fn slicer([left, top, right, bottom]: [f32; 4]) -> TextureSlicer {
    TextureSlicer { border: BorderRect { min_inset: vec2(left, top), max_inset: vec2(right, bottom) }, ..default() }
}

fn add_sprite(entity: &mut EntityWorldMut, item: &Item, path: AssetPath<'static>) -> UntypedHandle {
    let assets = entity.resource::<AssetServer>().clone();
    let size = item.size.map(Vec2::from);
    let anchor = item.anchor.map(|anchor| Anchor(anchor.into()));
    let sprite = Sprite { flip_x: item.flip_x, flip_y: item.flip_y, ..default() };
    entity.insert(Transform::from_xyz(item.x, -item.y, 0.0).with_scale(Vec3::splat(item.zoom.unwrap_or(1.0))));
    if let Some(name) = &item.name {
        let art = AtlasSprite { size, anchor, ..AtlasSprite::load(&assets, &format!("{}#{name}", item.file)) };
        entity.insert((art.clone(), sprite));
        return art.atlas.untyped();
    }
    let image = assets.load(path);
    let image_mode = item.borders.map(slicer).map_or(SpriteImageMode::Auto, SpriteImageMode::Sliced);
    entity
        .insert((Sprite { image: image.clone(), custom_size: size, image_mode, ..sprite }, anchor.unwrap_or_default()));
    image.untyped()
}

fn add_node(entity: &mut EntityWorldMut, item: &Item, path: AssetPath<'static>) -> UntypedHandle {
    let assets = entity.resource::<AssetServer>().clone();
    let [width, height] = item.size.map_or([Val::Auto; 2], |size| size.map(px));
    let place = Node { position_type: PositionType::Absolute, left: px(item.x), top: px(item.y), ..default() };
    entity.insert(Node { width, height, padding: px(item.padding).all(), ..place });
    let image_mode = if item.stretches { NodeImageMode::Stretch } else { NodeImageMode::Auto };
    let mut node = ImageNode { flip_x: item.flip_x, flip_y: item.flip_y, image_mode, ..default() };
    if let Some(name) = &item.name {
        let art = AtlasNode::load(&assets, &format!("{}#{name}", item.file));
        entity.insert((art.clone(), node));
        return art.atlas.untyped();
    }
    if let Some(borders) = item.borders {
        node.image_mode = NodeImageMode::Sliced(slicer(borders));
        node.visual_box = VisualBox::BorderBox;
    }
    let image = assets.load(path);
    entity.insert(ImageNode { image: image.clone(), ..node });
    image.untyped()
}

fn draw(app: &mut App) -> Vec<u8> {
    // A new camera and new images take a few frames to reach the GPU.
    for _ in 0..3 {
        step(app, 0);
    }
    let world = app.world_mut();
    let target = world.resource::<Board>().target.clone();
    let keep = |read: On<ReadbackComplete>, mut board: ResMut<Board>| board.pixels = Some(read.data.clone());
    let reader = world.spawn(Readback::texture(target)).observe(keep).id();
    loop {
        step(app, 0);
        let mut board = app.world_mut().resource_mut::<Board>();
        if let Some(pixels) = board.pixels.take() {
            let row = 4 * board.width;
            app.world_mut().despawn(reader);
            return pixels.chunks(row.next_multiple_of(256)).flat_map(|padded| &padded[..row]).copied().collect();
        }
    }
}

fn inspect(app: &mut App, path: String) -> Value {
    let handle: Handle<Art> = app.world().load_asset(path);
    wait_for(app, &[handle.clone().untyped()]);
    let Some(art) = app.world().resource::<Assets<Art>>().get(&handle).cloned() else { return Value::Null };
    let maps = &art.frames()[0].maps;
    wait_for(app, &Vec::from_iter(maps.values().map(|map| map.clone().untyped())));
    let images = app.world().resource::<Assets<Image>>();
    let is_srgb = |map: &Handle<Image>| images.get(map).unwrap().texture_descriptor.format.is_srgb();
    let maps: Value = maps.iter().map(|(kind, map)| (kind.clone(), is_srgb(map))).collect();
    json!({ "frames": Vec::from_iter(art.frames().iter().map(|frame| &frame.sprite.image.name)), "maps": maps })
}
