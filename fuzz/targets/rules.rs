#![no_main]

// The matcher catches its parser's panics, which the fuzzer's own hook would not let it. One that escapes still counts.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| autopilot_fuzz::rules(bytes));
