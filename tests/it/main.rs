//! The tests that use atlasmith from outside, as a command and as a library. One binary keeps linking short.

mod support;

mod pixels;
