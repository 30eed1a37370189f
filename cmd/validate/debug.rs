//! `--debug`: the library's log, on standard error.

use std::io::{self, Write};

use log::{LevelFilter, Log, Metadata, Record};

struct Stderr;

impl Log for Stderr {
    /// Other crates' lines may hold a URL with its password.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("kube_validate")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            _ = writeln!(io::stderr(), "debug: {}", kube_validate::for_log(&record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub(crate) fn turn_on() {
    if log::set_logger(&Stderr).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}
