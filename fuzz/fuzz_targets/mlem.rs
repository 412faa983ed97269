#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| atlasmith::fuzzing::mlem(text));
