//! Finds the fixes that suit each sprite, and makes the sprite as it would be with each.
//!
//! The trimmed pixels rule nearly all fixes out. Only the sources that are left are decoded a second time.

use std::collections::HashMap;
use std::sync::Mutex;

use super::{Subject, nine_slice, photo, pixel_hash, pixels_of, soft, stray};
use crate::model::image::cut;
use crate::model::{Fix, Image, InputType, Rect, SpriteId, Wrap};
use crate::pipeline::names::spread_lossless;
use crate::pipeline::pages::VISIBLE_LOSS;
use crate::source::{Canvas, OpenFiles, Source};
use crate::sprite::{Recipe, Sprite, Store, resize_smooth, visible_bounds};
use crate::support::locks;
use crate::support::parallel;
use crate::support::sorting::Sorting;

/// How many of the sprites that a codec harms are named.
const MOST_HARMED: usize = 20;

/// One sprite as it would be after a fix.
pub(super) struct Proposal<'a> {
    pub fix: Fix,
    pub id: SpriteId,
    /// Its source with the settings that it would have.
    pub source: Source<'a>,
    /// There is none if it would leave the atlas.
    pub sprite: Option<Sprite>,
    /// What the finding says of it. There is none for a frame that only follows its animation.
    pub note: Option<String>,
}

/// The proposals for all sprites, ordered by their fixes.
pub(super) fn all<'a>(subject: Subject<'a>, files: OpenFiles) -> Vec<Proposal<'a>> {
    let atlas = subject.atlas;
    let ids = (0..atlas.sprites.len()).map(SpriteId);
    let mut drafts: Vec<Vec<Proposal>> = parallel::map(ids, |id| drafts_for(subject, id));
    for draft in drafts_for_harmed(subject) {
        drafts[draft.id].push(draft);
    }
    let mut proposals = Vec::new();
    for drafts in &mut drafts {
        proposals.extend(drafts.extract_if(.., |draft| matches!(draft.fix, Fix::DrawFrom(_) | Fix::MoveToJpeg)));
        for draft in drafts {
            files.offer_as_page(&mut draft.source);
        }
    }

    let proposals = Mutex::new(proposals);
    let complete = |id: SpriteId, canvas: &Image| {
        let completed: Vec<Proposal> = drafts[id].iter().filter_map(|draft| complete(subject, draft, canvas)).collect();
        locks::lock(&proposals).extend(completed);
        Ok(())
    };
    // Every file has been decoded before, so none fails.
    files.decode(atlas.sources, |id| !drafts[id].is_empty(), complete);
    let mut proposals = locks::ignore_poison(proposals.into_inner());
    proposals.order_by(|a, b| (&a.fix, a.id).partial_cmp(&(&b.fix, b.id)).expect("a scale is a number"));
    proposals
}

/// The proposals that a sprite's trimmed pixels do not rule out. They have their settings, but no sprite yet.
fn drafts_for<'a>(subject: Subject<'a>, id: SpriteId) -> Vec<Proposal<'a>> {
    let options = subject.atlas.options;
    let sprite = &subject.atlas.sprites[id];
    let source = &subject.atlas.sources[id];
    let settings = source.settings();
    let size = sprite.tile.size;
    let mut drafts = Vec::new();
    let mut propose = |fix: Fix, note: String| drafts.push(draft(fix, id, source, Some(note)));

    if let Some((atlas, name)) = subject.earlier.and_then(|earlier| earlier.get(&pixel_hash(sprite))) {
        propose(Fix::DrawFrom(atlas.clone()), format!("{size}, the same as {name}"));
    }
    let Some(pixels) = pixels_of(sprite) else { return drafts };
    if options.trims(settings) && settings.least_crop.is_none() {
        if let Some(trim) = stray::faint_border(pixels, size) {
            propose(Fix::TrimThreshold(trim.threshold), String::new());
        } else if stray::without_specks(pixels, size, Rect::new(0, 0, size)).is_some() {
            propose(Fix::EraseSpecks, String::new());
        }
    }
    // The other fixes would change a map too, or the edges at which a tile meets itself.
    if sprite.tile.maps.iter().any(Option::is_some) || sprite.tile.wrap != Wrap::None {
        return drafts;
    }
    if settings.nine_slice.is_some() {
        propose(Fix::ShortenMiddle, String::new());
        return drafts;
    }
    if !subject.description.pixel_art && soft::may_be_soft(pixels, size) {
        propose(Fix::Scale(settings.own_scale() / 2.0), String::new());
    }
    if let Some(fix) = fix_for_photo(subject, id) {
        propose(fix, size.to_string());
    }
    drafts
}

/// The way to take a sprite off its exact page, if it is a photo on one.
fn fix_for_photo(subject: Subject, id: SpriteId) -> Option<Fix> {
    let options = subject.atlas.options;
    let sprite = &subject.atlas.sprites[id];
    let source = &subject.atlas.sources[id];
    let pixels = pixels_of(sprite)?;
    let is_exact = sprite.tile.page_kind.is_exact || (options.is_exact() && options.image_format[0].codec().is_none());
    if !is_exact || sprite.tile.copied_file.is_some() || !photo::is_large_and_opaque(pixels, sprite.tile.size) {
        return None;
    }
    let is_whole_jpeg = source.is_whole_file_of(InputType::Jpeg) && sprite.canvas_size == sprite.original_size;
    let has_room_for_page = !options.single_page && !options.derived.pages_of_one_size;
    if sprite.tile.page_kind.is_exact {
        photo::has_many_colours(pixels).then_some(Fix::AllowLoss)
    } else if options.derived.lacks_jpeg || source.settings().lossless == Some(true) {
        None
    } else if is_whole_jpeg
        && has_room_for_page
        && options.own_page_size(sprite.tile.size, sprite.tile.page_kind) == sprite.tile.size
    {
        Some(Fix::OwnPage)
    } else {
        (is_whole_jpeg || photo::has_many_colours(pixels)).then_some(Fix::MoveToJpeg)
    }
}

/// The proposals to make the sprites lossless that a codec harms most, and the frames that would follow those.
fn drafts_for_harmed(subject: Subject) -> Vec<Proposal> {
    let sources = subject.atlas.sources;
    let mut harmed: Vec<(f64, &str)> = Vec::new();
    for (page, preview) in subject.description.pages.iter().zip(subject.previews.pages.iter()) {
        let figures = page.images.iter().filter_map(|image| Some((preview.psnr_of(image)?, image.name.as_str())));
        harmed.extend(figures.filter(|&(psnr, _)| psnr < VISIBLE_LOSS));
    }
    if harmed.is_empty() {
        return Vec::new();
    }
    let ids: HashMap<&str, SpriteId> = SpriteId::of_each(sources).map(|(id, source)| (source.name(), id)).collect();
    harmed.retain(|(_, name)| sources[ids[name]].settings().lossless.is_none());
    harmed.order_by(|a, b| a.partial_cmp(b).expect("a PSNR is a number"));
    let notes: HashMap<SpriteId, String> =
        harmed.iter().take(MOST_HARMED).map(|(psnr, name)| (ids[name], format!("{psnr:.1} dB"))).collect();

    let mut changed = sources.to_vec();
    for &id in notes.keys() {
        changed[id].make_lossless();
    }
    spread_lossless(&mut changed, subject.atlas.sequences);
    let is_changed =
        |(id, source): &(SpriteId, &Source)| source.settings().lossless != changed[*id].settings().lossless;
    let lossless = SpriteId::of_each(sources).filter(is_changed);
    lossless.map(|(id, source)| draft(Fix::Lossless, id, source, notes.get(&id).cloned())).collect()
}

/// A proposal whose source has the setting of its fix.
fn draft<'a>(fix: Fix, id: SpriteId, source: &Source<'a>, note: Option<String>) -> Proposal<'a> {
    let mut source = source.clone();
    let settings = source.settings_mut();
    match fix {
        Fix::TrimThreshold(alpha) => settings.trim_threshold = Some(alpha),
        Fix::Scale(scale) => settings.scale = Some(scale),
        Fix::OwnPage => settings.own_page = Some(true),
        Fix::AllowLoss => settings.lossless = Some(false),
        Fix::Lossless => settings.lossless = Some(true),
        Fix::EraseSpecks | Fix::DrawFrom(_) | Fix::ShortenMiddle | Fix::MoveToJpeg => {}
    }
    Proposal { fix, id, source, sprite: None, note }
}

/// Makes the sprite of a draft from its source's `canvas`, unless that shows that the fix does not suit it.
fn complete<'a>(subject: Subject, draft: &Proposal<'a>, canvas: &Image) -> Option<Proposal<'a>> {
    let atlas = subject.atlas;
    let old = &atlas.sprites[draft.id];
    let mut note = draft.note.clone();
    let mut edited = None;
    match draft.fix {
        Fix::EraseSpecks => {
            let bounds = visible_bounds(&canvas.pixels, canvas.size, 0)?;
            let picture = stray::without_specks(&canvas.pixels, canvas.size, bounds)?;
            let Rect { x, y, .. } = picture;
            note = Some(format!("{} for a picture of {} at {x},{y}", bounds.size(), picture.size()));
            edited = Some(with_only(canvas, picture));
        }
        Fix::ShortenMiddle => {
            let short = nine_slice::shortened(canvas, draft.source.settings().nine_slice?)?;
            note = Some(format!("{} could be {}", canvas.size, short.size));
            edited = Some(short);
        }
        Fix::Scale(_) => {
            let resized = (old.canvas_size != canvas.size).then(|| resize_smooth(canvas, old.canvas_size, Wrap::None));
            let psnr = soft::psnr_at_half_size(resized.as_ref().unwrap_or(canvas))?;
            note = Some(format!("{}, and {psnr:.1} dB at half of that", old.tile.size));
        }
        _ => {}
    }

    let recipe = Recipe::new(atlas.options, draft.source.settings());
    let factor = atlas.scale / atlas.options.source_scale;
    let canvas = edited.as_ref().map_or(draft.source.canvas(canvas), |image| Canvas { image, drawing: None });
    let mut sprite = Sprite::new(canvas, factor, recipe, &mut Image::default(), &mut Store::new(0)).ok()?;
    sprite.tile.maps = if sprite.crop == old.crop { old.tile.maps.clone() } else { vec![None; old.tile.maps.len()] };
    if let Fix::TrimThreshold(_) = draft.fix {
        note = Some(format!("{} could be {}", old.tile.size, sprite.tile.size));
    }
    Some(Proposal { fix: draft.fix.clone(), id: draft.id, source: draft.source.clone(), sprite: Some(sprite), note })
}

/// A canvas that is transparent outside of `kept`.
fn with_only(canvas: &Image, kept: Rect) -> Image {
    let mut part = Image::default();
    cut(canvas, kept, &mut part);
    let mut cleared = Image::transparent(canvas.size);
    cleared.paste(&part, kept.x, kept.y);
    cleared
}
