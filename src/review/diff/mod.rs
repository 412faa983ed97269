//! Compares two builds sprite by sprite.
//!
//! Each build becomes a [`Side`], from the files in a `folder`, or from a config at a git `revision` or in the work tree.
//! `pairing` finds each sprite's partner on the other side, and `changes` says how the two differ.

mod changes;
mod folder;
mod git;
mod likeness;
mod output_atlas;
mod pairing;
mod report;
mod revision;
mod side;

use std::path::Path;

pub(crate) use self::changes::Diff;
use self::folder::Outputs;
use self::side::Side;
use crate::model::{Diagnostic, Result, diagnostic};
use crate::run::{Batch, RunOptions};

impl Diff {
    /// Compares two output folders or data files. `pivot_relative` is how MLEM's files state their pivots.
    pub fn of_outputs(old: &Path, new: &Path, pivot_relative: bool, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let (old, new) = rayon::join(|| Outputs::read(old, pivot_relative), || Outputs::read(new, pivot_relative));
        let mut old = old?;
        let mut new = new?;
        warnings.append(&mut old.warnings);
        warnings.append(&mut new.warnings);
        let common_scale = old.scales().filter(|&scale| new.scales().any(|other| other == scale)).reduce(f64::max);
        let (old, new) = rayon::join(|| old.into_side(common_scale), || new.into_side(common_scale));
        let diff = Self::between(old?, new?);
        // Another packer's files may not state their scale, so the sprites can still be the same.
        if common_scale.is_none() && !diff.is_empty() {
            warnings.push(diagnostic!(OddDataFile, "the sides have no scale in common; build both at one scale"));
        }
        Ok(diff)
    }

    /// Compares what a config and its art gave at a git revision with what they give now. `target` may choose a target.
    pub fn since(revision: &str, config: &Path, target: Option<&str>, run: &RunOptions) -> Result<Self> {
        let mut batch = Batch::load(config)?;
        batch.targets.extend(target.map(str::to_owned));
        let old = revision::Checkout::new(revision, config)?;
        let new = Side::of_batch(&batch, run)?;
        Ok(Self::between(old.side(batch.reviewed_target(), run)?, new))
    }
}
