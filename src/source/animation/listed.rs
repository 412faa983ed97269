//! The animations whose frames are listed: by a file, or by hand.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::playback::Playback;
use super::stated::{self, Found};
use super::{Origin, Sequence};
use crate::config::{Clip, ClipSet, RuleSet, SpriteSettings};
use crate::decode::Tag;
use crate::model::{Diagnostic, SpriteId, fault, tidy};
use crate::source::{OpenFiles, Source, Wanted};
use crate::support::wording::{counted, suggestion};
use crate::support::{limits, names};

/// A rule that names one of them applies to its frames too.
pub(in crate::source) fn listed(
    sources: &mut [Source],
    files: &OpenFiles,
    mut tags: Vec<(u32, Tag)>,
    Wanted { rules, clips, .. }: Wanted,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Sequence>, Vec<Diagnostic>> {
    let mut lister = Lister { sources, rules, sequences: Vec::new(), frames: 0 };
    tags.sort_by_key(|(file, _)| files.sources_of(*file).first().copied());
    for (file, tag) in tags {
        lister.add_tag(files.sources_of(file), &tag).map_err(|fault| vec![fault])?;
    }
    for found in stated::find(lister.sources, warnings) {
        lister.add_stated(found).map_err(|fault| vec![fault])?;
    }
    let faults = lister.add_clips(clips).map_err(|fault| vec![fault])?;
    if !faults.is_empty() {
        return Err(faults);
    }
    let sequences = lister.sequences;
    if !rules.list.is_empty() {
        apply_rules_by_name(sources, &sequences, rules);
    }
    Ok(sequences)
}

struct Lister<'l> {
    sources: &'l [Source<'l>],
    rules: &'l RuleSet,
    sequences: Vec<Sequence>,
    /// Of all sequences so far.
    frames: usize,
}

/// A sprite, and how many ms it shows if that is known.
pub(super) type Step = (SpriteId, Option<f64>);

impl Lister<'_> {
    fn add_tag(&mut self, frames_of_file: &[SpriteId], tag: &Tag) -> Result<(), Diagnostic> {
        // A tag can outlast frames that were deleted.
        let frames = &frames_of_file[..tag.frames.end.min(frames_of_file.len())];
        let Some(frames @ &[first, ..]) = frames.get(tag.frames.start..) else { return Ok(()) };
        let stem = self.sources[first].file.stem();
        let name = match tag.name.as_deref().map(|name| names::normalize(name.trim_matches('/'))) {
            Some(tag) if !tag.is_empty() => format!("{stem}/{tag}"),
            _ => stem.to_owned(),
        };
        let settings = self.settings_of(&name, first);
        if settings.animation == Some(false) {
            return Ok(());
        }
        let playback = Playback::new(tag.direction, tag.plays, settings.looping);
        let sequence = self.add(&name, &self.own_steps(frames), playback, settings.fps)?;
        sequence.animation.looping = Some(playback.loops());
        Ok(())
    }

    fn add_stated(&mut self, Found { name, stated, steps }: Found) -> Result<(), Diagnostic> {
        let settings = self.settings_of(&name, steps[0].0);
        if settings.animation == Some(false) {
            return Ok(());
        }
        let playback = Playback::new(stated.direction, stated.plays, settings.looping);
        let sequence = self.add(&name, &steps, playback, settings.fps.or(stated.fps))?;
        (sequence.animation.looping, sequence.origin) = (settings.looping.or(stated.looping), Origin::DataFile);
        Ok(())
    }

    /// Returns the faults of single clips, and fails at the limit.
    fn add_clips(&mut self, clips: &ClipSet) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (mut matches, mut faults, mut taken) = (self.match_frames(clips)?.into_iter(), Vec::new(), HashSet::new());
        for (number, clip) in clips.list.iter().enumerate() {
            let matches = Vec::from_iter(matches.by_ref().take(clip.frames.len()));
            if clip.is_shared && matches.iter().all(Vec::is_empty) {
                continue;
            }
            clips.note_use(number);
            match self.steps_of(clip, &matches) {
                Ok(_) if !taken.insert(&clip.name) => {
                    faults.push(clip.fault("another has this name; rename one".into()))
                }
                Ok(steps) => self.add_clip(clip, &steps)?,
                Err(fault) => faults.push(clip.fault(fault)),
            }
        }
        Ok(faults)
    }

    fn add_clip(&mut self, clip: &Clip, steps: &[Step]) -> Result<(), Diagnostic> {
        let settings = self.settings_of(&clip.name, steps[0].0);
        let (looping, fps) = (clip.looping.or(settings.looping), clip.fps.or(settings.fps));
        let playback = Playback::new(clip.direction, 0, looping);
        let sequence = self.add(&clip.name, steps, playback, fps.filter(|_| clip.durations.is_empty()))?;
        (sequence.animation.looping, sequence.origin) = (looping, Origin::ByHand);
        Ok(())
    }

    /// For each frame of each clip, the sprite of that very name, or else all that match it as a glob.
    fn match_frames(&self, clips: &ClipSet) -> Result<Vec<Vec<SpriteId>>, Diagnostic> {
        let entries: Vec<&String> = clips.list.iter().flat_map(|clip| &clip.frames).collect();
        let (mut matches, mut by_name, mut count) = (vec![Vec::new(); entries.len()], HashMap::new(), 0);
        for (id, source) in SpriteId::of_each(self.sources).filter(|_| !entries.is_empty()) {
            for name in [source.path(), source.path_stem()] {
                by_name.entry(name).or_insert(id);
                by_name.entry(&name[source.file.prefix_length..]).or_insert(id);
            }
            let mut numbers = Vec::new();
            for alias in source.aliases() {
                clips.globs.find(alias, &mut numbers);
            }
            numbers.sort_unstable();
            numbers.dedup();
            count += numbers.len();
            check_count(count)?;
            numbers.into_iter().for_each(|number| matches[number].push(id));
        }
        for (entry, matches) in entries.into_iter().zip(&mut matches) {
            if let Some(&id) = by_name.get(entry.as_str()) {
                *matches = vec![id];
            }
        }
        Ok(matches)
    }

    fn steps_of(&self, clip: &Clip, matches: &[Vec<SpriteId>]) -> Result<Vec<Step>, Diagnostic> {
        if let Some((frame, _)) = clip.frames.iter().zip(matches).find(|(_, matches)| matches.is_empty()) {
            let hint = suggestion(frame, self.sources.iter().map(Source::name));
            return Err(fault!("no sprite matches the frame `{frame}`; check its name{hint}"));
        }
        let frames = matches.concat();
        if clip.durations.is_empty() {
            return Ok(self.own_steps(&frames));
        }
        if clip.durations.len() != 1 && clip.durations.len() != frames.len() {
            let (frames, durations) = (counted(frames.len(), "frame"), clip.durations.len());
            return Err(fault!("it has {frames} and {durations} durations; give one for each frame, or one for all"));
        }
        Ok(frames.into_iter().zip(clip.durations.iter().copied().map(Some).cycle()).collect())
    }

    /// With the durations that their files give them.
    fn own_steps(&self, frames: &[SpriteId]) -> Vec<Step> {
        frames.iter().map(|&frame| (frame, self.sources[frame].settings().duration)).collect()
    }

    /// What the rules for its name and for its first frame say.
    fn settings_of(&self, name: &str, first: SpriteId) -> SpriteSettings {
        let (mut aliases, mut settings) = (self.sources[first].aliases(), SpriteSettings::default());
        add_name(name, &self.sources[first], &mut aliases);
        self.rules.apply(&aliases, &mut settings);
        settings
    }

    /// A speed overrides the steps' durations.
    fn add(
        &mut self,
        name: &str,
        steps: &[Step],
        playback: Playback,
        fps: Option<f64>,
    ) -> Result<&mut Sequence, Diagnostic> {
        let steps = playback.order(steps);
        self.frames += steps.len();
        check_count(self.frames)?;
        let mut sequence = Sequence::new(name, steps.iter().map(|&(frame, _)| frame).collect(), self.sources);
        if fps.is_none() && steps.iter().any(|(_, duration)| duration.is_some()) {
            let usual = tidy(1000.0 / sequence.animation.fps_or_default());
            sequence.animation.durations = steps.iter().map(|&(_, duration)| duration.unwrap_or(usual)).collect();
        }
        sequence.animation.fps = fps;
        Ok(self.sequences.push_mut(sequence))
    }
}

fn check_count(frames: usize) -> Result<(), Diagnostic> {
    if frames <= limits::ANIMATION_FRAMES {
        return Ok(());
    }
    Err(fault!("the animations together are past the limit of {} frames; split the atlas", limits::ANIMATION_FRAMES))
}

/// A tag's name starts with its file's path, so a glob may leave out what `prefix-folder` adds.
fn add_name<'n>(name: &'n str, frame: &Source, aliases: &mut Vec<&'n str>) {
    aliases.push(name);
    aliases.extend(name.strip_prefix(&frame.file.path[..frame.file.prefix_length]));
}

fn apply_rules_by_name(sources: &mut [Source], sequences: &[Sequence], rules: &RuleSet) {
    let mut names_of: BTreeMap<SpriteId, Vec<&str>> = BTreeMap::new();
    for sequence in sequences {
        for &frame in &sequence.frames {
            names_of.entry(frame).or_default().push(&sequence.animation.name);
        }
    }
    for (frame, mut names) in names_of {
        names.dedup();
        let source = &mut sources[frame];
        let mut settings = source.settings.take().unwrap_or_default();
        // These are for the named animation alone, and not for others with the same frames.
        let own = (settings.fps, settings.looping, settings.animation);
        let mut aliases = source.aliases();
        names.into_iter().for_each(|name| add_name(name, source, &mut aliases));
        rules.apply(&aliases, &mut settings);
        (settings.fps, settings.looping, settings.animation) = own;
        source.settings = Some(settings);
    }
}
