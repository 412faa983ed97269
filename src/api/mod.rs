//! What a program calls: builders that lower into settings, and hand them to a build.

mod build_script;
mod packed;
mod packer;
mod project;
mod rects;
mod setters;

pub use packed::{Packed, PackedRgba, Page, RgbaPage};
pub use packer::Packer;
pub use project::Project;
pub use rects::{RectLayout, RectPlace};

use crate::model::Result;
use crate::run::{self, Batch, Outcome, RunOptions};

/// Builds the atlases of a batch into their folders.
fn run_batch(batch: Batch, options: RunOptions) -> Result<Outcome> {
    run::on_caller_if_one_thread(options.threads, move || batch.run(&options))
}
