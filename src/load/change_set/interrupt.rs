//! Putting off an interrupt until what was made in the account has been removed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[cfg(unix)]
const SIGNALS: &[i32] = &[SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[SIGINT, SIGTERM];

struct Handlers {
    /// While this is set, a signal ends the process as it always does.
    is_idle: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    received: Arc<AtomicUsize>,
    turn: Mutex<()>,
}

/// A handler cannot be taken away again, so there is one set for the process.
static HANDLERS: LazyLock<std::io::Result<Handlers>> = LazyLock::new(|| {
    let handlers = Handlers { is_idle: Arc::new(true.into()), received: Arc::default(), turn: Mutex::default() };
    for &signal in SIGNALS {
        flag::register_conditional_default(signal, Arc::clone(&handlers.is_idle))?;
        flag::register_usize(signal, Arc::clone(&handlers.received), signal as usize)?;
    }
    Ok(handlers)
});

/// While this lives, a signal is only noted. When it is dropped, that signal ends the process.
pub(super) struct Postponed {
    handlers: &'static Handlers,
    _turn: MutexGuard<'static, ()>,
}

impl Postponed {
    pub fn from_now() -> Result<Self, String> {
        let handlers = HANDLERS.as_ref().map_err(|error| format!("cannot watch for an interrupt: {error}"))?;
        let turn = handlers.turn.lock().unwrap_or_else(PoisonError::into_inner);
        handlers.is_idle.store(false, SeqCst);
        Ok(Self { handlers, _turn: turn })
    }

    pub fn check(&self) -> Result<(), String> {
        if self.handlers.received.load(SeqCst) == 0 { Ok(()) } else { Err("interrupted".to_owned()) }
    }

    /// `errors` as one. After an interrupt no report follows, so it is printed here.
    pub fn last_words(&self, errors: Vec<String>) -> String {
        let text = errors.join("; ");
        if self.check().is_err() {
            eprintln!("error: {text}");
        }
        text
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        self.handlers.is_idle.store(true, SeqCst);
        if let signal @ 1.. = self.handlers.received.load(SeqCst) {
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
