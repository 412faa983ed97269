//! Steps that set options, and manage atlases and targets.

use serde_json::{Value, json};

use super::facts::{Fact, Item, Owner};
use super::world::World;
use crate::editor::{list, text};

/// Sets or removes an option in one layer. Only the same key of the sprites that the layer covers may change with it.
pub fn set_in_layer(world: &mut World, level: &Owner, target: Option<String>, key: &str, value: Value) -> bool {
    let mut layer = level.id();
    layer["target"] = json!(target);
    let mut expected = world.facts.clone();
    let fact = level.fact(Item::Layer(target), key);
    expected.0.remove(&fact);
    expected.0.extend((!value.is_null()).then(|| (fact, value.clone())));
    let is_free = |fact: &Fact| matches!(fact.item, Item::Sprite(_)) && fact.key == key && level.covers(&fact.owner);
    world.edit(crate::editor::set_option(layer, key, value), &expected, &is_free, &[])
}

/// One of the levels whose options reach some atlas.
pub fn some_level(world: &mut World) -> Owner {
    let atlas = world.some_atlas();
    let has_tables = list(&world.state["layers"])
        .iter()
        .any(|one| one["layer"]["table"].is_string() && one["layer"]["target"].is_null());
    match world.dice.below(3) {
        0 if has_tables => atlas,
        1 if has_tables => Owner { folder: None, ..atlas },
        _ => Owner::default(),
    }
}

pub fn set_option(world: &mut World) -> bool {
    let level = some_level(world);
    let target = world.state["target"].as_str().filter(|_| world.dice.one_in(2)).map(str::to_owned);
    let options = [("pivot", json!("top")), ("trim", json!(false)), ("extrude", json!(2)), ("padding", json!(3))];
    let (key, value) = world.dice.pick(options).unwrap();
    let value = if world.dice.one_in(3) { Value::Null } else { value };
    set_in_layer(world, &level, target, key, value)
}

/// A folder of art that no atlas takes.
fn spare_folder(world: &mut World) -> Option<&'static str> {
    let atlases = list(&world.state["atlases"]);
    let is_spare = |folder: &&str| atlases.iter().all(|atlas| !list(&atlas["inputs"]).contains(&json!(folder)));
    world.dice.pick(["art", "ui", "fx", "stars"].into_iter().filter(is_spare))
}

pub fn add(world: &mut World) -> bool {
    let Some(folder) = spare_folder(world) else { return false };
    let name = world.new_name();
    let edit = json!({ "kind": "addAtlas", "name": name, "folders": [folder], "perFolder": folder == "art" });
    let is_new = |fact: &Fact| fact.owner.table.as_ref() == Some(&name);
    world.edit(edit, &world.facts.clone(), &is_new, &[]);
    assert!(world.facts.0.keys().any(|fact| is_new(fact) && matches!(fact.item, Item::Sprite(_))));
    true
}

pub fn rename(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let name = world.new_name();
    let mut expected = world.facts.clone();
    expected.set(&atlas, Item::Atlas, "name", json!(name));
    expected.set(&atlas, Item::Layer(None), "name", json!(name));
    world.edit(json!({ "kind": "renameAtlas", "atlas": atlas.id(), "name": name }), &expected, &|_| false, &[])
}

pub fn merge(world: &mut World) -> bool {
    let from = world.some_atlas();
    let is_alike = |other: &Owner| {
        *other != from && (other.table == from.table || from.folder.is_none() && other.folder.is_none())
    };
    let Some(into) = world.dice.pick(world.facts.atlases().into_iter().filter(is_alike)) else { return false };
    let merged = |fact: Fact| match fact.item {
        _ if fact.owner != from => Some(fact),
        Item::Sprite(_) | Item::Animation(_) => Some(Fact { owner: into.clone(), ..fact }),
        _ => None,
    };
    let expected = world.facts.mapped(merged);
    let in_other_targets = world.facts_of_other_targets();
    let is_free = |fact: &Fact| fact.key == "merge-into" || fact.owner == into && fact.key == "inputs";
    let reasons = [
        "both atlases have",
        "outside of all subfolders",
        "one is made of a subfolder",
        "rename it first",
        "would be lost",
    ];
    let edit = json!({ "kind": "mergeAtlases", "from": from.id(), "into": into.id() });
    let is_saved = world.edit(edit, &expected, &is_free, &reasons);
    world.assert_sprites_of_other_targets(&in_other_targets, merged);
    is_saved
}

pub fn remove(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let atlases = world.facts.atlases();
    let is_last_of_table = atlases.iter().filter(|other| other.table == atlas.table).count() == 1;
    let is_gone = |fact: &Fact| match fact.item {
        Item::Layer(_) if is_last_of_table => fact.owner.table == atlas.table,
        Item::Layer(_) => fact.owner == atlas && atlas.folder.is_some(),
        _ => fact.owner == atlas,
    };
    let expected = world.facts.mapped(|fact| (!is_gone(&fact)).then_some(fact));
    let is_free = |fact: &Fact| fact.owner.table == atlas.table && ["exclude", "merge-into"].contains(&&*fact.key);
    let reasons: &[&str] = if atlases.len() == 1 { &["needs an atlas"] } else { &[] };
    world.edit(json!({ "kind": "removeAtlas", "atlas": atlas.id() }), &expected, &is_free, reasons)
}

pub fn set_folders(world: &mut World) -> bool {
    let atlas = world.some_atlas();
    let mut folders = list(world.facts.get(&atlas, Item::Atlas, "inputs")).to_vec();
    match spare_folder(world).filter(|folder| *folder != "art") {
        Some(folder) => folders.push(json!(folder)),
        None if folders.len() > 1 => drop(folders.pop()),
        None => return false,
    }
    let old = world.facts.clone();
    let edit = json!({ "kind": "setFolders", "table": atlas.table, "folders": folders });
    let is_art_of_table = |fact: &Fact| fact.owner.table == atlas.table && !matches!(fact.item, Item::Layer(_));
    if !world.edit(edit, &old, &is_art_of_table, &["two atlases"]) {
        return false;
    }
    // Sprites come and go, and those that stay keep their values. But an animation that has lost a frame is an error,
    // and its rules do not reach its frames until that is mended.
    let now = &world.facts;
    let is_of_broken_animation = |owner: &Owner, path: &String| {
        let is_broken = |name: &String| *now.get(owner, Item::Animation(name.clone()), "fault") == true;
        let mut broken = old.animations(owner).into_iter().filter(is_broken);
        broken.any(|name| old.frames(owner, &name).contains(path) || now.frames(owner, &name).contains(path))
    };
    now.assert_are(&old, &|fact| match &fact.item {
        Item::Sprite(path) if is_of_broken_animation(&fact.owner, path) => true,
        Item::Sprite(_) => !old.0.contains_key(fact) || !now.0.contains_key(fact),
        _ => true,
    });
    let mut of_table = now.atlases().into_iter().filter(|other| other.table == atlas.table);
    assert!(of_table.all(|other| *now.get(&other, Item::Atlas, "inputs") == json!(folders)));
    true
}

pub fn reset_folder(world: &mut World) -> bool {
    let is_of_folder = |fact: &&Fact| matches!(fact.item, Item::Layer(_)) && fact.owner.folder.is_some();
    let Some(level) = world.dice.pick(world.facts.0.keys().filter(is_of_folder)).map(|fact| fact.owner.clone()) else {
        return false;
    };
    let host = world.facts.get(&level, Item::Layer(None), "merge-into").as_str();
    let host = host.map(|host| Owner { folder: (host != ".").then(|| host.to_owned()), ..level.clone() });
    let is_layer = |fact: &Fact| matches!(fact.item, Item::Layer(_));
    let mut expected = world.facts.mapped(|fact| (fact.owner != level || !is_layer(&fact)).then_some(fact));
    // A parted atlas takes along the options that no rule can say.
    let stays = |key: &str| ["pivot", "trim", "extrude", "name"].contains(&key);
    let is_taken_along = |fact: &Fact| {
        Some(&fact.owner) == host.as_ref() && fact.owner.folder.is_some() && is_layer(fact) && !stays(&fact.key)
    };
    expected
        .0
        .extend(world.facts.mapped(|fact| is_taken_along(&fact).then(|| Fact { owner: level.clone(), ..fact })).0);
    let is_free = |fact: &Fact| !is_layer(fact) && (fact.owner == level || Some(&fact.owner) == host.as_ref());
    let edit = json!({ "kind": "resetFolder", "table": level.table, "folder": level.folder });
    let old = world.facts.clone();
    let in_other_targets = world.facts_of_other_targets();
    if !world.edit(edit, &expected, &is_free, &["two atlases", "has frames of both"]) {
        return false;
    }
    // Parting two atlases changes nothing of their sprites and animations.
    if let Some(host) =
        host.filter(|host| old.animations(host).iter().all(|name| !super::animations::has_fault(&old, host, name)))
    {
        let is_art = |fact: &Fact| matches!(fact.item, Item::Sprite(_) | Item::Animation(_));
        let rejoin = |fact: Fact| Some(if fact.owner == level { Fact { owner: host.clone(), ..fact } } else { fact });
        world.facts.mapped(rejoin).assert_are(&old, &|fact| !is_art(fact));
        world.assert_sprites_of_other_targets(&in_other_targets, rejoin);
    }
    true
}

pub fn target(world: &mut World) -> bool {
    let names = list(&world.state["targets"]).iter().map(|target| target["name"].clone());
    let some = world.dice.pick(names).unwrap();
    let mut expected = world.facts.clone();
    match world.dice.below(4) {
        0 if some.is_string() => {
            let expected = expected.mapped(|fact| (fact.item != Item::Layer(Some(text(&some)))).then_some(fact));
            let was_shown = world.state["target"] == some;
            let is_free = |fact: &Fact| was_shown && !matches!(fact.item, Item::Layer(_));
            world.edit(json!({ "kind": "removeTarget", "name": some }), &expected, &is_free, &["inherits from it"])
        }
        1 | 2 if some.is_string() => {
            world.diary.push(format!("show {some}"));
            world.show_target(&some);
            true
        }
        _ => {
            let name = world.new_name();
            let parent = Some(some).filter(|parent| parent.is_string() && world.dice.one_in(2));
            let fact = Owner::default().fact(Item::Layer(Some(name.clone())), "inherits");
            expected.0.extend(parent.clone().map(|parent| (fact, parent)));
            world.edit(json!({ "kind": "addTarget", "name": name, "inherits": parent }), &expected, &|_| false, &[])
        }
    }
}
