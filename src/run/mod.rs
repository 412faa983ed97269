//! Runs the pipeline: for every atlas of a config, side by side, with caches, and again whenever files change.
//!
//! A [`Batch`] is everything that one command builds. It has an [`AtlasConfig`] for each table of the config in each
//! target. Each of those makes one atlas or, with `per-folder`, several, and each atlas is a `Job`. The jobs that make the
//! same atlas for different targets are a family, and share their work.

mod among_art;
mod atlas_config;
mod batch;
mod budget;
mod cache;
#[cfg(feature = "cli")]
pub(crate) mod explain;
mod family;
mod folders;
mod in_memory;
mod job;
#[cfg(feature = "cli")]
pub(crate) mod live;
mod memory_budget;
mod options;
mod outcome;
mod output_dir;
mod owner;
mod protected;
#[cfg(feature = "cli")]
pub(crate) mod resolved;
#[cfg(feature = "cli")]
pub(crate) mod reviewed;
mod schedule;
mod search;
mod shared_files;
mod threads;

pub(crate) use atlas_config::AtlasConfig;
pub(crate) use batch::Batch;
pub(crate) use in_memory::{InMemory, build_in_memory, draw_in_memory};
pub(crate) use options::RunOptions;
#[cfg(feature = "cli")]
pub(crate) use options::{BuiltAtlas, Observer};
pub(crate) use outcome::Outcome;
pub(crate) use owner::Owner;
pub(crate) use threads::{on_caller_if_one_thread, on_threads};
