//! The checker, against real Dafny.

mod admission;
#[cfg(target_os = "linux")]
mod containment;
mod convert;
#[cfg(target_os = "linux")]
mod lost_solver;
#[cfg(unix)]
mod passed_over;
mod pool;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod soak;
mod support;
mod trusted;
mod verdicts;
