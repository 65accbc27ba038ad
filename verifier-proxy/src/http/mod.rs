//! The routes of [`laurel_api`] and the page, for anyone who has the link.
//!
//! A request passes the checks on its site (`access`), is given a client (`clients`), counts against
//! that client's rate (`rate`), and if it needs Dafny waits its turn (`queue`). Nothing that a
//! client sends is ever logged.
//!
//! Replicas keep rates, the model's budget (`allowance`) and reports (`verdicts`) in `valkey`.

mod access;
mod allowance;
mod app;
mod assets;
mod body;
mod check;
mod clients;
mod convert;
mod error;
mod limits;
mod listen;
mod metrics;
mod page;
mod queue;
mod rate;
mod refusal;
mod relay;
mod routes;
mod sample;
mod schedule;
mod scrape;
mod secret;
mod server;
mod valkey;
mod verdicts;

pub use access::{Access, Origin};
pub use app::Course;
pub use assets::Page;
pub use error::StartError;
pub use limits::Limits;
pub use server::{Config, Replicas, Server};
