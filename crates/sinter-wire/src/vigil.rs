//! Staying awake for the next request of a server's only busy client.
//!
//! To be put to sleep and woken takes longer than a nearby client needs to send its next statement.
//! With several busy clients the core has better things to do, so then nobody waits like this.

use std::cell::Cell;
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::{Errno, Result};
use rustix::net::{RecvFlags, recv};

const PATIENCE: Duration = Duration::from_micros(100);
/// Each read with no other client's in between earns one credit, and a wait in vain costs this many.
/// So a distant client is seldom waited for.
const PRICE: u32 = 16;
const MAX_CREDIT: u32 = 8 * PRICE;

static LAST_SOCKET: AtomicI32 = AtomicI32::new(-1);

#[derive(Default)]
pub struct Vigil {
    credit: Cell<u32>,
}

impl Vigil {
    /// Goes straight to the kernel: libc's wrapper arms and disarms thread cancellation.
    pub fn receive(&self, socket: &TcpStream, buffer: &mut [u8]) -> Result<usize> {
        let is_alone = LAST_SOCKET.swap(socket.as_raw_fd(), Relaxed) == socket.as_raw_fd();
        self.credit.update(|credit| if is_alone { MAX_CREDIT.min(credit + 1) } else { 0 });
        if self.credit.get() >= PRICE {
            let began = Instant::now();
            while began.elapsed() < PATIENCE {
                match recv(socket, &mut *buffer, RecvFlags::DONTWAIT) {
                    // The client may be waiting for this very core.
                    Err(Errno::AGAIN) => thread::yield_now(),
                    outcome => return Ok(outcome?.0),
                }
            }
            self.credit.update(|credit| credit - PRICE);
        }
        Ok(recv(socket, buffer, RecvFlags::empty())?.0)
    }
}
