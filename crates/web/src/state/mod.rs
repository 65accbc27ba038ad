//! What the page knows, as plain data. Nothing here touches the browser.

pub(crate) mod code;
pub(crate) mod draft;
pub(crate) mod encoding;
pub(crate) mod lemmas;
pub(crate) mod marks;
pub(crate) mod run;
pub(crate) mod sharing;
pub(crate) mod trace;
pub(crate) mod workspace;
