//! Trying one way after another.

use anyhow::{Result, bail};

/// A way to get something, under the name that an error gives it.
pub type Route<'a, T> = (&'a str, &'a dyn Fn() -> Result<T>);

/// The result of the first route that works, or an error that says why each one did not.
pub fn first_route<T>(wanted: &str, routes: &[Route<T>], advice: &str) -> Result<T> {
    let mut reasons = String::new();
    for (name, route) in routes {
        match route() {
            Ok(found) => return Ok(found),
            Err(error) => {
                let reason = format!("{error:#}").replace('\n', "\n    ");
                reasons += &format!("\n  - {name}: {reason}");
            }
        }
    }
    bail!("cannot get {wanted}{reasons}\n{advice}")
}
