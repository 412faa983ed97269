//! Plumbing that knows nothing of atlases.

pub(crate) mod disk_cache;
pub(crate) mod files;
pub(crate) mod huge_pages;
pub(crate) mod key_set;
pub(crate) mod limits;
pub(crate) mod line_ends;
pub(crate) mod locks;
pub(crate) mod merge;
pub(crate) mod names;
pub(crate) mod parallel;
pub(crate) mod pool;
pub(crate) mod sets;
pub(crate) mod sorting;
pub(crate) mod wording;
pub(crate) mod xml;

/// Identifies this build of atlasmith. Two builds of one version may write different bytes.
pub(crate) const PROGRAM_ID: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("ATLASMITH_SOURCE_HASH"));
