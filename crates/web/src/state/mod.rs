//! What the page knows, as plain data. Nothing here touches the browser.

pub mod check;
pub mod code;
pub mod draft;
pub mod lemmas;
pub mod marks;
pub mod run;
pub mod sharing;
pub mod trace;
pub mod workspace;
