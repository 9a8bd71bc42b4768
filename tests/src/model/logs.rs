//! Counts the lines that the functions would log.

use std::cell::Cell;
use std::io;

use tracing::subscriber::DefaultGuard;

/// What CloudWatch Logs adds to each line when it bills.
pub const BYTES_PER_LINE: u64 = 26;

thread_local! {
    static BYTES_AND_ERRORS: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

struct Counter;

impl io::Write for Counter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        let is_error = text.contains(r#""level":"ERROR""#);
        if std::env::var_os("MODEL_LOG").is_some() {
            eprint!("{text}");
        }
        BYTES_AND_ERRORS.with(|counts| {
            counts.update(|(bytes, errors)| (bytes + BYTES_PER_LINE + line.len() as u64, errors + u64::from(is_error)));
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// With `MODEL_LOG` set, they are printed too.
pub fn count_on_this_thread() -> DefaultGuard {
    let lines = tracing_subscriber::fmt().json().flatten_event(true).with_current_span(false).with_target(false);
    tracing::subscriber::set_default(lines.with_max_level(tracing::Level::INFO).with_writer(|| Counter).finish())
}

/// The bytes, and the lines at the level of an error, since the last call.
pub fn take_counts() -> (u64, u64) {
    BYTES_AND_ERRORS.take()
}
