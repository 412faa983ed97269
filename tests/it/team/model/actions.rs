//! What users, their editors and git do to a project.

use super::world::{Tree, World};
use crate::support::png_bytes;

const FOLDERS: [&str; 7] = ["art", "art/hero", "art/ui", "art/cave", "dlc/art/boss", "dlc/art/pets", "dlc/art/boss/x"];
const SPRITES: [&str; 6] = ["a.png", "b.png", "c.png", "run_1.png", "run_2.png", "run_3.png"];
const TABLES: [&str; 5] = ["all", "ui", "hud", "hud-2", "world"];

/// A key with the values that it may get.
const KEYS: [(&str, &[&str]); 9] = [
    ("input", &["'art'", "'art'", "'art/hero'", "'art/ui'", "'art/cave'", "'atr'"]),
    ("output", &["'out'", "'data/deep'", "'art'", "'art/ui'"]),
    ("per-folder", &["true", "false"]),
    ("format", &["'json'", "'mlem,json'", "'pixi,libgdx'", "'godot,css'", "'sparrow,rust,love'"]),
    ("max-size", &["12", "26", "64"]),
    ("scale", &["1", "[1, 0.5]", "0.5"]),
    ("keep-layout", &["true", "false"]),
    ("pivot", &["'center'", "'top-left'"]),
    ("pixel-format", &["'RGBA8888'", "'INDEXED8'"]),
];

/// Returns what it did, if it could do it.
type Action = fn(&mut World) -> Option<String>;

/// Each with its weight.
const ACTIONS: [(usize, Action); 22] = [
    (12, save_sprite),
    (6, delete_sprite),
    (3, rename_sprite),
    (2, delete_folder),
    (1, damage_sprite),
    (12, set_key),
    (3, add_table),
    (3, rename_table),
    (3, delete_table),
    (3, delete_output),
    (1, rename_output),
    (2, copy_output),
    (1, copy_atlas),
    (3, edit_output),
    (1, empty_output),
    (2, write_by_hand),
    (2, lose_manifest),
    (2, mangle_manifest),
    (3, change_line_ends),
    (5, merge),
    (2, move_project),
    (4, force),
];

/// One to three actions between two builds.
pub fn take_step(world: &mut World) {
    for _ in 0..[1, 1, 2, 3][world.dice.below(4)] {
        let weighted = ACTIONS.iter().flat_map(|&(weight, action)| vec![action; weight]);
        let action = world.dice.pick(weighted).unwrap();
        let entry = action(world);
        world.diary.extend(entry);
    }
}

/// Goes back to what worked.
pub fn mend(world: &mut World) {
    for path in std::mem::take(&mut world.obstacles) {
        if world.own.contains_key(&path) {
            world.delete(&path);
        }
    }
    for folder in &FOLDERS[1..5] {
        let picture = world.picture(12);
        world.save(&format!("{folder}/first.png"), picture);
    }
    world.tables.clone_from(&world.good_tables);
    world.save_config();
    world.diary.push("mend".into());
}

fn some_sprite(world: &mut World) -> Option<String> {
    world.dice.pick(world.own.keys().filter(|path| path.contains("art/") && path.ends_with(".png")).cloned())
}

fn some_place_for_art(world: &mut World) -> Option<String> {
    Some(format!("{}/{}", world.dice.pick(FOLDERS)?, world.dice.pick(SPRITES)?))
}

fn some_output(world: &mut World, is_wanted: fn(&str) -> bool) -> Option<String> {
    let outputs = world.outputs().into_keys().filter(|path| is_wanted(path));
    world.dice.pick(outputs)
}

fn is_visible(path: &str) -> bool {
    !is_manifest(path) && !path.starts_with('.')
}

fn is_page_or_data(path: &str) -> bool {
    is_visible(path) && !path.ends_with(".layout") && !path.ends_with(".import")
}

pub fn is_manifest(path: &str) -> bool {
    path.ends_with(".atlasmith")
}

fn save_sprite(world: &mut World) -> Option<String> {
    let (path, picture) = (some_place_for_art(world)?, world.picture(12));
    world.save(&path, picture);
    Some(format!("save {path}"))
}

fn delete_sprite(world: &mut World) -> Option<String> {
    let path = some_sprite(world)?;
    world.delete(&path);
    Some(format!("delete {path}"))
}

fn rename_sprite(world: &mut World) -> Option<String> {
    let (old, new) = (some_sprite(world)?, some_place_for_art(world)?);
    let bytes = world.own[&old].clone();
    if world.obstacles.contains(&old) {
        world.obstacles.push(new.clone());
    }
    world.delete(&old);
    world.save(&new, bytes);
    Some(format!("rename {old} to {new}"))
}

fn delete_folder(world: &mut World) -> Option<String> {
    let folder = world.dice.pick(["art/hero/", "art/cave/", "dlc/art/pets/", "out/", "data/"])?;
    for path in world.tree().into_keys().filter(|path| path.starts_with(folder)) {
        world.delete(&path);
    }
    Some(format!("delete {folder}"))
}

/// The run then fails after other atlases have been written.
fn damage_sprite(world: &mut World) -> Option<String> {
    let path = some_sprite(world)?;
    let half = world.own[&path][..world.own[&path].len() / 2].to_vec();
    world.save(&path, half);
    world.obstacles.push(path.clone());
    Some(format!("damage {path}"))
}

fn some_table(world: &mut World) -> Option<&'static str> {
    world.dice.pick(world.tables.keys().copied())
}

fn unused_name(world: &mut World) -> Option<&'static str> {
    world.dice.pick(TABLES.into_iter().filter(|name| !world.tables.contains_key(name)))
}

fn set_key(world: &mut World) -> Option<String> {
    let (table, (key, values)) = (some_table(world)?, world.dice.pick(KEYS)?);
    let value = world.dice.pick(values)?;
    world.tables.get_mut(table)?.insert(key, value);
    world.save_config();
    Some(format!("set {table}.{key} = {value}"))
}

fn add_table(world: &mut World) -> Option<String> {
    let (name, input) = (unused_name(world)?, world.dice.pick(KEYS[0].1)?);
    world.tables.insert(name, [("input", *input)].into());
    world.save_config();
    Some(format!("add the table {name} of {input}"))
}

fn rename_table(world: &mut World) -> Option<String> {
    let (old, new) = (some_table(world)?, unused_name(world)?);
    let table = world.tables.remove(old)?;
    world.tables.insert(new, table);
    world.save_config();
    Some(format!("rename the table {old} to {new}"))
}

fn delete_table(world: &mut World) -> Option<String> {
    let name = some_table(world).filter(|_| world.tables.len() > 1)?;
    world.tables.remove(name);
    world.save_config();
    Some(format!("delete the table {name}"))
}

fn delete_output(world: &mut World) -> Option<String> {
    let path = some_output(world, is_visible)?;
    world.delete(&path);
    Some(format!("delete {path}"))
}

/// To keep a copy of it, which is then the user's.
fn rename_output(world: &mut World) -> Option<String> {
    let path = some_output(world, |path| is_visible(path) && path.starts_with("out/"))?;
    let bytes = world.tree().remove(&path)?;
    world.delete(&path);
    world.save(&format!("out/copy of {}", path.rsplit('/').next()?), bytes);
    Some(format!("rename {path}"))
}

/// A free name that an output may want, now or later. A file where Godot's folder goes stops a run half way.
fn some_name_of_an_output(world: &mut World, extension: &str) -> Option<String> {
    let folder = world.dice.pick(["out", "out", "art"])?;
    let atlas = world.dice.pick(TABLES.into_iter().chain(["hero", "boss"]))?;
    let mark = world.dice.pick(["", "", "-2", "-3", "@0.5x"])?;
    let path = format!("{folder}/{atlas}{mark}.{extension}");
    (!world.root().join(&path).exists()).then_some(path)
}

/// Saves a file of the user's that may be in a run's way.
fn save_obstacle(world: &mut World, path: &str, bytes: Vec<u8>) {
    world.save(path, bytes);
    world.obstacles.push(path.to_owned());
}

fn copy_output(world: &mut World) -> Option<String> {
    let original = some_output(world, is_page_or_data)?;
    let copy = some_name_of_an_output(world, original.rsplit('.').next()?)?;
    let bytes = world.tree().remove(&original)?;
    save_obstacle(world, &copy, bytes);
    Some(format!("copy {original} to {copy}"))
}

/// The files of `out/ui` become those of `out/ui-2`, without the hidden manifest.
fn copy_atlas(world: &mut World) -> Option<String> {
    let page = some_output(world, |path| path.starts_with("out/") && path.ends_with(".png"))?;
    let stem = page.strip_suffix("png")?;
    for (path, bytes) in world.outputs().into_iter().filter(|(path, _)| is_page_or_data(path)) {
        let Some(ending) = path.strip_prefix(stem) else { continue };
        let copy = format!("{}-2.{ending}", stem.trim_end_matches('.'));
        if !world.root().join(&copy).exists() && world.has_room_for(&copy) {
            save_obstacle(world, &copy, bytes);
        }
    }
    Some(format!("copy the atlas of {page}"))
}

/// Retouches one pixel of a page, or adds a line to a data file.
fn edit_output(world: &mut World) -> Option<String> {
    let path = some_output(world, is_page_or_data)?;
    let mut bytes = world.tree().remove(&path)?;
    if path.ends_with(".png") {
        let mut page = image::load_from_memory(&bytes).ok()?.into_rgba8();
        page.get_pixel_mut(0, 0)[0] ^= 1;
        bytes = png_bytes(&page);
    } else {
        bytes.extend(b"\n");
    }
    save_obstacle(world, &path, bytes);
    Some(format!("edit {path}"))
}

/// As a power cut leaves a file.
fn empty_output(world: &mut World) -> Option<String> {
    let path = some_output(world, is_page_or_data)?;
    world.write(&path, b"");
    Some(format!("empty {path}"))
}

fn write_by_hand(world: &mut World) -> Option<String> {
    let extension = world.dice.pick(["png", "json", "atlas", "css", "godot"])?;
    let path = some_name_of_an_output(world, extension)?;
    let bytes = if extension == "png" { world.picture(12) } else { b"mine\nloc 1 1 2 2\n".to_vec() };
    save_obstacle(world, &path, bytes);
    Some(format!("write {path}"))
}

fn lose_manifest(world: &mut World) -> Option<String> {
    let path = some_output(world, is_manifest)?;
    world.delete(&path);
    Some(format!("lose {path}"))
}

fn mangle_manifest(world: &mut World) -> Option<String> {
    let path = some_output(world, is_manifest)?;
    let text = String::from_utf8(world.tree().remove(&path)?).unwrap();
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let at = world.dice.pick(0..lines.len())?;
    let how = world.dice.pick(["cut short", "drop a line", "drop a file"])?;
    match how {
        "cut short" => lines.truncate(at),
        "drop a line" => _ = lines.remove(at),
        _ => {
            let entry = lines.iter().position(|line| line.contains("\"path\""))?;
            lines.drain(entry - 1..lines.len().min(entry + 4));
        }
    }
    world.write(&path, lines.concat().as_bytes());
    Some(format!("mangle {path}: {how} at {at}"))
}

fn change_line_ends(world: &mut World) -> Option<String> {
    let end = world.dice.pick(["\r\n", "\r\n", "\n"])?;
    for (path, bytes) in world.outputs() {
        if let Ok(text) = String::from_utf8(bytes) {
            world.write(&path, text.replace("\r\n", "\n").replace('\n', end).as_bytes());
        }
    }
    Some(format!("change line ends to {end:?}"))
}

/// The other branch's files come in. Where both have one, either side wins or the conflict stays in it.
fn merge(world: &mut World) -> Option<String> {
    let branch = world.dice.pick(0..world.branches.len())?;
    let (ours, theirs): (Tree, Tree) = (world.outputs(), world.branches[branch].clone());
    let mut diary = format!("merge branch {branch}:");
    for (path, bytes) in theirs {
        if world.own.contains_key(&path) || !world.has_room_for(&path) {
            continue;
        }
        // Choosing a side in the list of output folders would be to forget a folder.
        let choice = if path.ends_with(".outputs") { 2 } else { world.dice.below(4) };
        let (how, merged) = match ours.get(&path).map(|ours| (str::from_utf8(ours), str::from_utf8(&bytes))) {
            None => ("added", bytes),
            Some(_) if choice == 0 || ours[&path] == bytes => continue,
            Some((Ok(ours), Ok(theirs))) if choice > 1 && !ours.contains("<<<<<<<") => {
                ("conflict", conflict(ours, theirs).into())
            }
            Some(_) if path.ends_with(".outputs") => ("both", [&ours[&path][..], &bytes].concat()),
            Some(_) => ("theirs", bytes),
        };
        world.write(&path, &merged);
        diary += &format!(" {path} ({how})");
    }
    Some(diary)
}

fn conflict(ours: &str, theirs: &str) -> String {
    let [ours, theirs] = [ours, theirs].map(|text| Vec::from_iter(text.lines().map(|line| format!("{line}\n"))));
    let start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let end = ours[start..].iter().rev().zip(theirs[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [our_part, their_part] = [&ours, &theirs].map(|lines| lines[start..lines.len() - end].concat());
    let (before, after) = (ours[..start].concat(), ours[ours.len() - end..].concat());
    format!("{before}<<<<<<< HEAD\n{our_part}=======\n{their_part}>>>>>>> theirs\n{after}")
}

fn move_project(world: &mut World) -> Option<String> {
    world.move_project();
    Some("move the project".into())
}

fn force(world: &mut World) -> Option<String> {
    world.force = true;
    Some("force".into())
}
