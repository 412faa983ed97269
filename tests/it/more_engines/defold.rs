use image::imageops;
use serde_json::{Value, json};

use super::*;

/// Protobuf's text format as an object with a list for every key.
fn parse(text: &str) -> Value {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.starts_with('#'))).join("\n");
    message(&mut lines.as_str())
}

fn message(rest: &mut &str) -> Value {
    let mut fields = json!({});
    loop {
        *rest = rest.trim_start();
        let Some(end) = rest.find([':', ' ']).filter(|_| !rest.starts_with('}')) else {
            *rest = rest.get(1..).unwrap_or_default();
            return fields;
        };
        let key = &rest[..end];
        *rest = rest[end + 1..].trim_start();
        let value = value(rest);
        fields.as_object_mut().unwrap().entry(key).or_insert(json!([])).as_array_mut().unwrap().push(value);
    }
}

fn value(rest: &mut &str) -> Value {
    if let Some(inside) = rest.strip_prefix('{') {
        *rest = inside;
        return message(rest);
    }
    if !rest.starts_with('"') {
        let word;
        (word, *rest) =
            rest.split_once(if rest.starts_with('[') { &['\n'][..] } else { &[' ', '\n'] }).unwrap_or((rest, ""));
        return serde_json::from_str(word).unwrap_or(word.into());
    }
    let (mut bytes, mut at) = (Vec::new(), 1);
    loop {
        let (byte, length) = match rest.as_bytes()[at..] {
            [b'"', ..] => break,
            [b'\\', b'0'..=b'3', ..] => (u8::from_str_radix(&rest[at + 1..at + 4], 8).unwrap(), 4),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            _ => (rest.as_bytes()[at], 1),
        };
        bytes.push(byte);
        at += length;
    }
    *rest = &rest[at + 1..];
    String::from_utf8(bytes).unwrap().into()
}

fn each<'a>(message: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    message[key].as_array().into_iter().flatten()
}

fn numbers<const N: usize>(message: &Value, keys: [&str; N]) -> [u32; N] {
    keys.map(|key| message[key][0].as_u64().unwrap() as u32)
}

/// As Defold does it: the untrimmed image is laid over the page, and only the triangles are drawn.
fn draw(page: &RgbaImage, sprite: &Value) -> RgbaImage {
    let [x, y, w, h] = numbers(&sprite["frame_rect"][0], ["x", "y", "width", "height"]);
    let [left, top] = numbers(&sprite["corner_offset"][0], ["x", "y"]);
    let [width, height] = numbers(&sprite["untrimmed_size"][0], ["width", "height"]);
    let stored = cut(page, x, y, w, h);
    let upright = if sprite["rotated"][0] == true { imageops::rotate270(&stored) } else { stored };
    let points = Vec::from_iter(each(sprite, "vertices").map(|point| numbers(point, ["x", "y"]).map(f64::from)));
    let corners =
        Vec::from_iter(sprite["indices"][0].as_array().unwrap().iter().map(|at| points[at.as_u64().unwrap() as usize]));
    RgbaImage::from_fn(width, height, |x, y| {
        let is_right_of = |a: [f64; 2], b: [f64; 2]| {
            (b[0] - a[0]) * (f64::from(y) + 0.5 - a[1]) >= (b[1] - a[1]) * (f64::from(x) + 0.5 - a[0])
        };
        let is_drawn = corners.chunks(3).any(|three| (0..3).all(|at| is_right_of(three[at], three[(at + 1) % 3])));
        if is_drawn { *upright.get_pixel(x - left, y - top) } else { CLEAR.into() }
    })
}

#[test]
fn every_sprite_comes_back_from_pages_of_one_size() {
    let sandbox = with_art();
    let corner = RgbaImage::from_fn(26, 26, |x, y| if x + y < 24 { RED } else { CLEAR }.into());
    sandbox.write("game.project", "").png("art/corner.png", &corner);
    for flags in ["--rotate", "--mesh --vertex-cost 1 --rotate", "--keep-layout", "--keep-layout --force"] {
        sandbox.ok(&format!("pack art --format defold,json --max-size 32 {flags}")).without_warnings();
        let (info, mut sprites) = (parse(&sandbox.text("out/atlas.tpinfo")), BTreeMap::new());
        assert!(each(&info, "pages").count() > 1);
        for page in each(&info, "pages") {
            let image = sandbox.image(&format!("out/{}", page["name"][0].as_str().unwrap()));
            assert_eq!(page["size"], info["pages"][0]["size"]);
            assert_eq!(numbers(&page["size"][0], ["width", "height"]), [image.width(), image.height()]);
            sprites
                .extend(each(page, "sprites").map(|one| (one["name"][0].as_str().unwrap().into(), draw(&image, one))));
        }
        assert_is_the_art(&sandbox, sprites);
        sandbox.assert_rebuilds("art", "out");
    }
}

#[test]
fn the_atlas_names_its_sprites_from_the_root_of_the_project() {
    let sandbox = with_art();
    let file = |name: &str| parse(&sandbox.text(&format!("game/assets/ui/{name}")))["file"][0].clone();
    let command = "pack art --format defold -o game/assets/ui --scale 1,0.5";
    sandbox.ok(command).reports(&["outside-project"]).says(&["game.project"]);
    sandbox.write("game/game.project", "").ok(command).without_warnings();
    assert_eq!(file("atlas@0.5x.tpatlas"), "/assets/ui/atlas@0.5x.tpinfo");
    sandbox.write("game/assets/ui/game.project", "").ok(command);
    assert_eq!(file("atlas.tpatlas"), "/atlas.tpinfo");
}

#[test]
fn frames_repeat_to_make_up_their_durations() {
    let sandbox = with_art();
    let animations = |timing: &str| {
        let rules =
            format!("[[rule]]\nmatch = 'hero'\nanimation = false\n[[animation]]\nframes = ['block', 'twin']\n{timing}");
        let finished = sandbox.write("game.project", "").config(&rules).ok("build --format defold");
        (parse(&sandbox.text("out/atlas.tpatlas"))["animations"].take(), finished)
    };
    for (timing, fps, repeats, playback) in [
        ("fps = 24", 24, [1, 1], "LOOP"),
        ("fps = 7.5\nloop = false", 15, [2, 2], "ONCE"),
        ("durations = [100, 250]", 20, [2, 5], "LOOP"),
        ("durations = [2000, 3000]", 1, [2, 3], "LOOP"),
    ] {
        let images = [vec!["block"; repeats[0]], vec!["twin"; repeats[1]]].concat();
        let playback = format!("PLAYBACK_{playback}_FORWARD");
        let (found, finished) = animations(&format!("name = 'hop'\n{timing}"));
        finished.without_warnings();
        assert_eq!(found, json!([{ "id": ["hop"], "images": images, "playback": [playback], "fps": [fps] }]));
    }
    animations("name = 'hop'\ndurations = [2, 3]").1.reports(&["inexact-timing"]).says(&[" hop"]);
    let (found, finished) = animations("name = 'slab'");
    finished.reports(&["name-troubles-engine"]).says(&[": slab"]);
    assert!(found.is_null());
}
