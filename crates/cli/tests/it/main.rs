//! The `laurel` binary as users run it, against a real Dafny.

mod bench;
mod brittle;
#[cfg(unix)]
mod ci;
mod class;
mod contracts;
mod course;
mod editor;
mod export;
mod fix;
mod folder;
mod grade;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod gradescope;
mod java;
#[cfg(target_os = "linux")]
mod limits;
mod links;
mod marks;
#[cfg(unix)]
mod openapi;
mod projects;
mod reference;
mod repair;
#[cfg(unix)]
mod replicas;
mod serve;
mod serve_model;
mod snapshots;
mod support;
mod trim;
mod trust;
#[cfg(unix)]
mod watch;
mod workspace;
