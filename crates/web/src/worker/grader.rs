//! What a [`GradeTask`] does. Only the classroom's module holds this code.

use laurel_core::verify::VerifierError;
use laurel_course::{Grading, Rung};

use super::protocol::{GradeTask, Update};

pub(crate) async fn perform(
    GradeTask(endpoint, exercise, text): GradeTask,
    send: &dyn Fn(Update),
) -> Result<(), VerifierError> {
    let mut grading = Grading::new(&exercise, &text);
    grading.prove_all(&endpoint).await?;
    // A course with no hints may be assessed, and then the search is not served.
    if grading.awaits_comparison() && exercise.settings.ladder > Rung::None {
        send(Update::AwaitsComparison);
    } else {
        send(Update::Graded(grading.grade()));
    }
    Ok(())
}
