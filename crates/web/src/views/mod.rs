//! What can fill the page under the masthead.

mod contracts;
mod course;
mod draft;
mod embed;
mod playground;
mod presenter;
mod sharing;
mod similarity;
mod variants;

pub(crate) use contracts::ContractsView;
pub(crate) use course::CourseView;
pub(crate) use draft::{DraftActions, DraftView, unsaved_notice};
pub(crate) use embed::Embed;
pub(crate) use presenter::Presenter;
pub(crate) use sharing::{SharingActions, session_notices};
pub(crate) use similarity::SimilarityView;
pub(crate) use variants::VariantsView;
