//! Edits of animations.
//!
//! One that comes from the art stays so for as long as a rule can say the change. Only then do its frames go into an
//! `[[animation]]`, which no longer follows the art.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::difference::{Timeline, What};
use super::draft::{Draft, overruled};
use super::sprites::{self, About, Statement};
use super::{names, restore};
use crate::config::{Clip, escape_glob};
use crate::editor::document::{Document, keys};
use crate::editor::project::id_of;
use crate::editor::protocol::{AnimationChange, AtlasId, Frame, Layer, Selection};
use crate::model::{Diagnostic, diagnostic, round_for_printing};
use crate::run::resolved::{ResolvedAnimation, ResolvedAtlas};
use crate::support::names::normalize;

/// Keys of an `[[animation]]` with their values. Null removes a key.
type Keys = Vec<(&'static str, Value)>;

/// A way to write a change into the config.
enum Way {
    /// A rule for the animation, with this key and value.
    Rule(&'static str, Value),
    /// Other values in the `[[animation]]` that it has.
    InPlace(Keys),
    /// A new `[[animation]]`, in the narrowest layer of the atlas.
    NewEntry(Keys),
}

pub(super) fn add(draft: &mut Draft, atlas: &AtlasId, name: &str, frames: &[String]) -> Result<(), Diagnostic> {
    let old = draft.old.atlas(atlas)?;
    let name = &*normalize(name);
    refuse_taken(old, name)?;
    refuse_unknown(old, frames)?;
    draft.change(|document, _| push(document, atlas, &[("name", json!(name)), ("frames", json!(frames))]))?;
    restore::frames(draft, atlas)?;
    if !Timeline::named(draft.now.atlas(atlas)?, name).is_some_and(|timeline| timeline.paths().eq(frames)) {
        return Err(overruled());
    }
    refuse_all_but(draft, atlas, &[name])
}

pub(super) fn remove(draft: &mut Draft, atlas: &AtlasId, name: &str) -> Result<(), Diagnostic> {
    let old = draft.old.atlas(atlas)?;
    let faulty = old.faulty_clips.iter().find(|clip| clip.name == name);
    let clip = match faulty {
        Some(clip) => Some(clip),
        None => find(old, name)?.clip.as_ref(),
    };
    if let Some(clip) = clip {
        remove_entry(draft, atlas, clip)?;
    }
    // The animation that a faulty entry was meant to replace is what the user sees, and so it stays.
    if faulty.is_none() {
        retire_name(draft, atlas, name)?;
    }
    restore::frames(draft, atlas)?;
    refuse_all_but(draft, atlas, &[name])
}

/// Removes the `[[animation]]` that a clip of an atlas was read from.
pub(super) fn remove_entry(draft: &mut Draft, atlas: &AtlasId, clip: &Clip) -> Result<(), Diagnostic> {
    draft.change(|document, project| {
        if let Some((layer, index)) = entry_of(document, clip, atlas, project.target.as_deref()) {
            document.entries(&layer, "animation").remove(index);
        }
    })
}

/// Moves the `[[animation]]` that a clip of one atlas was read from to the layer of another.
pub(super) fn move_entry(draft: &mut Draft, clip: &Clip, from: &AtlasId, to: &AtlasId) -> Result<(), Diagnostic> {
    draft.change(|document, project| {
        let Some((layer, index)) = entry_of(document, clip, from, project.target.as_deref()) else { return };
        let mut entries = document.entries(&layer, "animation");
        let moved = entries.keys_and_values(index);
        entries.remove(index);
        document.entries(&Layer::of(to).in_target(layer.target.as_deref()), "animation").push(&moved);
    })
}

/// Renames each `[[animation]]` that replaces one of the art, after `prefix-folder` has changed in a layer.
///
/// Otherwise the art's animation would come back under its new name, beside the edited one.
pub(super) fn follow_prefix(draft: &mut Draft, layer: &Layer) -> Result<(), Diagnostic> {
    let start = Arc::clone(&draft.now);
    for atlas in &start.atlases {
        let id = id_of(atlas);
        let Some(old) = draft.old.find(&id) else { continue };
        if old.options.prefix_folder == atlas.options.prefix_folder {
            continue;
        }
        let old_paths: HashMap<_, _> = old.sprites.iter().map(|one| (&one.disk_path, &one.file_path)).collect();
        for from_art in atlas.animations.iter().filter(|one| one.clip.is_none()) {
            let name = &from_art.animation.name;
            let frame = &atlas.sprites[from_art.frames[0]];
            let old_path = old_paths.get(&frame.disk_path);
            let old_name = old_path.and_then(|old_path| with_prefix_of(old_path, name, &frame.file_path));
            let Some(clip) = atlas.clips().find(|clip| Some(&clip.name) == old_name.as_ref()) else { continue };
            if layer.target.is_some() {
                let cause = format!("the edited animation `{}` would need the name `{name}` in this target", clip.name);
                return Err(diagnostic!(ChangeRefused, "{cause}; set `prefix-folder` for all targets"));
            }
            change_entry(draft, &id, clip, &[("name", json!(name))])?;
        }
    }
    Ok(())
}

/// The `name` of an animation whose file has this `path`, if that file had the `other_path`, with or without a prefix.
fn with_prefix_of(other_path: &str, name: &str, path: &str) -> Option<String> {
    match other_path.strip_suffix(path) {
        Some(prefix) => Some(format!("{prefix}{name}")),
        None => name.strip_prefix(path.strip_suffix(other_path)?).map(str::to_owned),
    }
}

/// Changes one animation. Returns a notice if it no longer follows the art.
pub(super) fn change(
    draft: &mut Draft,
    atlas: &AtlasId,
    name: &str,
    change: &AnimationChange,
) -> Result<Option<String>, Diagnostic> {
    let old = draft.old.atlas(atlas)?;
    let animation = find(old, name)?;
    let wanted = changed_timeline(old, animation, change)?;
    let mut new_name = name.to_owned();
    if let AnimationChange::Rename { to } = change
        && to != name
    {
        new_name = normalize(to).into_owned();
        refuse_taken(old, &new_name)?;
    }

    let mut refusal = overruled();
    for way in ways(animation, change, &new_name, &wanted) {
        let attempt = |draft: &mut Draft| {
            write(draft, atlas, animation, &way)?;
            if new_name != name {
                retire_name(draft, atlas, name)?;
                refuse_other_timing_in_targets(draft, atlas, name, &new_name)?;
            }
            restore::frames(draft, atlas)?;
            let now = Timeline::named(draft.now.atlas(atlas)?, &new_name).ok_or_else(overruled)?;
            // A ping-pong that stops ends with one more frame than one that loops.
            let holds =
                if let AnimationChange::SetLoop { loops } = change { now.loops == *loops } else { now == wanted };
            if holds { refuse_all_but(draft, atlas, &[name, &new_name]) } else { Err(overruled()) }
        };
        match draft.attempt(attempt) {
            Ok(()) => {
                let lists_frames = |keys: &Keys| keys.iter().any(|(key, value)| *key == "frames" && value.is_array());
                let leaves_art = animation.clip.is_none() && matches!(&way, Way::NewEntry(keys) if lists_frames(keys));
                return Ok(leaves_art
                    .then(|| format!("The config now lists the frames of {new_name}, so new art will not join it.")));
            }
            Err(cause) => refusal = cause,
        }
    }
    Err(refusal)
}

/// Fails if a renamed animation plays otherwise in some target, whose rules have set its speed by its old name.
fn refuse_other_timing_in_targets(
    draft: &mut Draft,
    atlas: &AtlasId,
    name: &str,
    new_name: &str,
) -> Result<(), Diagnostic> {
    if !draft.old.has_rules_for_targets() {
        return Ok(());
    }
    draft.in_every_target(|view| {
        let (Some(_), Some(old), Some(now)) = (&view.old.target, view.old.find(atlas), view.now.find(atlas)) else {
            return Ok(());
        };
        if Timeline::named(old, name) == Timeline::named(now, new_name) { Ok(()) } else { Err(overruled()) }
    })
}

/// What an animation is to show after a change.
fn changed_timeline(
    atlas: &ResolvedAtlas,
    animation: &ResolvedAnimation,
    change: &AnimationChange,
) -> Result<Timeline, Diagnostic> {
    let mut timeline = Timeline::of(atlas, animation);
    let frames = &mut timeline.frames;
    let index_of = |frames: &[(String, f64)], Frame { index, path }: &Frame| match frames.get(*index) {
        Some((found, _)) if found == path => Ok(*index),
        _ => Err(diagnostic!(ChangeRefused, "the animation has changed meanwhile; try again")),
    };
    match change {
        AnimationChange::Rename { .. } => {}
        AnimationChange::SetLoop { loops } => timeline.loops = *loops,
        AnimationChange::SetSpeed { fps } => {
            let mean = frames.iter().map(|(_, duration)| duration).sum::<f64>() / frames.len() as f64;
            for (_, duration) in frames {
                *duration = round_for_printing(*duration * 1000.0 / fps / mean);
            }
        }
        AnimationChange::SetDuration { frame, milliseconds } => {
            let index = index_of(frames, frame)?;
            frames[index].1 = *milliseconds;
        }
        AnimationChange::MoveFrame { frame, to } => {
            let moved = frames.remove(index_of(frames, frame)?);
            frames.insert(frames.len().min(*to), moved);
        }
        AnimationChange::RemoveFrame { .. } if frames.len() == 1 => {
            return Err(diagnostic!(ChangeRefused, "that is its only frame; delete the animation instead"));
        }
        AnimationChange::RemoveFrame { frame } => drop(frames.remove(index_of(frames, frame)?)),
        AnimationChange::InsertFrames { after, paths } => {
            refuse_unknown(atlas, paths)?;
            let index = index_of(frames, after)?;
            let duration = frames[index].1;
            frames.splice(index + 1..index + 1, paths.iter().map(|path| (path.clone(), duration)));
        }
    }
    Ok(timeline)
}

/// The ways to write a change, starting with the one that leaves the most as it is.
fn ways(animation: &ResolvedAnimation, change: &AnimationChange, name: &str, wanted: &Timeline) -> Vec<Way> {
    let durations: Vec<f64> = wanted.frames.iter().map(|&(_, duration)| duration).collect();
    let is_even = durations.iter().all(|&duration| duration == durations[0]);
    let fps = match change {
        AnimationChange::SetSpeed { fps } => Some(*fps),
        AnimationChange::SetDuration { .. } => None,
        _ => animation.animation.durations.is_empty().then(|| animation.animation.fps_or_default()),
    };
    let fps = fps.filter(|_| is_even);
    let durations = if is_even { &durations[..1] } else { &durations };
    let timing = [("fps", number(fps)), ("durations", if fps.is_some() { Value::Null } else { numbers(durations) })];
    let is_loop_stated = animation.animation.looping.is_some() || matches!(change, AnimationChange::SetLoop { .. });
    let entry_with = |frames: Value| -> Keys {
        let rest = [("loop", json!(is_loop_stated.then_some(wanted.loops))), ("direction", Value::Null)];
        [("name", json!(name)), ("frames", frames)].into_iter().chain(timing.clone()).chain(rest).collect()
    };
    let whole = entry_with(wanted.paths().collect());

    let mut ways = Vec::new();
    match (change, &animation.clip) {
        (AnimationChange::SetLoop { loops }, None) => ways.push(Way::Rule("loop", json!(loops))),
        (AnimationChange::SetLoop { loops }, Some(_)) => ways.push(Way::InPlace(vec![("loop", json!(loops))])),
        (AnimationChange::SetSpeed { .. }, None) if is_even => ways.push(Way::Rule("fps", number(fps))),
        (AnimationChange::SetSpeed { .. }, Some(_)) if is_even => ways.push(Way::InPlace(timing.to_vec())),
        (AnimationChange::Rename { .. }, Some(_)) => ways.push(Way::InPlace(vec![("name", json!(name))])),
        (AnimationChange::Rename { .. }, None) if animation.animation.is_numbered => {
            ways.push(Way::NewEntry(entry_with(json!(escape_glob(&animation.animation.name)))));
        }
        _ => {}
    }
    // An entry without `loop` takes it from the rules of its first frame, which may be another one now.
    let mut with_loop = whole.clone();
    with_loop.push(("loop", json!(wanted.loops)));
    if animation.clip.is_some() {
        ways.extend([whole.clone(), with_loop.clone()].map(Way::InPlace));
    }
    ways.extend([whole, with_loop].map(Way::NewEntry));
    ways
}

/// A number as JSON, without `.0` if it is whole.
fn number(value: Option<f64>) -> Value {
    match value {
        Some(value) if value.fract() == 0.0 => json!(value as i64),
        other => json!(other),
    }
}

fn numbers(values: &[f64]) -> Value {
    values.iter().map(|&value| number(Some(value))).collect()
}

fn write(draft: &mut Draft, atlas: &AtlasId, animation: &ResolvedAnimation, way: &Way) -> Result<(), Diagnostic> {
    match way {
        Way::Rule(key, value) => {
            let selection = Selection::Animation { name: animation.animation.name.clone() };
            let statement = Statement { atlas, about: About::Sprites(&selection), key, value };
            let holds = |now: &ResolvedAtlas| {
                find(now, &animation.animation.name).is_ok_and(|now| match *key {
                    "fps" => now.animation.fps == value.as_f64(),
                    _ => now.animation.looping == value.as_bool(),
                })
            };
            sprites::state(draft, &statement, false, holds)
        }
        Way::InPlace(changed) => {
            change_entry(draft, atlas, animation.clip.as_ref().expect("only an entry is changed in place"), changed)
        }
        Way::NewEntry(keys) => draft.change(|document, _| push(document, atlas, keys)),
    }
}

/// Sets keys of the `[[animation]]` that a clip of an atlas was read from.
fn change_entry(draft: &mut Draft, atlas: &AtlasId, clip: &Clip, changed: &[(&str, Value)]) -> Result<(), Diagnostic> {
    draft.change(|document, project| {
        if let Some((layer, index)) = entry_of(document, clip, atlas, project.target.as_deref()) {
            let mut entries = document.entries(&layer, "animation");
            changed.iter().for_each(|(key, value)| keys::set(entries.table(index), key, value));
        }
    })
}

fn push(document: &mut Document, atlas: &AtlasId, keys: &[(&'static str, Value)]) {
    document.entries(&Layer::of(atlas), "animation").push(keys);
}

/// Sees to it that the atlas has no animation of this name any more, and that no rule is left for nothing.
///
/// The art gives one of that name if the removed animation came from the art, or has replaced one that does.
fn retire_name(draft: &mut Draft, atlas: &AtlasId, name: &str) -> Result<(), Diagnostic> {
    let is_gone = |now: &ResolvedAtlas| now.animations.iter().all(|one| one.animation.name != name);
    if is_gone(draft.now.atlas(atlas)?) {
        restore::frames(draft, atlas)?;
        return names::remove_from_rules(draft, atlas, &escape_glob(name));
    }
    let selection = Selection::Animation { name: name.to_owned() };
    let statement = Statement { atlas, about: About::Sprites(&selection), key: "animation", value: &json!(false) };
    sprites::state(draft, &statement, false, is_gone)
}

/// The layer and the index of the `[[animation]]` that a clip was read from.
///
/// Atlases of one table may each have an animation of the same name, so the frames must be the same too.
fn entry_of(document: &mut Document, clip: &Clip, atlas: &AtlasId, target: Option<&str>) -> Option<(Layer, usize)> {
    for layer in document.layers_of(atlas, target).into_iter().rev() {
        if !document.has_key(&layer, "animation") {
            continue;
        }
        let texts =
            |item| -> Vec<String> { keys::texts(item).iter().map(|text| normalize(text).into_owned()).collect() };
        let mut entries = document.entries(&layer, "animation");
        let tables = entries.tables();
        let index = tables.iter().position(|table| {
            texts(table.get("name")) == [clip.name.as_str()] && texts(table.get("frames")) == clip.frames
        });
        if let Some(index) = index {
            return Some((layer, index));
        }
    }
    None
}

fn find<'p>(atlas: &'p ResolvedAtlas, name: &str) -> Result<&'p ResolvedAnimation, Diagnostic> {
    if atlas.faulty_clips.iter().any(|clip| clip.name == name) {
        return Err(diagnostic!(ChangeRefused, "the config's animation `{name}` has a fault; mend or delete it first"));
    }
    let found = atlas.animations.iter().find(|one| one.animation.name == name);
    found.ok_or_else(|| diagnostic!(ChangeRefused, "there is no animation `{name}` any more"))
}

fn refuse_taken(atlas: &ResolvedAtlas, name: &str) -> Result<(), Diagnostic> {
    let whole = atlas.animations.iter().map(|one| &one.animation.name);
    if whole.chain(atlas.faulty_clips.iter().map(|clip| &clip.name)).any(|taken| taken == name) {
        return Err(diagnostic!(ChangeRefused, "there is an animation `{name}` already; choose another name"));
    }
    Ok(())
}

fn refuse_unknown(atlas: &ResolvedAtlas, paths: &[String]) -> Result<(), Diagnostic> {
    super::matching::selected(atlas, &Selection::Sprites { paths: paths.to_vec() }).map(drop)
}

/// Fails if anything but the animations of these names has changed. Their frames may gain the data of their rules.
fn refuse_all_but(draft: &Draft, atlas: &AtlasId, names: &[&str]) -> Result<(), Diagnostic> {
    let now = draft.now.atlas(atlas)?;
    let timelines: Vec<Timeline> = names.iter().filter_map(|name| Timeline::named(now, name)).collect();
    let frames: HashSet<&str> = timelines.iter().flat_map(Timeline::paths).collect();
    draft.refuse_other_differences(|difference| {
        difference.atlas == *atlas
            && match difference.what {
                What::Animation(name) => names.contains(&name),
                What::Setting(sprite, "data") => frames.contains(sprite.path()),
                _ => false,
            }
    })
}
