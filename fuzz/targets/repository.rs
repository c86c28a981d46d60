#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| autopilot_fuzz::repository(bytes));
