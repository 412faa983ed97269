//! Builds the animations whose frames are listed: by the tags of an image file, by a data file, or by hand.

use std::collections::HashSet;

use super::nested::InnerTags;
use super::playback::Playback;
use super::stated::{self, ResolvedAnimation};
use super::{Origin, Sequence, Step, check_frame_count, clips, steps_with_own_durations};
use crate::config::{Clip, ClipSet, RuleSet, SpriteSettings};
use crate::decode::Tag;
use crate::model::{Diagnostic, SpriteId, diagnostic, round_for_printing};
use crate::source::pass::FileTag;
use crate::source::{OpenFiles, ProbeSettings, Source};
use crate::support::names;
use crate::support::sorting::{Sorting, grouped};

/// Builds the animations of the files' tags, of data files and of clips. A rule that matches the name of one of them is
/// then applied to its frames too.
///
/// A faulty clip is left out, and adds to `faults`. It fails as a whole only for a fault that ends the search.
pub(in crate::source) fn find_listed(
    sources: &mut [Source],
    files: &OpenFiles,
    mut tags: Vec<FileTag>,
    probe_settings: ProbeSettings,
    faults: &mut Vec<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Sequence>, Diagnostic> {
    let mut builder = SequenceBuilder { sources, rules: probe_settings.rules, sequences: Vec::new(), frame_count: 0 };
    // The order of the sprites decides, and not that of the files.
    tags.order_by_key(|tag| files.sources_of(tag.file_index).first().copied());
    // The frames of the whole file, or else those of each layer or slice.
    let frame_lists = |&FileTag { file_index, part_count, .. }: &FileTag| -> Vec<&[SpriteId]> {
        if part_count == 0 {
            return vec![files.sources_of(file_index)];
        }
        (0..part_count).map(|part| files.sources_of_part(file_index, part, sources)).collect()
    };
    for tags_of_file in tags.chunk_by_mut(|a, b| a.file_index == b.file_index) {
        let lists = frame_lists(&tags_of_file[0]);
        check_frame_count(lists.len().saturating_mul(tags_of_file.len()))?;
        let frame_count = lists.iter().map(|frames| frames.len()).min().unwrap_or(0);
        for FileTag { tag, .. } in tags_of_file.iter_mut() {
            // A tag can outlast frames that were deleted.
            tag.frames.end = tag.frames.end.min(frame_count);
        }
        let inner_tags = InnerTags::new(tags_of_file.iter().map(|file_tag| &file_tag.tag));
        for FileTag { tag, .. } in tags_of_file.iter() {
            lists.iter().try_for_each(|frames| builder.add_tag(frames, tag, &inner_tags))?;
        }
    }
    for animation in stated::resolve(builder.sources, warnings) {
        builder.add_stated(animation)?;
    }
    faults.extend(builder.add_clips(probe_settings.clips)?);
    let sequences = builder.sequences;
    if !probe_settings.rules.is_empty() {
        apply_animation_rules_to_frames(sources, &sequences, probe_settings.rules);
    }
    Ok(sequences)
}

/// Collects the listed animations of an atlas, and holds their frames to the limit.
struct SequenceBuilder<'b> {
    sources: &'b [Source<'b>],
    rules: &'b RuleSet,
    sequences: Vec<Sequence>,
    /// How many frames all of `sequences` have together.
    frame_count: usize,
}

impl SequenceBuilder<'_> {
    /// Adds the animation that a tag makes of the frames of its file, or of a part of that, unless a rule turns it off.
    fn add_tag(&mut self, frames_of_file: &[SpriteId], tag: &Tag, inner_tags: &InnerTags) -> Result<(), Diagnostic> {
        if tag.frames.is_empty() {
            return Ok(());
        }
        let first_frame = frames_of_file[tag.frames.start];
        let file = self.sources[first_frame].file;
        let stem = match self.sources[first_frame].path_in_file() {
            Some(path) => format!("{}/{path}", file.stem()),
            None => file.stem().to_owned(),
        };
        let tag_name = names::normalize(tag.name.as_deref().unwrap_or_default().trim_matches('/'));
        let name = if tag_name.is_empty() { stem } else { format!("{stem}/{tag_name}") };

        let settings = self.settings_of(&name, first_frame);
        if settings.animation == Some(false) {
            return Ok(());
        }
        let playback = Playback::new(tag.direction, tag.plays, settings.looping);
        let indexes = inner_tags.play(tag.frames.clone(), playback).map_err(|fault| file.locate(fault))?;
        let frames: Vec<SpriteId> = indexes.into_iter().map(|index| frames_of_file[index]).collect();
        let steps = steps_with_own_durations(&frames, self.sources);
        let sequence = self.add(&name, &steps, settings.fps)?;
        sequence.animation.looping = Some(playback.loops());
        if !tag_name.is_empty() {
            sequence.animation.tag_start = Some(name.len() - tag_name.len());
        }
        Ok(())
    }

    /// Adds an animation of a data file, unless a rule turns it off.
    fn add_stated(&mut self, animation: ResolvedAnimation) -> Result<(), Diagnostic> {
        let ResolvedAnimation { name, stated, steps } = animation;
        let settings = self.settings_of(&name, steps[0].sprite);
        if settings.animation == Some(false) {
            return Ok(());
        }
        let playback = Playback::new(stated.direction, stated.plays, settings.looping);
        let sequence = self.add(&name, &playback.expand(&steps), settings.fps.or(stated.fps))?;
        sequence.animation.looping = settings.looping.or(stated.looping);
        if stated.is_tag {
            sequence.animation.tag_start = Some(name.len() - stated.name.len());
        }
        sequence.origin = Origin::DataFile;
        Ok(())
    }

    /// Adds the animations that are written by hand. Returns an error for each faulty clip, and fails as a whole only
    /// at the limit on frames.
    fn add_clips(&mut self, clip_set: &ClipSet) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut all_matches = clips::match_frames(clip_set, self.sources)?.into_iter();
        let mut faults = Vec::new();
        let mut taken_names = HashSet::new();
        for (index, clip) in clip_set.list.iter().enumerate() {
            let matches: Vec<Vec<SpriteId>> = all_matches.by_ref().take(clip.frames.len()).collect();
            let is_for_another_atlas = clip.is_shared && matches.iter().all(Vec::is_empty);
            if is_for_another_atlas {
                continue;
            }
            clip_set.note_use(index);
            match clips::steps_of(clip, &matches, self.sources) {
                Ok(steps) if taken_names.insert(&clip.name) => self.add_clip(clip, &steps)?,
                Ok(_) => faults.push(clip.locate(diagnostic!(InvalidAnimation, "another has this name; rename one"))),
                Err(fault) => faults.push(clip.locate(fault)),
            }
        }
        Ok(faults)
    }

    /// Adds one clip. What the clip says about speed and looping wins over the rules.
    fn add_clip(&mut self, clip: &Clip, steps: &[Step]) -> Result<(), Diagnostic> {
        let settings = self.settings_of(&clip.name, steps[0].sprite);
        let looping = clip.looping.or(settings.looping);
        let fps = if clip.durations.is_empty() { clip.fps.or(settings.fps) } else { None };
        let sequence = self.add(&clip.name, &Playback::new(clip.direction, 0, looping).expand(steps), fps)?;
        sequence.animation.looping = looping;
        sequence.origin = Origin::ByHand;
        Ok(())
    }

    /// The settings of an animation, from the rules that match its name or its first frame.
    fn settings_of(&self, name: &str, first_frame: SpriteId) -> SpriteSettings {
        let source = &self.sources[first_frame];
        let mut aliases = source.aliases();
        add_animation_aliases(name, source, &mut aliases);
        let mut settings = SpriteSettings::default();
        self.rules.apply(&aliases, &mut settings);
        settings
    }

    /// Adds an animation that plays the steps in order, and returns it for the caller to complete.
    /// If `fps` is given, it replaces the steps' durations.
    fn add(&mut self, name: &str, steps: &[Step], fps: Option<f64>) -> Result<&mut Sequence, Diagnostic> {
        self.frame_count += steps.len();
        check_frame_count(self.frame_count)?;
        let mut sequence = Sequence::new(name, steps.iter().map(|step| step.sprite).collect(), self.sources);
        if fps.is_none() && steps.iter().any(|step| step.duration.is_some()) {
            let default_duration = round_for_printing(1000.0 / sequence.animation.fps_or_default());
            sequence.animation.durations = steps.iter().map(|step| step.duration.unwrap_or(default_duration)).collect();
        }
        sequence.animation.fps = fps;
        Ok(self.sequences.push_mut(sequence))
    }
}

/// Adds the names by which a glob can match an animation. The name of a tag's animation starts with its file's path,
/// so it is added once more without what `prefix-folder` has put before the path of `frame`.
fn add_animation_aliases<'n>(name: &'n str, frame: &Source, aliases: &mut Vec<&'n str>) {
    aliases.push(name);
    let prefix = &frame.file.path[..frame.file.prefix_length];
    if let Some(without_prefix) = name.strip_prefix(prefix) {
        aliases.push(without_prefix);
    }
}

/// Applies the rules once more to each frame, now also matching the names of the animations that it is in.
fn apply_animation_rules_to_frames(sources: &mut [Source], sequences: &[Sequence], rules: &RuleSet) {
    let mut uses: Vec<(SpriteId, &str)> = Vec::new();
    for sequence in sequences {
        for &frame in &sequence.frames {
            uses.push((frame, &sequence.animation.name));
        }
    }
    for (frame, mut animation_names) in grouped(uses) {
        animation_names.dedup();
        let source = &mut sources[frame];
        let mut settings = source.settings.take().unwrap_or_default();
        let mut aliases = source.aliases();
        for name in animation_names {
            add_animation_aliases(name, source, &mut aliases);
        }
        // A rule's keys for playback concern the named animation alone, and not others with the same frames.
        let SpriteSettings { fps, looping, animation, .. } = *settings;
        rules.apply(&aliases, &mut settings);
        settings.fps = fps;
        settings.looping = looping;
        settings.animation = animation;
        source.settings = Some(settings);
    }
}
