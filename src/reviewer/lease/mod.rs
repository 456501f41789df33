//! The limit on calls that run at once. Each call holds a lease, which frees itself if its holder dies.
//!
//! Several agents may each start a review, and a provider's rate limit is shared by all of them. On one
//! machine a lease is a lock on one of a few files. With `limit_url` it is an entry at a server, which
//! `shared` keeps renewing.

mod shared;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use super::Failure;
use crate::{platform, text};

#[derive(Clone)]
pub struct Limit {
    pub calls: usize,
    /// It may hold a password, so nothing that the client library says of it is passed on.
    pub url: Option<String>,
}

pub enum Lease {
    Local { _lock: File },
    Shared(shared::SharedLease),
}

impl Limit {
    /// Waits for as long as it takes: every holder is under a deadline.
    pub fn take(&self, progress: &dyn Fn(&str)) -> Result<Lease, Failure> {
        let Some(url) = &self.url else {
            return self.wait(progress, Duration::from_millis(60), || self.lock_a_slot());
        };
        let mut server = shared::LeaseServer::connect(url).map_err(|_| Failure::NoLease)?;
        let try_take = || match server.try_take(self.calls) {
            Ok(true) => Ok(Some(())),
            Ok(false) => Ok(None),
            Err(_) => Err(Failure::NoLease),
        };
        self.wait(progress, Duration::from_millis(400), try_take)?;
        Ok(Lease::Shared(server.keep()))
    }

    fn wait<T>(
        &self,
        progress: &dyn Fn(&str),
        pause: Duration,
        mut try_take: impl FnMut() -> Result<Option<T>, Failure>,
    ) -> Result<T, Failure> {
        let mut progress = Some(progress);
        loop {
            if let Some(taken) = try_take()? {
                return Ok(taken);
            }
            if let Some(tell) = progress.take() {
                tell(&format!(
                    "waiting for a lease: the limit is {} at once",
                    text::count(self.calls, "call")
                ));
            }
            std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64()));
        }
    }

    /// Inside an agent's sandbox the home folder may be read-only.
    fn lock_a_slot(&self) -> Result<Option<Lease>, Failure> {
        let in_temp = std::env::temp_dir().join(format!("gainsay-leases-{}", platform::user_id()));
        let mut folders =
            platform::state_dir().map(|state| state.join("leases")).into_iter().chain([in_temp]);
        folders.find_map(|folder| self.lock_a_slot_in(&folder).ok()).ok_or(Failure::NoLease)
    }

    fn lock_a_slot_in(&self, folder: &Path) -> std::io::Result<Option<Lease>> {
        platform::create_private_dir(folder)?;
        for slot in 0..self.calls {
            let path = folder.join(slot.to_string());
            let file =
                File::options().append(true).create(true).open(&path).or_else(|_| File::open(&path))?;
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lease::Local { _lock: file })),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(None)
    }
}

impl Lease {
    /// Whether it could not be renewed, so that another machine may be about to get it.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Shared(lease) if lease.is_lost())
    }
}
