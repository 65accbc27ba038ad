//! Java on the command line: the commands for its contracts.

pub(crate) mod annotate;
pub(crate) mod check;
pub(crate) mod dataset;
mod openjml;
