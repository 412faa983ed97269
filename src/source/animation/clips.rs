//! Finds the sprites that are the frames of clips, the animations that are written by hand.

use std::collections::HashMap;

use super::{Step, check_frame_count, steps_with_own_durations};
use crate::config::{Clip, ClipSet};
use crate::model::{Diagnostic, SpriteId, diagnostic};
use crate::source::Source;
use crate::support::sorting::Sorting;
use crate::support::wording::{counted, suggestion};

/// The sprites that each entry of the clips' `frames` stands for, clip after clip. That is the sprite of that very
/// name, or else all that match the entry as a glob.
pub(super) fn match_frames(clips: &ClipSet, sources: &[Source]) -> Result<Vec<Vec<SpriteId>>, Diagnostic> {
    let entries: Vec<&String> = clips.list.iter().flat_map(|clip| &clip.frames).collect();
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let mut matches = vec![Vec::new(); entries.len()];
    let mut match_count = 0;
    let mut sprites_by_name = HashMap::new();
    for (id, source) in SpriteId::of_each(sources) {
        for name in [source.path(), source.path_stem()] {
            sprites_by_name.entry(name).or_insert(id);
            sprites_by_name.entry(&name[source.file.prefix_length..]).or_insert(id);
        }
        let mut matching_entries = Vec::new();
        for alias in source.aliases() {
            clips.globs.find(alias, &mut matching_entries);
        }
        matching_entries.order();
        matching_entries.dedup();
        match_count += matching_entries.len();
        check_frame_count(match_count)?;
        for index in matching_entries {
            matches[index].push(id);
        }
    }
    for (entry, sprites) in entries.into_iter().zip(&mut matches) {
        if let Some(&id) = sprites_by_name.get(entry.as_str()) {
            *sprites = vec![id];
        }
    }
    Ok(matches)
}

/// The frames of one clip with their durations. `matches` are the sprites of each entry of its `frames`.
pub(super) fn steps_of(clip: &Clip, matches: &[Vec<SpriteId>], sources: &[Source]) -> Result<Vec<Step>, Diagnostic> {
    if let Some(index) = matches.iter().position(Vec::is_empty) {
        let entry = &clip.frames[index];
        let dead = clip.frames.iter().zip(matches).filter(|(_, sprites)| sprites.is_empty()).map(|(entry, _)| entry);
        let hint = suggestion(entry, sources.iter().map(Source::name));
        return Err(diagnostic!(InvalidAnimation, "no sprite matches the frame `{entry}`; check its name{hint}")
            .of_sprites(dead));
    }
    let frames = matches.concat();
    let duration_count = clip.durations.len();
    if duration_count == 0 {
        return Ok(steps_with_own_durations(&frames, sources));
    }
    if duration_count != 1 && duration_count != frames.len() {
        let frames = counted(frames.len(), "frame");
        return Err(diagnostic!(
            InvalidAnimation,
            "it has {frames} and {duration_count} durations; give one for each frame, or one for all"
        ));
    }
    let timed_frames = frames.into_iter().zip(clip.durations.iter().cycle());
    Ok(timed_frames.map(|(sprite, &duration)| Step { sprite, duration: Some(duration) }).collect())
}
