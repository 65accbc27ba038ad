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

pub(crate) use answer::use_answer;
pub(crate) use check::{Check, Progress, use_check};
pub(crate) use draft::{DraftHandle, use_draft};
pub(crate) use grade::use_grade;
pub(crate) use model::{ModelChoice, use_model_choice};
pub(crate) use prompt::{Preview, use_prompt_preview};
pub(crate) use proxy::{Connection, Proxy, own_proxy, use_proxy, use_proxy_at};
pub(crate) use question::use_question;
pub(crate) use repair::{RepairHandle, use_repair, use_stopped_runs};
pub(crate) use replay::{Replay, use_replay};
pub(crate) use saving::{use_leave_guard, use_saving};
pub(crate) use session::{Session, use_session};
pub(crate) use shortcut::use_shortcut;
pub(crate) use subject::{Subject, use_subject};
pub(crate) use theme::use_theme;
