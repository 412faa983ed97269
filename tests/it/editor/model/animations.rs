//! Steps that make, change and remove animations.

use serde_json::{Value, json};

use super::facts::{Fact, Facts, Item, Owner};
use super::world::World;
use crate::editor::{change_animation, list};

pub fn add(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    // Other atlases may have this name too.
    let name = world.dice.pick(["jump", "it's [new]", "hero/run"]).unwrap();
    let frames = world.some_sprites(&atlas);
    let mut expected = world.facts.clone();
    let item = Item::Animation(name.to_owned());
    expected.set(&atlas, item.clone(), "frames", json!(frames));
    // Rules for its sprites may set these.
    let is_timing = |fact: &Fact| fact.owner == atlas && fact.item == item && fact.key != "frames";
    let reasons: &[&str] = if world.facts.animations(&atlas).contains(name) { &["already"] } else { &[] };
    let edit = json!({ "kind": "addAnimation", "atlas": atlas.id(), "name": name, "frames": frames });
    !frames.is_empty() && keeping_sprites(world, |world| world.edit(edit, &expected, &is_timing, reasons))
}

/// Makes an `edit` that must leave the sprites of the other targets as they are, but for the data of its rules.
fn keeping_sprites(world: &mut World, edit: impl FnOnce(&mut World) -> bool) -> bool {
    let before = world.facts_of_other_targets();
    let is_saved = edit(world);
    world.assert_sprites_of_other_targets(&before, |fact| (fact.key != "data").then_some(fact));
    is_saved
}

/// Whether a fact is the custom data of one of these frames, which gain what a rule gives their animation.
fn is_data_of(fact: &Fact, frames: &[String]) -> bool {
    fact.key == "data" && matches!(&fact.item, Item::Sprite(path) if frames.contains(path))
}

fn some_animation(world: &mut World) -> Option<(Owner, String)> {
    let facts = &world.facts;
    let of_atlas = |atlas: Owner| facts.animations(&atlas).into_iter().map(move |name| (atlas.clone(), name));
    world.dice.pick(facts.atlases().into_iter().flat_map(of_atlas))
}

pub fn has_fault(facts: &Facts, atlas: &Owner, name: &str) -> bool {
    facts.get(atlas, Item::Animation(name.to_owned()), "fault") == true
}

pub fn remove(world: &mut World) -> bool {
    let Some((atlas, name)) = some_animation(world) else { return false };
    let is_its = |fact: &Fact| fact.owner == atlas && fact.item == Item::Animation(name.clone());
    let expected = world.facts.mapped(|fact| (!is_its(&fact)).then_some(fact));
    // Without a faulty entry, the art may give an animation of that name.
    let was_faulty = has_fault(&world.facts, &atlas, &name);
    let is_free = |fact: &Fact| was_faulty && is_its(fact) && fact.key != "fault";
    let edit = json!({ "kind": "removeAnimation", "atlas": atlas.id(), "name": name });
    keeping_sprites(world, |world| world.edit(edit, &expected, &is_free, &[]))
}

pub fn change(world: &mut World) -> bool {
    let Some((atlas, name)) = some_animation(world).filter(|(atlas, name)| !has_fault(&world.facts, atlas, name))
    else {
        return false;
    };
    let item = Item::Animation(name.clone());
    let durations = list(world.facts.get(&atlas, item.clone(), "durations")).iter().filter_map(Value::as_f64);
    let mut frames: Vec<(String, f64)> = world.facts.frames(&atlas, &name).into_iter().zip(durations).collect();
    let mut loops = world.facts.get(&atlas, item.clone(), "loops") == true;
    let mut new_name = name.clone();
    let index = world.dice.below(frames.len());
    let frame = json!({ "index": index, "path": frames[index].0 });
    let change = match world.dice.below(7) {
        0 => {
            new_name = world.new_name();
            json!({ "kind": "rename", "to": new_name })
        }
        1 => {
            let fps = 1 + world.dice.below(30);
            let seconds = frames.iter().map(|(_, duration)| duration / 1000.0).sum::<f64>();
            let factor = frames.len() as f64 / fps as f64 / seconds;
            frames.iter_mut().for_each(|(_, duration)| *duration *= factor);
            json!({ "kind": "setSpeed", "fps": fps })
        }
        2 => {
            loops = !loops;
            json!({ "kind": "setLoop", "loops": loops })
        }
        3 => {
            frames[index].1 = 50.0 * (1 + world.dice.below(8)) as f64;
            json!({ "kind": "setDuration", "frame": frame, "milliseconds": frames[index].1 })
        }
        4 => {
            let to = world.dice.below(frames.len());
            let moved = frames.remove(index);
            frames.insert(to, moved);
            json!({ "kind": "moveFrame", "frame": frame, "to": to })
        }
        5 if frames.len() > 1 => {
            frames.remove(index);
            json!({ "kind": "removeFrame", "frame": frame })
        }
        _ => {
            let paths = world.some_sprites(&atlas);
            let duration = frames[index].1;
            frames.splice(index + 1..index + 1, paths.iter().map(|path| (path.clone(), duration)));
            json!({ "kind": "insertFrames", "after": frame, "paths": paths })
        }
    };

    let mut expected = world.facts.mapped(|fact| (fact.owner != atlas || fact.item != item).then_some(fact));
    let new_item = Item::Animation(new_name);
    expected.set(&atlas, new_item.clone(), "frames", frames.iter().map(|frame| frame.0.clone()).collect());
    expected.set(&atlas, new_item.clone(), "durations", frames.iter().map(|frame| frame.1).collect());
    expected.set(&atlas, new_item, "loops", loops.into());
    // A ping-pong that stops ends with its first frame, which one that loops does not repeat.
    let may_change_length = change["kind"] == "setLoop" && world.config().contains("pingpong");
    let paths: Vec<String> = frames.into_iter().map(|(path, _)| path).collect();
    let is_free = |fact: &Fact| {
        let is_length = may_change_length && fact.item == item && fact.key != "loops";
        fact.owner == atlas && (is_length || change["kind"] == "insertFrames" && is_data_of(fact, &paths))
    };
    let edit = change_animation(atlas.id(), &name, change.clone());
    keeping_sprites(world, |world| world.edit(edit, &expected, &is_free, &[]))
}
