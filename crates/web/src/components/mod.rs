//! The parts of the page. Their looks are in static/styles.

pub mod alignment;
pub mod code;
pub mod comparison;
pub mod connect;
pub mod dialog;
pub mod drafts;
pub mod editor;
pub mod files;
pub mod gallery;
mod icon;
pub mod maker;
pub mod members;
pub mod model;
pub mod notices;
pub mod open;
pub mod outline;
pub mod panes;
pub mod picker;
pub mod prompt;
pub mod qr;
pub mod replay;
pub mod settings;
pub mod share;
pub mod widgets;
