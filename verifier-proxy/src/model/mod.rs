//! Clients for language models: Anthropic, Ollama, and servers with OpenAI's API.
//!
//! The key goes into one request header and nowhere else. The types that hold it have no `Debug`,
//! redirects are not followed, and it is taken out of whatever a server sends back.

mod choice;
mod client;
mod config;
mod exchange;
mod meter;
mod request;
mod response;
mod server;
#[cfg(test)]
mod tests;

pub use choice::{Choice, Provider};
pub use client::Client;
pub use config::Config;
pub use meter::Meter;
pub(crate) use meter::prompt_bytes;
pub use server::Server;
