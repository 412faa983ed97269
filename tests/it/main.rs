//! The tests that use atlasmith from outside, as a command and as a library. One binary keeps linking short.

mod support;

mod command;
mod config;
mod inputs;
mod layouts;
mod output;
mod rust_module;
mod variants;
mod watch;

mod pixels;
