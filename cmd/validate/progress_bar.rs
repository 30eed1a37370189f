//! A progress bar on standard error, for runs that last long enough to need one.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use kube_validate::Progress;

const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);
const WIDTH: usize = 30;
const CLEAR_LINE: &str = "\r\x1b[K";

/// Does `work`, with the bar on show while it lasts.
pub(crate) fn shown_during<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut pause = DELAY;
            // A terminal that has gone away is no reason to stop the run.
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let line = line(progress.files_done(), progress.files(), progress.objects_done());
                _ = write!(std::io::stderr(), "{CLEAR_LINE}{line}");
                pause = REFRESH;
            }
            if pause == REFRESH {
                _ = write!(std::io::stderr(), "{CLEAR_LINE}");
            }
        });
        work()
    })
}

fn line(done: usize, files: usize, objects: usize) -> String {
    if files == 0 && objects == 0 {
        return "rendering…".to_owned();
    }
    let bar = "=".repeat(WIDTH * done / files.max(1));
    let objects = if objects == 0 { String::new() } else { format!(", {objects} objects") };
    format!("[{bar:WIDTH$}] {done}/{files} files{objects}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bar_fills_with_the_files() {
        assert_eq!(super::line(1, 3, 7), "[==========                    ] 1/3 files, 7 objects");
    }
}
