//! Builds.

pub(crate) mod batch;
mod budget;
mod cache;
pub(crate) mod describe;
mod job;
pub(crate) mod layout;
mod owner;
pub(crate) mod pipeline;
