//! What the page knows, as plain data. Nothing here touches the browser.

pub(crate) mod code;
pub(crate) mod draft;
pub(crate) mod encoding;
pub(crate) mod execution;
pub(crate) mod lemmas;
pub(crate) mod marks;
pub(crate) mod names;
pub(crate) mod run;
pub(crate) mod sharing;
pub(crate) mod slips;
pub(crate) mod stepping;
pub(crate) mod sweep;
pub(crate) mod table;
pub(crate) mod trace;
pub(crate) mod workspace;
