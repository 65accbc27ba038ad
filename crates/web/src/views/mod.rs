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

pub use contracts::ContractsView;
pub use course::CourseView;
pub use draft::{DraftActions, DraftView};
pub use embed::Embed;
pub use playground::Playground;
pub use presenter::Presenter;
pub use sharing::{SharingActions, session_notices};
pub use similarity::SimilarityView;
pub use variants::VariantsView;
