//! Running the stages: for one atlas, for a batch of them, and again and again as files change.

mod among_art;
mod batch;
mod budget;
mod cache;
mod describe;
mod folders;
mod hashed;
mod job;
mod keep;
pub(crate) mod layout;
#[cfg(feature = "cli")]
pub(crate) mod live;
mod owner;
mod pages;
mod pieces;
mod pipeline;
mod plan;
mod preview;
mod run;
mod shapes;
mod shared;
mod site;
mod table;
mod vet;
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the editor reads views"))]
pub(crate) mod view;
mod workers;

#[cfg(feature = "cli")]
pub(crate) use batch::Failure;
pub(crate) use batch::{Batch, Outcome};
pub(crate) use owner::Owner;
pub(crate) use pipeline::in_memory;
#[cfg(feature = "cli")]
pub(crate) use preview::plain_png;
pub(crate) use run::Run;
pub(crate) use table::Table;
