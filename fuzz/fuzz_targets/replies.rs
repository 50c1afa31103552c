#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| git_rework_audit::fuzzing::replies(bytes));
