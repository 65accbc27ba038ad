//! The `laurel` binary as users run it, against a real Dafny.

mod bench;
mod contracts;
mod export;
mod fix;
mod folder;
mod grade;
mod java;
#[cfg(target_os = "linux")]
mod limits;
mod links;
#[cfg(unix)]
mod openapi;
mod projects;
mod repair;
#[cfg(unix)]
mod replicas;
mod serve;
mod serve_model;
mod support;
mod trim;
mod trust;
mod workspace;
