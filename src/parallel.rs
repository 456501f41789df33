//! Spreads work over the cores.
//!
//! Scoped threads take items from one queue, so a slow item holds up no other. There is no pool: most
//! runs are over in milliseconds, and small work stays on the caller's thread.

use std::sync::{LazyLock, Mutex};

/// Asking takes several system calls.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The results in the order of `items`. At most `useful_threads` work, the caller's among them.
pub fn map<I: Send, T: Send>(
    items: impl Iterator<Item = I> + Send,
    useful_threads: usize,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    if useful_threads <= 1 {
        return items.map(work).collect();
    }
    let queue = Mutex::new(items.enumerate());
    let next = || queue.lock().expect("taking an item does not panic").next();
    let drain = || {
        let mut done = Vec::new();
        while let Some((position, item)) = next() {
            done.push((position, work(item)));
        }
        done
    };
    let threads = useful_threads.min(*CORES);
    let mut done = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(drain)).collect();
        let mut done = drain();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, result)| result).collect()
}
