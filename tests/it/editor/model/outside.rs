//! Steps through the history, and what other programs and mistakes do to a project.

use std::fs;

use serde_json::{Value, json};

use super::atlases::{set_in_layer, some_level};
use super::facts::{Fact, Item, Owner};
use super::sprites::file_of;
use super::world::World;
use crate::editor::{list, set_option};

pub fn undo(world: &mut World) -> bool {
    world.diary.push("undo".into());
    let present = world.config();
    world.server.step("undo");
    let Some(earlier) = world.earlier_texts.pop() else {
        assert_eq!(world.config(), present);
        return false;
    };
    assert_eq!(world.config(), earlier);
    if world.dice.one_in(3) {
        world.diary.push("redo".into());
        world.server.step("redo");
        assert_eq!(world.config(), present);
        world.earlier_texts.push(earlier);
    }
    world.look();
    true
}

/// Asserts that an edit which was made on the last state is refused, and leaves the text alone.
fn assert_refuses_stale_edit(world: &World) {
    let text = world.config();
    let edit = set_option(json!({}), "padding", json!(7));
    let action = json!({ "kind": "edit", "base": world.state["base"], "target": world.state["target"], "edit": edit });
    assert!(world.server.act(&action).is_err());
    assert_eq!(world.config(), text);
}

/// Adds a comment, at the end of a line or on one of its own, and perhaps a rule.
pub fn edit_text(world: &mut World) -> bool {
    let mut config = world.config();
    world.comments += 1;
    let line_end = world.dice.pick(config.match_indices('\n')).unwrap().0;
    let has_comment = config[..line_end].rsplit('\n').next().unwrap().contains('#');
    let space = if has_comment || world.dice.one_in(2) { '\n' } else { ' ' };
    config.insert_str(line_end, &format!("{space}# note {}", world.comments));
    if world.dice.one_in(2) {
        let glob = world.dice.pick(["**", "hero/*", "**/*_1.png", "ok.png", "hero/run"]).unwrap();
        let key = world.dice.pick(["pivot = 'center'", "trim = false", "fps = 20", "nine-slice = 1"]).unwrap();
        config += &format!("\n[[rule]]\nmatch = '{glob}'\n{key}\n");
    }
    world.diary.push(format!("write:\n{config}"));
    world.sandbox.write("atlasmith.toml", &config);
    world.earlier_texts.clear();
    assert_refuses_stale_edit(world);
    world.look();
    true
}

pub fn break_text(world: &mut World) -> bool {
    world.diary.push("break the text".into());
    let config = world.config();
    let before = world.facts.clone();
    world.sandbox.write("atlasmith.toml", format!("{config}[oops"));
    world.look_at_files();
    assert_eq!(world.state["isConfigFaulty"], true);
    assert_refuses_stale_edit(world);
    world.facts.assert_are(&before, &|_| false);
    world.sandbox.write("atlasmith.toml", config);
    world.look_at_files();
    true
}

/// Some sprite that is a whole PNG, with its atlas and its file.
fn some_file(world: &mut World) -> Option<(Owner, String, String)> {
    let atlas = world.some_atlas();
    let path = world.dice.pick(world.facts.sprites(&atlas))?;
    let file = file_of(world, &atlas, &path)?;
    Some((atlas, path, file))
}

/// Renames a file, and takes the offer to carry its settings over.
pub fn rename_art(world: &mut World) -> bool {
    let Some((atlas, path, file)) = some_file(world).filter(|_| world.broken_art.is_none()) else { return false };
    let stem = path.rsplit('/').next().unwrap().trim_end_matches(".png");
    let new_path = path.replace(&format!("{stem}.png"), &format!("{}.png", world.new_name()));
    world.diary.push(format!("rename {path} to {new_path}"));
    let before = world.facts.clone();
    let was_sound = list(&world.state["problems"]).is_empty();
    fs::rename(world.sandbox.path(&file), world.sandbox.path(file.replace(&path, &new_path))).unwrap();
    world.look_at_files();

    let Some(offer) = list(&world.state["problems"]).iter().find(|problem| problem["code"] == "renamed-art") else {
        return false;
    };
    let carry_over = json!({ "kind": "carryOver", "renames": offer["renames"] });
    let is_of_renamed = |fact: &Fact| matches!(&fact.item, Item::Sprite(path) if *path == new_path);
    let is_free = |fact: &Fact| !was_sound || is_of_renamed(fact) || matches!(fact.item, Item::Animation(_));
    if !world.edit(carry_over, &world.facts.clone(), &is_free, &["would also change"]) {
        return false;
    }
    // A numbered frame leaves its animation, and a wildcard may miss the new name.
    if was_sound && !stem.ends_with(|c: char| c.is_ascii_digit()) && !world.config().contains("**/idle") {
        let rename = |fact: Fact| {
            (fact.owner == atlas && fact.item == Item::Sprite(path.clone()))
                .then(|| Fact { item: Item::Sprite(new_path.clone()), ..fact })
        };
        world.facts.assert_are(&before.mapped(rename), &|fact| fact.owner != atlas || !is_of_renamed(fact));
    }
    true
}

/// Cuts a file short, or makes the one that is cut short whole again. Neither changes what the editor shows.
pub fn break_art(world: &mut World) -> bool {
    if let Some((file, whole)) = world.broken_art.take() {
        world.diary.push(format!("mend {file}"));
        world.sandbox.write(file, whole);
    } else if let Some((_, _, file)) = some_file(world) {
        world.diary.push(format!("break {file}"));
        let whole = fs::read(world.sandbox.path(&file)).unwrap();
        world.sandbox.write(&file, &whole[..whole.len() / 2]);
        world.broken_art = Some((file, whole));
    }
    let before = world.facts.clone();
    world.look_at_files();
    world.facts.assert_are(&before, &|_| false);
    true
}

/// Sets an option that makes atlases fail, or removes one.
pub fn fail(world: &mut World) -> bool {
    let settings = [("max-size", json!(4)), ("image-format", json!("bc5.dds"))];
    let is_failing = |fact: &&Fact| settings.iter().any(|(key, _)| fact.key == *key);
    if let Some(Fact { owner, key, .. }) = world.facts.0.keys().find(is_failing).cloned() {
        return set_in_layer(world, &owner, None, &key, Value::Null);
    }
    let level = some_level(world);
    let (key, value) = world.dice.pick(settings).unwrap();
    set_in_layer(world, &level, None, key, value)
}
