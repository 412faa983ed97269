//! Telling, without decoding, that a run would change nothing. Times and sizes of files play no part.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use crate::config::{Options, Plan};
use crate::model::Summary;
use crate::output::{Manifest, Owner};
use crate::source::{Loaded, Source};

/// A hash of all that decides the output, and of no path outside the inputs. There is none if a source is faulty
/// or an exporter is a closure.
pub(crate) fn fingerprint(plan: &Plan, sources: &[Source], loaded: &[Result<Loaded, String>]) -> Option<u128> {
    let mut hasher = Xxh3Default::new();
    let mut add = |bytes: &[u8]| {
        hasher.update(&(bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    };
    let options = Options { output: PathBuf::new(), script: Vec::new(), ..plan.options.clone() };
    // Only `best` compresses differently with libdeflate.
    let compressor = cfg!(feature = "libdeflate") && options.effort == crate::model::Effort::Best;
    add(format!("{} {} {compressor} {options:?}", env!("CARGO_PKG_VERSION"), env!("ATLASMITH_SOURCE_HASH")).as_bytes());
    for (_, rule) in &plan.rules {
        add(format!("{:?} {:?}", rule.globs, rule.settings).as_bytes());
    }
    for custom in &plan.exporters.customs {
        add(custom.cache_key.as_ref()?.as_bytes());
    }
    for (source, loaded) in sources.iter().zip(loaded) {
        add(source.path.as_bytes());
        add(&loaded.as_ref().ok()?.hash.to_le_bytes());
    }
    Some(hasher.digest128())
}

/// The summary of the last run, if it had this fingerprint and all its files are as it left them.
pub(crate) fn fresh_summary(folder: &Path, atlas: &str, fingerprint: u128, owner: Option<&Owner>) -> Option<Summary> {
    let manifest = Manifest::read(folder, atlas)?;
    let is_current = manifest.fingerprint == Some(fingerprint) && manifest.owner.as_ref() == owner;
    let is_whole = || manifest.files.par_iter().all(|entry| entry.is_intact(folder));
    (is_current && is_whole()).then_some(manifest.summary)
}
