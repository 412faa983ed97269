//! A fox runs through a scene and collects coins. Space makes it jump.

use macroquad::prelude::*;

mod sprites {
    include!(concat!(env!("OUT_DIR"), "/sprites.rs"));
}

use sprites::{Animation, PAGES, Sprite};

/// The scene is laid out in pixels of the art, and the window shows each as `ZOOM` by `ZOOM`.
const VIEW: Vec2 = vec2(400.0, 200.0);
const ZOOM: f32 = 2.0;
const SKY: Color = Color::from_hex(0x8fd0f0);
const TILE: f32 = Sprite::TilesGrass.frame().src_w as f32;
const GROUND_Y: f32 = VIEW.y - 1.5 * TILE;
const HERO_X: f32 = 110.0;
const RUN_SPEED: f32 = 90.0;
const JUMP_SPEED: f32 = 260.0;
const GRAVITY: f32 = 700.0;

/// The scenery repeats after this distance.
const LAP: f32 = 560.0;
const CLOUDS: [Vec2; 3] = [vec2(90.0, 70.0), vec2(290.0, 52.0), vec2(450.0, 84.0)];
const PROPS: [(Sprite, f32); 5] = [
    (Sprite::PropsTree, 120.0),
    (Sprite::PropsBush, 170.0),
    (Sprite::PropsSign, 330.0),
    (Sprite::PropsTree, 440.0),
    (Sprite::PropsBush, 500.0),
];
/// Each coin's place along the lap and its height above the ground.
const COINS: [Vec2; 5] =
    [vec2(270.0, 12.0), vec2(300.0, 12.0), vec2(360.0, 56.0), vec2(385.0, 66.0), vec2(410.0, 56.0)];

/// A texture for each page.
struct Atlas(Vec<Texture2D>);

impl Atlas {
    fn load() -> Self {
        let pages = PAGES.iter().map(|page| Texture2D::from_file_with_format(page.png, Some(ImageFormat::Png)));
        Self(pages.inspect(|texture| texture.set_filter(FilterMode::Nearest)).collect())
    }

    /// Draws a sprite with its pivot at `position`. The frame's offset undoes the trimming.
    fn draw(&self, sprite: Sprite, position: Vec2) {
        let frame = sprite.frame();
        let source = Rect::new(frame.x as f32, frame.y as f32, frame.w as f32, frame.h as f32);
        let corner = (position + Vec2::from(frame.offset)).round();
        let params = DrawTextureParams { source: Some(source), ..Default::default() };
        draw_texture_ex(&self.0[frame.page], corner.x, corner.y, WHITE, params);
    }
}

/// Where on the screen something at `x` along the lap is, once the view has moved by `distance`.
fn scrolled(x: f32, distance: f32) -> f32 {
    let margin = (LAP - VIEW.x) / 2.0;
    (x - distance + margin).rem_euclid(LAP) - margin
}

#[derive(Default)]
struct Game {
    seconds: f32,
    /// The hero's height above the ground, and how fast it grows.
    height: f32,
    rise: f32,
    taken: [bool; COINS.len()],
    score: u32,
}

impl Game {
    fn distance(&self) -> f32 {
        self.seconds * RUN_SPEED
    }

    fn update(&mut self, elapsed: f32) {
        self.seconds += elapsed;
        if self.height == 0.0 {
            self.rise = if is_key_down(KeyCode::Space) { JUMP_SPEED } else { 0.0 };
        }
        self.rise -= GRAVITY * elapsed;
        self.height = (self.height + self.rise * elapsed).max(0.0);

        let (distance, chest) = (self.distance(), vec2(HERO_X, self.height + 16.0));
        for (coin, taken) in COINS.iter().zip(&mut self.taken) {
            let coin = coin.with_x(scrolled(coin.x, distance));
            if coin.x > VIEW.x + TILE {
                *taken = false;
            } else if !*taken && coin.distance(chest) < 20.0 {
                *taken = true;
                self.score += 1;
            }
        }
    }

    fn draw(&self, atlas: &Atlas) {
        let distance = self.distance();
        clear_background(SKY);
        for cloud in CLOUDS {
            atlas.draw(Sprite::PropsCloud, cloud.with_x(scrolled(cloud.x, distance / 5.0)));
        }
        for (prop, x) in PROPS {
            atlas.draw(prop, vec2(scrolled(x, distance), GROUND_Y));
        }
        for column in 0..=(VIEW.x / TILE).ceil() as u32 {
            let x = column as f32 * TILE - (distance % TILE).round();
            atlas.draw(Sprite::TilesGrass, vec2(x, GROUND_Y));
            atlas.draw(Sprite::TilesDirt, vec2(x, GROUND_Y + TILE));
        }
        let spinning = Animation::ItemsCoin.frame_at(self.seconds.into());
        for (coin, _) in COINS.iter().zip(self.taken).filter(|(_, taken)| !taken) {
            atlas.draw(spinning, vec2(scrolled(coin.x, distance), GROUND_Y - coin.y));
        }
        let hero = if self.height > 0.0 { Sprite::HeroRun3 } else { Animation::HeroRun.frame_at(self.seconds.into()) };
        atlas.draw(hero, vec2(HERO_X, GROUND_Y - self.height));

        atlas.draw(Sprite::ItemsCoin1, vec2(14.0, 22.0));
        draw_text(self.score.to_string(), 26.0, 18.0, 16.0, DARKBLUE);
    }
}

fn window() -> Conf {
    let size = (VIEW * ZOOM).as_ivec2();
    Conf {
        window_title: "Space to jump".into(),
        window_width: size.x,
        window_height: size.y,
        window_resizable: false,
        ..Default::default()
    }
}

#[macroquad::main(window)]
async fn main() {
    let atlas = Atlas::load();
    let mut game = Game::default();
    set_camera(&Camera2D { target: VIEW / 2.0, zoom: 2.0 / VIEW, ..Default::default() });
    while !is_key_pressed(KeyCode::Escape) {
        game.update(get_frame_time());
        game.draw(&atlas);
        next_frame().await;
    }
}
