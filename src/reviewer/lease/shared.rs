//! Leases at a Valkey or Redis server: one sorted set of holders, scored by when each expires.
//!
//! A thread renews the lease while its call runs. If it cannot, the call is ended before the lease
//! expires, so that the limit holds even when the server goes away.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use redis::{Client, Connection, RedisResult};

const KEY: &str = "gainsay:leases";
const LIFETIME: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(2);
/// Early enough that the call has ended before the lease expires, even after one more slow try.
const GIVE_UP_AFTER: Duration = Duration::from_secs(4);

/// Takes a lease, or renews it. Only the server's clock is read, so machines need not agree on the time.
const TAKE: &str = "
local holder, limit, lifetime = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if not redis.call('ZSCORE', KEYS[1], holder) and redis.call('ZCARD', KEYS[1]) >= limit then return 0 end
redis.call('ZADD', KEYS[1], now + lifetime, holder)
redis.call('PEXPIRE', KEYS[1], lifetime)
return 1";

pub struct LeaseServer {
    client: Client,
    connection: Connection,
    holder: String,
}

pub struct SharedLease {
    /// Closing the channel tells the thread, which renews the lease, to give it back.
    keeper: Option<(Sender<()>, JoinHandle<()>)>,
}

impl LeaseServer {
    pub fn connect(url: &str) -> RedisResult<Self> {
        let client = Client::open(url.trim())?;
        let holder = format!("{}-{:032x}", std::process::id(), fastrand::u128(..));
        Ok(Self { connection: open(&client)?, client, holder })
    }

    pub fn try_take(&mut self, limit: usize) -> RedisResult<bool> {
        let arguments = (&self.holder, limit, LIFETIME.as_millis() as u64);
        redis::cmd("EVAL").arg(TAKE).arg(1).arg(KEY).arg(arguments).query(&mut self.connection)
    }

    /// Renews the lease just taken, until the result is dropped.
    pub fn keep(mut self) -> SharedLease {
        let (sender, dropped) = mpsc::channel();
        let keeper = thread::spawn(move || {
            let mut renewed = Instant::now();
            while dropped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                // With no limit: a server that has restarted must count this running call again.
                if self.try_take(u32::MAX as usize).is_ok() {
                    renewed = Instant::now();
                } else if renewed.elapsed() > GIVE_UP_AFTER {
                    return;
                } else if let Ok(connection) = open(&self.client) {
                    self.connection = connection;
                }
            }
            // If this fails, the lease expires by itself.
            let _ = redis::cmd("ZREM").arg(KEY).arg(&self.holder).exec(&mut self.connection);
        });
        SharedLease { keeper: Some((sender, keeper)) }
    }
}

fn open(client: &Client) -> RedisResult<Connection> {
    let connection = client.get_connection_with_timeout(PATIENCE)?;
    connection.set_read_timeout(Some(PATIENCE))?;
    connection.set_write_timeout(Some(PATIENCE))?;
    Ok(connection)
}

impl SharedLease {
    pub fn is_lost(&self) -> bool {
        self.keeper.as_ref().is_none_or(|(_, keeper)| keeper.is_finished())
    }
}

impl Drop for SharedLease {
    fn drop(&mut self) {
        if let Some((sender, keeper)) = self.keeper.take() {
            drop(sender);
            let _ = keeper.join();
        }
    }
}
