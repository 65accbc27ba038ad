//! State that lives as long as a component, joined to the services that feed it.

mod answer;
mod check;
mod draft;
mod grade;
mod model;
mod prompt;
mod proxy;
mod question;
mod repair;
mod replay;
mod saving;
mod session;
mod shortcut;
mod subject;
mod theme;

pub use answer::use_answer;
pub use check::{Check, Progress, use_check};
pub use draft::{DraftHandle, use_draft};
pub use grade::use_grade;
pub use model::{ModelChoice, use_model_choice};
pub use prompt::{Preview, use_prompt_preview};
pub use proxy::{Connection, Proxy, own_proxy, use_proxy, use_proxy_at};
pub use question::{Inquiry, use_question};
pub use repair::{RepairHandle, use_repair};
pub use replay::{Replay, use_replay};
pub use saving::{use_leave_guard, use_saving};
pub use session::{Opened, Session, use_session};
pub use shortcut::use_shortcut;
pub use subject::{Subject, use_subject};
pub use theme::use_theme;
