//! A run inside Cargo's build script. This is the one place where the library prints.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::export;
use crate::model::{Error, ErrorKind, Format, Report, Result, diagnostic};
use crate::run::{Batch, RunOptions};

/// A run that takes longer than this without optimisation gets advice.
const SLOW: Duration = Duration::from_secs(1);

/// Builds the batch into `OUT_DIR`, with its Rust modules, and tells Cargo which files it depends on.
pub(super) fn run(mut batch: Batch, mut run: RunOptions) -> Result<Report> {
    let Some(out_dir) = env::var_os("OUT_DIR") else {
        return Err(Error::new(
            ErrorKind::Options,
            diagnostic!(WrongUsage, "OUT_DIR is not set; outside build.rs, call `run` instead"),
        ));
    };
    for config in &mut batch.configs {
        config.settings.change_all(|settings| {
            export::add_formats(&mut settings.options, &[Format::Rust]);
            // The module is included by its plain name, and holds the pages.
            settings.options.file_name = None;
            // Places kept in `OUT_DIR` would make a build depend on the builds before it.
            settings.layout_folder = Some(settings.options.output.clone());
        });
    }
    batch.redirect(Path::new(&out_dir));
    run.owns_folder = true;
    run.own_cache_folder = Some(Path::new(&out_dir).join(".cache"));
    if run.threads == 0 {
        run.threads = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(0);
    }
    // Cargo looks through a folder and all its subfolders.
    let named = batch.configs.iter().flat_map(|config| config.settings.named_paths());
    for path in named.chain(batch.owner.config_file()) {
        directive("rerun-if-changed", path.display());
    }

    let start = Instant::now();
    let outcome = super::run_batch(batch.clone(), run)?;
    let mut layout_folders = Vec::new();
    for settings in batch.configs.iter().flat_map(|config| config.settings.all()) {
        if export::keeps_layout(settings) || export::has_shared_files(&settings.options.format) {
            layout_folders.extend(settings.layout_folder.as_ref().filter(|folder| folder.is_dir()));
        }
    }
    for path in outcome.other_inputs.iter().chain(layout_folders) {
        directive("rerun-if-changed", path.display());
    }
    for warning in &outcome.report.diagnostics {
        directive("warning", warning.with_code_shown());
    }
    if env!("ATLASMITH_OPT_LEVEL") == "0" && start.elapsed() > SLOW {
        let fix =
            "add `opt-level = 3` under [profile.dev.build-override] and [profile.release.build-override] in Cargo.toml";
        let seconds = start.elapsed().as_secs_f32();
        directive("warning", format_args!("packing took {seconds:.1} s, since build scripts are not optimised; {fix}"));
    }
    outcome.into_result()
}

/// Prints one instruction for Cargo. A line break in a file's name must not start another.
fn directive(name: &str, value: impl Display) {
    let _ = writeln!(io::stdout(), "cargo::{name}={}", value.to_string().replace(['\n', '\r'], " "));
}
