//! Grades an answer that the student left before its check had ended. It draws nothing.

use std::rc::Rc;

use laurel_course::Exercise;
use yew::prelude::*;

use super::Work;
use crate::hooks::{use_grade, use_proxy};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) exercise: Rc<Exercise>,
    pub(super) work: Work,
}

#[component]
pub(super) fn Unchecked(Props { exercise, work }: &Props) -> Html {
    let text = work.notebook.answer(exercise).text;
    let endpoint = use_proxy().endpoint(exercise.settings.dafny);
    let grade = use_grade(exercise, &text, endpoint).and_then(Result::ok);
    let (exercise, work) = (exercise.clone(), work.clone());
    use_effect_with(grade, move |grade| {
        let Some(grade) = grade else { return };
        work.change(&exercise, |answer| {
            if answer.text == text {
                answer.points = Some(grade.earned());
            }
        });
    });
    Html::default()
}
