#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| kube_validate::fuzzing::cursor(input));
