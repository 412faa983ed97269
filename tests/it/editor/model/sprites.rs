//! Steps that set values of sprites.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::facts::{Fact, Facts, Item, Owner};
use super::world::World;
use crate::editor::{animation, list, set_sprites, text};
use crate::support::pattern;

/// A key, a value for it, and the fact that this makes.
fn some_setting(world: &mut World) -> (&'static str, Value, Value) {
    let n = world.dice.below(2);
    let triangle = json!([[0, 0], [2, 0], [0, 2 + n]]);
    let parts = json!([triangle, [[3, 3], [4, 3], [4, 4]]]);
    let plain = |key, value: Value| (key, value.clone(), value);
    let settings = [
        ("pivot", json!(format!("{n}px,3px")), json!([n, 3])),
        ("pivot", json!(format!("2px,{n}px")), json!([2, n])),
        ("pivot", json!("none"), Value::Null),
        plain("nine-slice", json!([1, n, 1, 1])),
        ("nine-slice", json!("none"), Value::Null),
        ("hit-area", triangle.clone(), json!([triangle])),
        plain("hit-area", parts),
        plain("hit-area", json!(["none", "outline"][n])),
        plain("trim", json!(n == 1)),
        plain("extrude", json!(n + 1)),
        plain("scale", json!(n + 1)),
    ];
    world.dice.pick(settings).unwrap()
}

/// A selection in an atlas, with the paths of its sprites.
fn some_selection(world: &mut World, atlas: &Owner) -> Option<(Value, Vec<String>)> {
    let all = world.facts.sprites(atlas);
    match world.dice.below(4) {
        0 => {
            let name = world.dice.pick(world.facts.animations(atlas))?;
            Some((animation(&name), world.facts.frames(atlas, &name)))
        }
        1 => {
            let folder = world.dice.pick(all.iter().map(|path| path.rsplit_once('/').map_or("", |parts| parts.0)))?;
            let is_inside = |path: &&String| folder.is_empty() || path.starts_with(&format!("{folder}/"));
            Some((json!({ "kind": "folder", "path": folder }), all.iter().filter(is_inside).cloned().collect()))
        }
        _ => {
            let paths = Vec::from_iter(BTreeSet::from_iter(world.some_sprites(atlas)));
            Some((json!({ "kind": "sprites", "paths": paths }), paths))
        }
    }
}

/// Gives some sprites pivots of their own, in one edit.
pub fn set_each(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let mut expected = world.facts.clone();
    let mut values = Vec::new();
    for (x, path) in BTreeSet::from_iter(world.some_sprites(&atlas)).into_iter().enumerate() {
        expected.set(&atlas, Item::Sprite(path.clone()), "pivot", json!([x, 1]));
        values.push(json!({ "paths": [path], "value": format!("{x}px,1px") }));
    }
    let edit = json!({ "kind": "setEach", "atlas": atlas.id(), "key": "pivot", "values": values });
    world.edit(edit, &expected, &|_| false, &[])
}

pub fn set(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let Some((selection, paths)) = some_selection(world, &atlas).filter(|(_, paths)| !paths.is_empty()) else {
        return false;
    };
    let (key, value, fact) = some_setting(world);
    let mut expected = world.facts.clone();
    for path in &paths {
        expected.set(&atlas, Item::Sprite(path.clone()), key, fact.clone());
    }
    let mut edit = set_sprites(atlas.id(), selection.clone(), key, value);

    // What the edit must leave alone besides, and only a look elsewhere shows.
    let mut elsewhere: Box<dyn Fn(&mut World) -> Facts> = Box::new(|_| Facts::default());
    let shown = world.state["target"].clone();
    let is_unrelated = |target: &&Value| target["name"] != shown && target["inherits"].is_null();
    if let Some(other) = list(&world.state["targets"]).iter().find(is_unrelated).cloned()
        && world.dice.one_in(3)
    {
        edit["onlyForTarget"] = true.into();
        elsewhere = Box::new(move |world| facts_of_target(world, &other["name"]));
    } else if selection["kind"] == "sprites" && world.dice.one_in(4) {
        elsewhere = Box::new(move |world| facts_of_later_art(world, &atlas, &paths[0]));
    }
    let before = elsewhere(world);
    world.edit(edit, &expected, &|_| false, &[]);
    elsewhere(world).assert_are(&before, &|_| false);
    true
}

fn facts_of_target(world: &mut World, name: &Value) -> Facts {
    let shown = world.state["target"].clone();
    world.show_target(name);
    let facts = world.facts.clone();
    world.show_target(&shown);
    facts
}

/// The facts that a new file would have, if it lay beside this sprite and were the next frame of its animation.
fn facts_of_later_art(world: &mut World, atlas: &Owner, beside: &str) -> Facts {
    let path = format!("{}99.png", beside.trim_end_matches(".png").trim_end_matches(|c: char| c.is_ascii_digit()));
    let Some(file) = file_of(world, atlas, beside).map(|file| file.replace(beside, &path)) else {
        return Facts::default();
    };
    world.sandbox.png(&file, &pattern(8, 8, 99));
    world.look_at_files();
    let facts = world.facts.mapped(|fact| (fact.item == Item::Sprite(path.clone())).then_some(fact));
    fs::remove_file(world.sandbox.path(file)).unwrap();
    world.look_at_files();
    facts
}

/// The file of a sprite, if the sprite is a whole PNG.
pub fn file_of(world: &World, atlas: &Owner, path: &str) -> Option<String> {
    let inputs = list(world.facts.get(atlas, Item::Atlas, "inputs"));
    inputs.iter().map(|input| format!("{}/{path}", text(input))).find(|file| world.sandbox.path(file).is_file())
}

pub fn slice(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let art = world.server.art(&text(world.facts.get(&atlas, Item::Atlas, "name")));
    let stills: Vec<_> = list(&art["sheets"]).iter().filter(|sheet| sheet["canBeSliced"] == true).collect();
    let sheets: BTreeSet<String> =
        (0..2).filter_map(|_| world.dice.pick(&stills)).map(|sheet| text(&sheet["path"])).collect();
    if sheets.is_empty() {
        return false;
    }
    let is_cut = !world.dice.one_in(3);
    let cells = |sheet: &String| [0, 1].map(|n| sheet.replace(".png", &format!("_{n}.png")));
    let touched: Vec<String> = sheets.iter().flat_map(cells).chain(sheets.clone()).collect();
    let old = world.facts.clone();
    let is_free = |fact: &Fact| {
        fact.owner == atlas
            && match &fact.item {
                Item::Sprite(path) => touched.contains(path),
                Item::Animation(name) => {
                    let frames = old.frames(&atlas, name);
                    let may_gain_frames = touched.iter().any(|path| path.starts_with(name));
                    // An animation that names a cell is whole again once the cell is back.
                    let may_mend = super::animations::has_fault(&old, &atlas, name);
                    frames.is_empty()
                        || may_gain_frames
                        || may_mend
                        || frames.iter().any(|frame| touched.contains(frame))
                }
                _ => false,
            }
    };
    let edit = json!({ "kind": "slice", "atlas": atlas.id(), "sheets": sheets, "value": is_cut.then_some("4x8") });
    // A frame that is sliced leaves its animation, and a rule for that may have set values of the other frames.
    if !world.edit(edit, &old, &is_free, &["would also change"]) {
        return false;
    }
    let now = world.facts.sprites(&atlas);
    for sheet in &sheets {
        assert_eq!([now.contains(&cells(sheet)[1]), !now.contains(sheet)], [is_cut; 2], "{sheet}");
    }
    true
}
