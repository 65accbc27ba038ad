//! The parts of the page. Their looks are in static/styles.

pub(crate) mod alignment;
pub(crate) mod code;
pub(crate) mod comparison;
pub(crate) mod connect;
pub(crate) mod dialog;
pub(crate) mod drafts;
pub(crate) mod editor;
pub(crate) mod files;
pub(crate) mod gallery;
mod icon;
pub(crate) mod maker;
pub(crate) mod members;
pub(crate) mod model;
pub(crate) mod notices;
pub(crate) mod open;
pub(crate) mod outline;
pub(crate) mod panes;
pub(crate) mod picker;
pub(crate) mod prompt;
pub(crate) mod qr;
mod removed;
pub(crate) mod replay;
pub(crate) mod settings;
pub(crate) mod share;
pub(crate) mod widgets;
