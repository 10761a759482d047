//! Holds signals back while a temporary file exists.

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

struct Handlers {
    /// Whether a signal ends the process at once.
    is_open: Arc<AtomicBool>,
    /// The last signal that came, or 0.
    pending: Arc<AtomicUsize>,
}

impl Handlers {
    fn install() -> io::Result<Handlers> {
        let handlers = Handlers { is_open: Arc::new(true.into()), pending: Arc::default() };
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            flag::register_usize(signal, handlers.pending.clone(), signal as usize)?;
            flag::register_conditional_default(signal, handlers.is_open.clone())?;
        }
        // Once this is caught, a write past `ulimit -f` fails like any other.
        flag::register(SIGXFSZ, Arc::default())?;
        Ok(handlers)
    }
}

/// Runs `work`, which must be brief. A signal that comes meanwhile ends the process afterwards.
pub fn held_back(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    static HANDLERS: OnceLock<io::Result<Handlers>> = OnceLock::new();
    let handlers = HANDLERS.get_or_init(Handlers::install).as_ref().map_err(io::Error::kind)?;
    handlers.is_open.store(false, SeqCst);
    let result = work();
    handlers.is_open.store(true, SeqCst);
    match handlers.pending.load(SeqCst) {
        0 => result,
        signal => low_level::emulate_default_handler(signal as i32),
    }
}
