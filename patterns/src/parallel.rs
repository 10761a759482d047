//! Work on many rules at once, with threads of its own: a pool would be one more crate for the macro's users to build.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// What a thread that reads or checks rules needs.
pub const STACK_BYTES: usize = 16 << 20;

/// Maps `items` in order.
pub(crate) fn on_all_cores<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, map(items.get(place)?)))).collect::<Vec<_>>()
    };
    // Each thread reserves address space for its own heap, which a limit on memory counts.
    let helpers =
        thread::available_parallelism().map_or(1, usize::from).min(items.len()).min(8).saturating_sub(1);
    let mut results = thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (0..helpers).filter_map(start).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
