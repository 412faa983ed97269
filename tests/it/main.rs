//! The tests that use atlasmith from outside, as a command and as a library. One binary keeps linking short.

mod support;

mod architecture;
mod art;
mod budgets;
mod command;
mod config;
mod diagnostics;
mod editor;
mod engine_habits;
mod engine_needs;
mod exceptions;
mod existing;
mod explain;
mod file_names;
mod formats;
mod godot_imports;
mod gpu_files;
mod inputs;
mod layouts;
mod mipmaps;
mod mlem;
mod more_engines;
mod output;
mod overlays;
mod page_files;
mod pixels;
mod released;
mod rust_module;
mod scripts;
mod shapes;
mod tables;
mod targets;
mod team;
mod variants;
mod watch;
