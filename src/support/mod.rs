//! Plumbing that knows nothing of atlases.

pub(crate) mod files;
pub(crate) mod limits;
pub(crate) mod merge;
pub(crate) mod names;
pub(crate) mod pool;
pub(crate) mod sets;
pub(crate) mod wording;
