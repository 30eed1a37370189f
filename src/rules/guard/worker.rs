//! Keeping Guard's panics, its deep recursion and its endless loops away from the run.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, mpsc};
use std::thread;
use std::time::Duration;

const NAME: &str = "guard";
const MOST_SECONDS: u64 = 30;
/// Enough for the deepest rules that the limits admit. Only what is used is ever mapped.
const STACK_BYTES: usize = 64 << 20;

/// Completes "Guard …".
pub(super) fn too_slow() -> String {
    format!("passes the limit of {MOST_SECONDS} seconds")
}

/// Does `work` on a thread of its own, which is left behind if it takes too long. The error completes "Guard …".
pub(super) fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    silence_panics();
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().name(NAME.to_owned()).stack_size(STACK_BYTES);
    thread.spawn(move || drop(sender.send(catching(work)))).map_err(|error| format!("cannot start: {error}"))?;
    receiver.recv_timeout(Duration::from_secs(MOST_SECONDS)).map_err(|_| too_slow())?
}

/// The error completes "Guard …".
pub(super) fn catching<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        format!("fails within itself: {}", text.unwrap_or_default())
    })
}

/// A panic here becomes a finding, so the program's hook is not told of it.
fn silence_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let others = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(NAME) {
                others(panic);
            }
        }));
    });
}
