//! A progress bar on standard error, for runs that last long enough to need one.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);
const WIDTH: usize = 30;
const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(Default)]
pub(super) struct Progress {
    total_files: usize,
    files: AtomicUsize,
    objects: AtomicUsize,
}

impl Progress {
    pub fn new(total_files: usize) -> Self {
        Self { total_files, ..Self::default() }
    }

    pub fn file_done(&self) {
        self.files.fetch_add(1, Relaxed);
    }

    pub fn objects_done(&self, objects: usize) {
        self.objects.fetch_add(objects, Relaxed);
    }

    /// Does `work`, with the bar on show while it lasts.
    pub fn shown_if<T>(&self, is_wanted: bool, work: impl FnOnce() -> T) -> T {
        if !is_wanted {
            return work();
        }
        std::thread::scope(|scope| {
            let (_working, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut pause = DELAY;
                // A terminal that has gone away is no reason to stop the run.
                while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    _ = write!(std::io::stderr(), "{CLEAR_LINE}{}", self.line());
                    pause = REFRESH;
                }
                if pause == REFRESH {
                    _ = write!(std::io::stderr(), "{CLEAR_LINE}");
                }
            });
            work()
        })
    }

    fn line(&self) -> String {
        let (files, objects) = (self.files.load(Relaxed), self.objects.load(Relaxed));
        let bar = "=".repeat(WIDTH * files / self.total_files.max(1));
        format!("[{bar:WIDTH$}] {files}/{} files, {objects} objects", self.total_files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_with_the_files() {
        let progress = Progress::new(3);
        progress.file_done();
        progress.objects_done(7);
        assert_eq!(progress.line(), "[==========                    ] 1/3 files, 7 objects");
    }
}
