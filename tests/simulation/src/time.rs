//! The time that all processes share, and what befalls it: a wall clock that steps by hours, and weeks of downtime.
//!
//! It is the steady clock of `watchpost serve`, so the rest of the simulation may take it for the true time.

use std::time::Duration;

use tokio::time::Instant;
use watchpost_domain::steady_clock::SteadyClock;
use watchpost_domain::time::{DAY, HOUR, MINUTE, Timestamp};

use crate::world::World;

/// How wrong a wall clock is.
#[derive(Clone, Copy, Default)]
pub enum ClockError {
    #[default]
    None,
    Ahead(Duration),
    Behind(Duration),
}

impl ClockError {
    pub fn of_hours(world: &World) -> Self {
        let error = HOUR + world.up_to(5 * HOUR);
        world.pick(&[Self::Ahead(error), Self::Behind(error)])
    }

    pub fn applied_to(self, time: Timestamp) -> Timestamp {
        match self {
            Self::None => time,
            Self::Ahead(error) => time + error,
            Self::Behind(error) => time - error,
        }
    }
}

pub struct Time {
    began: Instant,
    downtime: Duration,
    error: ClockError,
    steady: SteadyClock,
    latest: Timestamp,
}

fn start() -> Timestamp {
    Timestamp::from_secs(1_800_000_000)
}

impl Time {
    pub fn new() -> Self {
        Self {
            began: Instant::now(),
            downtime: Duration::ZERO,
            error: ClockError::None,
            steady: SteadyClock::start(start(), start(), Duration::ZERO),
            latest: start(),
        }
    }

    /// How long things have been running.
    pub fn uptime(&self) -> Duration {
        self.began.elapsed()
    }

    fn wall(&self) -> Timestamp {
        self.error.applied_to(start() + self.uptime() + self.downtime)
    }

    pub fn now(&mut self) -> Timestamp {
        self.latest = self.steady.read(self.wall(), self.uptime());
        self.latest
    }

    fn restart(&mut self) {
        self.steady = SteadyClock::start(self.latest, self.wall(), self.uptime());
    }
}

/// Sets the wall clock wrong and then right again, while all runs or across a restart.
pub async fn step_the_clock(world: &World) {
    for _ in 0..world.weather.clock_steps {
        world.pause(3).await;
        for error in [ClockError::of_hours(world), ClockError::None] {
            world.notes.lock().count("step of the clock");
            world.now();
            world.time.lock().error = error;
            if world.chance(0.5) {
                world.time.lock().restart();
                world.crash_everything();
            }
            // A leap is followed some minutes after it happens.
            for _ in 0..world.pick(&[1, 7]) {
                world.ring_the_queues();
                tokio::time::sleep(MINUTE).await;
            }
        }
    }
}

/// Stops everything for days or weeks, with work at every stage.
pub async fn go_down(world: &World) {
    if !world.weather.goes_down {
        return;
    }
    world.pause(2).await;
    // A request that is sent again after a day would count as a new one.
    let _no_requests = world.requests.write().await;
    world.notes.lock().count("downtime");
    world.now();
    let downtime = DAY * world.pick(&[4, 8, 21, 35]);
    {
        let mut time = world.time.lock();
        time.downtime += downtime;
        time.restart();
    }
    world.crash_everything();
    if world.weather.loses {
        world.stream.clear();
        world.queues.iter().for_each(|queue| queue.clear());
    }
    world.ring_the_queues();
}
