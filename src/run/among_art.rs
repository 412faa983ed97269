//! An atlas that is written among the art, and has no manifest there.
//!
//! Only the manifest tells pages from art. Without it, an image with the name of a page might be either: packing it
//! could put an old page into the atlas, and leaving it out could drop a sprite. So the run refuses.

use std::collections::HashMap;
use std::path::Path;

use super::atlas_config::FoundArt;
use super::job::Job;
use crate::model::{Error, ErrorKind, FileNames, ImageFormat, PageId, Result, diagnostic, setting};
use crate::output::Manifest;
use crate::support::files;
use crate::support::names::fold_case;

/// An image among the art that may be a page of an earlier run.
pub(super) struct Suspect<'a> {
    file: &'a Path,
    /// The atlas that it is named after.
    writer: &'a Job<'a>,
    /// The atlas that would pack it.
    reader: &'a Job<'a>,
}

/// Finds the images in the output folders that are named like pages of an atlas whose manifest is missing or damaged.
pub(super) fn suspects<'a>(found: &'a [FoundArt], jobs: &'a [Job<'a>]) -> Vec<Suspect<'a>> {
    let mut writers_by_folder: HashMap<&Path, Vec<&Job>> = HashMap::new();
    for folder in found.iter().flat_map(|art| &art.listing.output_folders) {
        writers_by_folder.entry(folder).or_insert_with(|| {
            let real_folder = files::resolve(folder);
            jobs.iter().filter(|job| job.output.real_folder == real_folder && !has_manifest(job)).collect()
        });
    }
    writers_by_folder.retain(|_, writers| !writers.is_empty());

    let mut suspects = Vec::new();
    for reader in jobs.iter().filter(|_| !writers_by_folder.is_empty()) {
        for file in reader.art.files.iter().map(|found| &*found.disk_path) {
            let Some(writers) = file.parent().and_then(|folder| writers_by_folder.get(folder)) else { continue };
            let name = fold_case(&file.file_name().unwrap_or_default().to_string_lossy());
            let namesakes = writers.iter().filter(|writer| could_be_page_of(writer, &name));
            suspects.extend(namesakes.map(|writer| Suspect { file, writer, reader }));
        }
    }
    suspects
}

/// Fails if the atlas of `job` would pack a suspect, or may have written one.
pub(super) fn refuse_suspects(job: &Job, suspects: &[Suspect]) -> Result<()> {
    let mut faults = Vec::new();
    for Suspect { file, writer, reader } in suspects {
        if !std::ptr::addr_eq(job, *writer) && !std::ptr::addr_eq(job, *reader) {
            continue;
        }
        let fix = format!(
            "delete it if it is a page of an earlier run, and otherwise choose another {} or {}",
            setting("output"),
            setting("name")
        );
        let fault = if file.file_name().is_some_and(|name| *name == *first_page(writer)) {
            diagnostic!(WouldReplaceInput, "the output would replace this input; {fix}")
        } else {
            diagnostic!(
                WouldReplaceInput,
                "this input is named like a page of `{}`, and no manifest says whether it is one; {fix}",
                writer.name
            )
        };
        faults.push(fault.in_file(file));
    }
    faults.dedup();
    Error::unless_empty(ErrorKind::Output, faults)
}

/// Whether the job's output folder has a manifest that lists all its pages. One with a conflict lists both sides'.
fn has_manifest(job: &Job) -> bool {
    Manifest::read(job.output.folder, job.name).is_some_and(|manifest| manifest.has_conflict || !manifest.is_damaged)
}

/// The name of the file of the job's first page.
fn first_page(job: &Job) -> String {
    let options = &job.settings.options;
    let stem = options.file_names().stem(job.name, Some(PageId(0)), options.scale[0], None);
    format!("{stem}.{}", options.image_format[0])
}

/// Whether the atlas of `job` could have a page or a map under this folded name, at any scale and of any type.
fn could_be_page_of(job: &Job, file_name: &str) -> bool {
    let options = &job.settings.options;
    let Some((stem, _)) = ImageFormat::split(file_name) else { return false };
    let Some(rest) = stem.strip_prefix(&fold_case(job.name)) else { return false };
    let pattern = options.file_name.as_deref().and_then(|pattern| FileNames::parse(&fold_case(pattern)).ok());
    let without_map_suffix = options.map.iter().filter_map(|kind| rest.strip_suffix(&fold_case(&kind.suffix)));
    without_map_suffix.chain([rest]).any(|rest| {
        FileNames::default().could_give(rest) || pattern.as_ref().is_some_and(|pattern| pattern.could_give(rest))
    })
}
