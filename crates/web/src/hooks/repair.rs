//! One repair at a time, run in a worker.

use std::rc::Rc;

use js_sys::Date;
use laurel_share::Examples;
use yew::prelude::*;

use crate::services::engine::{self, Job};
use crate::state::run::{LiveRun, Status};
use crate::worker::protocol::{Endpoint, LongTask, Search, Update};

#[derive(Clone)]
pub(crate) struct RepairHandle {
    /// The latest run, which may be about an earlier text: see `Run::fit`.
    pub(crate) run: Option<Rc<LiveRun>>,
    pub(crate) start: Callback<(Endpoint, Search)>,
    pub(crate) cancel: Callback<()>,
    /// Cancels, and leaves no run.
    pub(crate) forget: Callback<()>,
}

impl RepairHandle {
    pub(crate) fn is_searching(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.status == Status::Searching)
    }
}

#[derive(Default)]
struct Latest(Option<Rc<LiveRun>>);

enum Step {
    Start(Rc<LiveRun>),
    /// With the milliseconds since the start.
    Update(u32, Update),
    Cancel,
    Forget,
}

impl Reducible for Latest {
    type Action = Step;

    fn reduce(self: Rc<Self>, step: Step) -> Rc<Self> {
        let mut run = match (&step, &self.0) {
            (Step::Start(run), _) => return Rc::new(Self(Some(run.clone()))),
            (Step::Forget, Some(_)) => return Rc::default(),
            (_, Some(run)) if run.status == Status::Searching => LiveRun::clone(run),
            _ => return self,
        };
        match step {
            Step::Update(at, Update::Event(event)) => run.push(at, event),
            Step::Update(_, Update::Queued(place)) => run.place_in_queue = place,
            Step::Update(_, Update::Ended(Ok(()))) => run.status = Status::Finished,
            Step::Update(_, Update::Ended(Err(why))) => {
                run.status = Status::Failed(why.to_string())
            }
            Step::Cancel => run.status = Status::Cancelled,
            Step::Start(_) | Step::Update(..) | Step::Forget => {}
        }
        Rc::new(Self(Some(run.into())))
    }
}

#[hook]
pub(crate) fn use_repair() -> RepairHandle {
    let latest = use_reducer(Latest::default);
    let job = use_mut_ref(|| None::<Job>);

    let running = job.clone();
    let start =
        use_callback(latest.dispatcher(), move |(endpoint, search): (_, Search), latest| {
            let (latest, began) = (latest.clone(), Date::now());
            let examples =
                if search.examples.is_empty() { Examples::Shared } else { Examples::Private };
            latest.dispatch(Step::Start(Rc::new(LiveRun::new(
                search.program.clone(),
                search.member.clone(),
                examples,
            ))));
            let listen =
                move |update| latest.dispatch(Step::Update((Date::now() - began) as u32, update));
            running.replace(Some(engine::start(LongTask::Repair(endpoint, search), listen)));
        });
    let running = job.clone();
    let stop = use_callback(latest.dispatcher(), move |step, latest| {
        running.take();
        latest.dispatch(step);
    });
    use_effect_with((), move |()| move || drop(job.take()));

    let (cancel, forget) = (stop.reform(|()| Step::Cancel), stop.reform(|()| Step::Forget));
    RepairHandle { run: latest.0.clone(), start, cancel, forget }
}
