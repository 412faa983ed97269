//! The only code that writes or deletes files, apart from the block cache in `support/disk_cache.rs`.
//!
//! A manifest records what an atlas wrote. `survey` looks at the disk, `plan` decides from the two and the new files
//! what to do, and `commit` carries that out.

mod busy;
#[cfg(feature = "cli")]
mod cache_folder;
mod commit;
#[cfg(feature = "cli")]
mod config_file;
mod entry;
mod folder;
mod ledger;
mod manifest;
mod messages;
mod plan;
mod private_manifest;
#[cfg(feature = "cli")]
mod redirect;
mod staging;
mod survey;
#[cfg(feature = "cli")]
mod temporary;

#[cfg(feature = "cli")]
pub(crate) use cache_folder::clean_cache;
pub(crate) use commit::{Changes, Destination};
#[cfg(feature = "cli")]
pub(crate) use config_file::replace_config;
pub(crate) use entry::Entry;
pub(crate) use folder::{OutputFolder, pages_among};
pub(crate) use ledger::Ledger;
pub(crate) use manifest::{Manifest, OwnerMark, Whereabouts};
#[cfg(feature = "cli")]
pub(crate) use redirect::write_redirect;
pub(crate) use staging::{remove_folder_if_empty, remove_stale_staging, write_files};
pub(crate) use survey::Inputs;
#[cfg(feature = "cli")]
pub(crate) use temporary::TemporaryFolder;
