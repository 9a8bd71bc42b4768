//! Requests to stop. The first still leaves time to clean up.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Signal,
    is_stopping: bool,
    is_urgent: bool,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: signal(SignalKind::hangup())?,
            is_stopping: false,
            is_urgent: false,
        })
    }

    /// Returns once there has been any signal.
    pub async fn stop(&mut self) {
        if !self.is_stopping {
            tokio::select! {
                _ = self.interrupt.recv() => {}
                _ = self.terminate.recv() => {}
                _ = self.hangup.recv() => {}
            }
            self.is_stopping = true;
        }
    }

    /// Returns once Ctrl-C has followed that. The others do not count, since a closing terminal may send two.
    pub async fn stop_at_once(&mut self) {
        self.stop().await;
        if !self.is_urgent {
            self.interrupt.recv().await;
            self.is_urgent = true;
        }
    }
}
