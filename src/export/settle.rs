//! Fills in the options that follow from an atlas's engine and formats, and refuses those that contradict them.

use super::engines::EngineSpec;
use super::formats::spec_of;
use super::loader::{Loader, Need, Setting};
use crate::config::{Options, Settings};
use crate::model::{Alpha, Codec, Container, Diagnostic, FileKind, Format, ImageFormat, diagnostic, setting};
use crate::support::sorting::Sorting;

/// The options of an atlas, checked, with everything in place that its engines need.
pub(crate) struct Settled {
    pub options: Options,
    /// The values that an engine has asked for, and that are in force.
    pub implied: Vec<Implied>,
}

/// The value of an option that an engine has asked for.
#[derive(Clone, Copy)]
pub(crate) struct Implied {
    /// The engine's name for people.
    pub engine: &'static str,
    pub setting: Setting,
}

/// A loader, and the choice of the user that has brought it in.
pub(super) struct ChosenLoader {
    pub loader: &'static Loader,
    /// Such as "the format pixi" or "the engine sdl".
    choice: String,
}

/// The data files that an atlas gets: those that the user has listed, or else those of its engine.
pub(crate) fn formats_of(options: &Options) -> Vec<Format> {
    match options.engine {
        Some(engine) if !options.is_set("format") => EngineSpec::of(engine).formats.to_vec(),
        _ => options.format.clone(),
    }
}

/// Adds formats to those that an atlas gets.
pub(crate) fn add_formats(options: &mut Options, formats: &[Format]) {
    options.format = formats_of(options);
    options.format.extend(formats);
    options.stated.entry("format").or_default();
}

/// Leaves an atlas without data files, whatever its engine.
pub(crate) fn drop_formats(options: &mut Options) {
    options.format.clear();
    options.stated.entry("format").or_default();
}

/// Whether a table keeps its layout, because its user or its engine says so.
pub(crate) fn keeps_layout(settings: &Settings) -> bool {
    settle(settings).is_ok_and(|settled| settled.options.keep_layout)
}

/// The loaders of an atlas's formats and of its engine, each once.
pub(super) fn loaders_of(options: &Options) -> Vec<ChosenLoader> {
    let mut chosen = Vec::new();
    let mut add = |loader: Option<&'static Loader>, choice: String| {
        if let Some(loader) = loader
            && chosen.iter().all(|other: &ChosenLoader| other.loader.name != loader.name)
        {
            chosen.push(ChosenLoader { loader, choice });
        }
    };
    for &format in &options.format {
        add(spec_of(format).loader, format!("the format {format}"));
    }
    if let Some(engine) = options.engine {
        add(EngineSpec::of(engine).loader, format!("the engine {engine}"));
    }
    chosen
}

/// Everything that the loaders of an atlas need.
pub(super) fn needs_of(options: &Options) -> Vec<Need> {
    loaders_of(options).iter().flat_map(|chosen| (chosen.loader.needs)(options)).collect()
}

/// Gives the options that the user has not set the values that the atlas's engines need, and checks the result.
pub(crate) fn settle(settings: &Settings) -> Result<Settled, Diagnostic> {
    settings.check_ranges()?;
    let mut options = settings.options.clone();
    options.format = formats_of(&options);
    options.format.order();
    let loaders = loaders_of(&options);
    choose_containers(&mut options, &loaders)?;
    options.derived.lacks_jpeg = loaders.iter().any(|chosen| !chosen.loader.loads(ImageFormat::JPG));

    let mut required = Vec::new();
    let mut preferred = Vec::new();
    let mut premultiplying = Vec::new();
    for chosen in &loaders {
        (chosen.loader.check)(&options)?;
        for need in (chosen.loader.needs)(&options) {
            match need {
                Need::Required(setting) => required.push((chosen, setting)),
                Need::Preferred(setting) => preferred.push(Implied { engine: chosen.loader.name, setting }),
                Need::SidesOfWholeBlocks => options.derived.sides_of_whole_blocks = true,
                Need::PremultipliedGpuFiles => premultiplying.push(chosen),
                Need::SymmetricRows => options.derived.symmetric_rows = true,
                Need::NamedPivotsForRotation => options.derived.rotates_only_named_pivots = true,
                Need::JpegsInColour => options.derived.lacks_grey_jpeg = true,
                Need::GpuFilesWithoutScaleMarks => options.derived.unmarked_gpu_files = true,
                Need::PagesOfOneSize => options.derived.pages_of_one_size = true,
                // These are checked once the sprites or the pages are known.
                Need::UprightSprites(_) | Need::WholeSprites(_) | Need::AtMostPages(..) => {}
            }
        }
    }
    if let Some(engine) = options.engine.map(EngineSpec::of) {
        preferred.extend(engine.conventions.iter().map(|&setting| Implied { engine: engine.label, setting }));
    }

    let mut implied = require(&mut options, &required)?;
    premultiply_gpu_files(&mut options, &premultiplying, &loaders)?;
    let mut checked = settings.checked(options.clone()).map_err(|fault| blame_engine(fault, &implied, &options))?;
    for wish in preferred {
        let Setting { key, value, .. } = wish.setting;
        if options.is_set(key) || implied.iter().any(|earlier| earlier.setting.key == key) {
            continue;
        }
        let trial = options.with_implied(key, value);
        if let Ok(checked_trial) = settings.checked(trial.clone()) {
            options = trial;
            checked = checked_trial;
            implied.push(wish);
        }
    }
    Ok(Settled { options: checked, implied })
}

/// Gives each option the value that a loader requires. Fails if the user or another loader wants another.
fn require(options: &mut Options, required: &[(&ChosenLoader, Setting)]) -> Result<Vec<Implied>, Diagnostic> {
    for (index, &(chosen, wanted)) in required.iter().enumerate() {
        let contradicts = |(_, other): &&(_, Setting)| other.key == wanted.key && other.value != wanted.value;
        if let Some(&(earlier, other)) = required[..index].iter().find(contradicts) {
            let cause =
                format!("{}, and {}", need_text(earlier.loader.name, other), need_text(chosen.loader.name, wanted));
            return Err(disagreement(&earlier.choice, &chosen.choice, &cause));
        }
    }
    let mut implied = Vec::new();
    for &(chosen, wanted) in required {
        let changed = options.with_implied(wanted.key, wanted.value);
        if options.is_set(wanted.key) && changed != *options {
            let need = need_text(chosen.loader.name, wanted);
            return Err(diagnostic!(UnsupportedByFormat, "{need}; drop {}", contradicting_setting(wanted)));
        }
        *options = changed;
        implied.push(Implied { engine: chosen.loader.name, setting: wanted });
    }
    Ok(implied)
}

/// What a user has written who contradicts a setting, such as `--no-pot` for `pot = true`.
fn contradicting_setting(Setting { key, value, .. }: Setting) -> String {
    match value.parse::<bool>() {
        Ok(is_on) => setting(&format!("{key}={}", !is_on)),
        Err(_) => setting(key),
    }
}

/// Has GPU files premultiplied, if some of the `loaders` are `premultiplying`. Fails if another would then draw too
/// dark without its user's knowledge, or if the user's choice of `alpha` would apply to no file.
fn premultiply_gpu_files(
    options: &mut Options,
    premultiplying: &[&ChosenLoader],
    loaders: &[ChosenLoader],
) -> Result<(), Diagnostic> {
    let Some(chosen) = premultiplying.first() else { return Ok(()) };
    if options.alpha == Alpha::Premultiply {
        return Ok(());
    }
    let need = format!("{} takes GPU files only premultiplied", chosen.loader.name);
    if options.is_set("alpha") && options.image_format.iter().all(|file| file.codec().is_some()) {
        return Err(diagnostic!(UnsupportedByFormat, "{need}; drop {}", setting("alpha")));
    }
    let is_straight = |other: &&ChosenLoader| premultiplying.iter().all(|chosen| chosen.choice != other.choice);
    if options.image_format[0].codec().is_some()
        && let Some(other) = loaders.iter().find(is_straight)
    {
        let cause = format!("{need}, and {} expects straight alpha", other.loader.name);
        return Err(disagreement(&chosen.choice, &other.choice, &cause));
    }
    options.derived.premultiplied_gpu_files = true;
    Ok(())
}

/// Says that an engine needs a setting, and why.
fn need_text(engine: &str, Setting { key, value, reason }: Setting) -> String {
    format!("{engine} needs {}, since {reason}", setting(&format!("{key}={value}")))
}

/// Adds to a conflict between options that one of them is an engine's, if it is.
fn blame_engine(fault: Diagnostic, implied: &[Implied], options: &Options) -> Diagnostic {
    let is_involved = |key: &str| !options.is_set(key) && fault.options().any(|named| named == key);
    match implied.iter().find(|implied| is_involved(implied.setting.key)) {
        Some(implied) => fault.prefixed(format_args!("{}, but ", need_text(implied.engine, implied.setting))),
        None => fault,
    }
}

/// The error that no atlas can serve both of two choices, such as "the format pixi".
pub(super) fn disagreement(first: &str, second: &str, cause: &str) -> Diagnostic {
    let fix = format!("build them apart, each with its own {} and {}", setting("format"), setting("output"));
    diagnostic!(ConflictingOptions, "{first} and {second} disagree: {cause}; {fix}")
}

/// Gives a container to each codec that has none. Fails unless every loader takes the first image format, which is the
/// one that data files name.
fn choose_containers(options: &mut Options, loaders: &[ChosenLoader]) -> Result<(), Diagnostic> {
    let named = options.image_format[0];
    if let Some(chosen) = loaders.iter().find(|chosen| !chosen.loader.loads(named)) {
        return Err(unloadable(named, chosen.loader));
    }
    for (index, file) in options.image_format.iter_mut().enumerate() {
        let FileKind::BareCodec(codec) = file.0 else { continue };
        let container = match best_container(codec, loaders) {
            Ok(container) => container,
            Err(fault) if index == 0 => return Err(fault),
            Err(_) => Container::Ktx2,
        };
        *file = ImageFormat(FileKind::Gpu(codec, container));
    }
    Ok(())
}

/// The best container from which all loaders that know a codec take it. Without any such loader it is KTX2.
fn best_container(codec: Codec, loaders: &[ChosenLoader]) -> Result<Container, Diagnostic> {
    let containers_of = |chosen: &ChosenLoader| (chosen.loader.containers)(codec);
    let mut knowing = loaders.iter().filter(|chosen| !containers_of(chosen).is_empty());
    let Some(mut narrowest) = knowing.next() else { return Ok(Container::Ktx2) };
    let mut common = containers_of(narrowest).to_vec();
    for chosen in knowing {
        let before = common.len();
        common.retain(|container| containers_of(chosen).contains(container));
        if common.is_empty() {
            let loads =
                |chosen: &ChosenLoader| format!("{} loads {}", chosen.loader.name, files_of(codec, chosen.loader));
            let cause = format!("{}, and {}", loads(narrowest), loads(chosen));
            return Err(disagreement(&narrowest.choice, &chosen.choice, &cause));
        }
        if common.len() < before {
            narrowest = chosen;
        }
    }
    Ok(first_writable(&common))
}

/// The first of some containers that this build of atlasmith can write. A build script may do without Zstandard, and
/// every loader that reads that reads plain KTX2 too.
fn first_writable(containers: &[Container]) -> Container {
    let is_writable = |container: &Container| cfg!(feature = "zstd") || *container != Container::ZstdKtx2;
    containers.iter().copied().find(is_writable).unwrap_or(Container::Ktx2)
}

/// The types of files in which a loader takes a codec, such as "bc7.dds or bc7.ktx".
fn files_of(codec: Codec, loader: &Loader) -> String {
    let files: Vec<String> =
        (loader.containers)(codec).iter().map(|container| format!("{codec}.{container}")).collect();
    files.join(" or ")
}

/// The error that a loader does not take pages of this type. It names those that it does take.
fn unloadable(file: ImageFormat, loader: &Loader) -> Diagnostic {
    let image_format = setting("image-format");
    let fix = match file.codec() {
        Some(codec) if loader.loads(ImageFormat(FileKind::BareCodec(codec))) => {
            let container = first_writable((loader.containers)(codec));
            format!("write just {codec} in {image_format}, which gives {codec}.{container}")
        }
        _ => {
            // BC5 has no blue and no alpha, so it is no way out.
            let of_colour = Codec::ALL.iter().filter(|&&codec| codec != Codec::Bc5);
            let codecs = of_colour.map(|&codec| ImageFormat(FileKind::BareCodec(codec)));
            let loaded = loader.images.iter().copied().chain(codecs.filter(|&codec| loader.loads(codec)));
            let names: Vec<String> = loaded.map(|file| file.to_string()).collect();
            format!("put one that it can load first in {image_format}: {}", names.join(", "))
        }
    };
    let has_zstd = |codec: &Codec| loader.loads(ImageFormat(FileKind::Gpu(*codec, Container::ZstdKtx2)));
    let reason = match file.0 {
        FileKind::Gpu(_, Container::ZstdKtx2) if !Codec::ALL.iter().any(has_zstd) => ", since it reads no Zstandard",
        _ => "",
    };
    diagnostic!(UnsupportedByFormat, "{} cannot load {file} pages{reason}; {fix}", loader.name)
}
