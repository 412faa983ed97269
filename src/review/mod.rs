//! `audit` and `diff`: what an atlas costs, and what a change does to it.
//!
//! Each makes a [`Document`], which is then written for a terminal, as Markdown or as a web page.

pub(crate) mod audit;
pub(crate) mod diff;
mod document;
mod html;
mod markdown;
mod picture;

pub(crate) use self::document::Document;
pub(crate) use self::html::is_own_page;
