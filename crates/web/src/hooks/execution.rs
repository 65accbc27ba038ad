//! One run of the user's program at a time: the proxy translates it, and the browser runs it.

use std::rc::Rc;

use laurel_api::Conversion;
use yew::prelude::*;

use crate::services::engine::{self, Job};
use crate::services::runner::Runner;
use crate::state::execution::{Execution, Stage};
use crate::state::workspace::Program;
use crate::worker::protocol::{Endpoint, Task, Update};

/// The program, and how to translate it or why it cannot be run.
type Order = (Rc<Program>, Result<(Endpoint, Conversion), String>);

#[derive(Clone, PartialEq)]
pub(crate) struct ExecutionHandle {
    pub(crate) latest: Option<Rc<Execution>>,
    pub(crate) start: Callback<Order>,
    pub(crate) stop: Callback<()>,
    /// Stops it, and forgets it.
    pub(crate) close: Callback<()>,
}

#[derive(Default)]
struct Latest(Option<Rc<Execution>>);

enum News {
    Opened(Rc<Program>),
    Output(String),
    Reached(Stage),
    Closed,
}

impl Reducible for Latest {
    type Action = News;

    fn reduce(self: Rc<Self>, news: News) -> Rc<Self> {
        let under_way = self.0.as_deref().filter(|execution| execution.is_under_way()).cloned();
        let execution = match (news, under_way) {
            (News::Opened(program), _) => {
                Execution { program, output: String::new(), stage: Stage::Translating }
            }
            (News::Output(text), Some(old)) => Execution { output: old.output + &text, ..old },
            (News::Reached(stage), Some(old)) => Execution { stage, ..old },
            (News::Closed, _) if self.0.is_some() => return Rc::default(),
            _ => return self,
        };
        Rc::new(Self(Some(execution.into())))
    }
}

/// Dropping it ends both.
#[derive(Default)]
struct UnderWay {
    translation: Option<Job>,
    runner: Option<Runner>,
}

#[hook]
pub(crate) fn use_execution() -> ExecutionHandle {
    let latest = use_reducer(Latest::default);
    let under_way = use_mut_ref(UnderWay::default);

    let (news, work) = (latest.dispatcher(), under_way.clone());
    let start = Callback::from(move |(program, order): Order| {
        work.take();
        news.dispatch(News::Opened(program.clone()));
        let (endpoint, entry) = match order {
            Ok(order) => order,
            Err(why) => return news.dispatch(News::Reached(Stage::Failed(why))),
        };
        let (news, later) = (news.clone(), work.clone());
        let listen = move |update| match update {
            Update::Converted(script) => {
                news.dispatch(News::Reached(Stage::Running));
                later.borrow_mut().runner = Some(run(&script, &news));
            }
            Update::Ended(Err(why)) => news.dispatch(News::Reached(Stage::Failed(why.to_string()))),
            _ => {}
        };
        let job = engine::start(Task::Convert(endpoint, program, entry), listen);
        work.borrow_mut().translation = Some(job);
    });
    let (news, work) = (latest.dispatcher(), under_way.clone());
    let end = Callback::from(move |last| {
        work.take();
        news.dispatch(last);
    });
    use_effect_with((), move |()| move || drop(under_way.take()));

    ExecutionHandle {
        latest: latest.0.clone(),
        start,
        stop: end.reform(|()| News::Reached(Stage::Stopped)),
        close: end.reform(|()| News::Closed),
    }
}

fn run(script: &str, news: &UseReducerDispatcher<Latest>) -> Runner {
    let (output, ending) = (news.clone(), news.clone());
    Runner::start(
        script,
        move |text| output.dispatch(News::Output(text)),
        move |why| ending.dispatch(News::Reached(why.map_or(Stage::Finished, Stage::Failed))),
    )
}
