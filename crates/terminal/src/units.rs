//! Quantities as they are written on the command line.

use std::time::Duration;

const YEAR: f64 = 365.0 * 24.0 * 3600.0;

/// A positive number of seconds. Anything past a year is as good as for ever.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or("expected a number of seconds greater than 0")?;
    Ok(Duration::from_secs_f64(seconds.min(YEAR)))
}
