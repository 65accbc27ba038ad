//! The page's side of the workers. The search has one of its own, so that errors still follow the
//! typing while examples are being ranked, and so that the first load is without its code. So
//! has Java. The grader's runs the page's own module.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_events::EventListener;
use laurel_core::verify::VerifierError;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

use crate::state::table::Table;
use crate::worker::protocol::{GradeTask, JavaTask, LongTask, Reply, Request, Task, Update};

#[wasm_bindgen(js_namespace = laurel)]
extern "C" {
    #[wasm_bindgen(js_name = spawnWorker)]
    fn spawn_worker(module: &str) -> Worker;
}

thread_local! {
    static LANES: [Rc<Lane>; 4] = [Module::Playground, Module::Search, Module::Java, Module::Grader]
        .map(|module| Rc::new(Lane { module, ..Lane::default() }));
}

/// The part of the code that a worker runs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Module {
    #[default]
    Playground,
    Search,
    Java,
    Grader,
}

impl Module {
    pub(crate) fn name(self) -> &'static str {
        ["playground", "search", "java", "grader"][self as usize]
    }

    fn lane(self) -> Rc<Lane> {
        LANES.with(|lanes| lanes[self as usize].clone())
    }
}

/// What one of the workers can do.
pub(crate) trait Work: Serialize {
    const MODULE: Module;
}

impl Work for Task {
    const MODULE: Module = Module::Playground;
}

impl Work for LongTask {
    const MODULE: Module = Module::Search;
}

impl Work for JavaTask {
    const MODULE: Module = Module::Java;
}

impl Work for GradeTask {
    const MODULE: Module = Module::Grader;
}

/// Has a worker perform `task`. No update arrives once the job is dropped.
pub(crate) fn start<T: Work>(task: T, on_update: impl Fn(Update) + 'static) -> Job {
    let lane = T::MODULE.lane();
    let id = lane.last_id.get() + 1;
    lane.last_id.set(id);
    lane.jobs.borrow_mut().insert(id, Rc::new(on_update));
    lane.post(&Request { id, task: Some(task) });
    Job { lane, id }
}

/// Starts a worker ahead of its first task.
pub(crate) fn warm_up(module: Module) {
    module.lane().worker();
}

#[must_use = "dropping a job cancels it"]
pub(crate) struct Job {
    lane: Rc<Lane>,
    id: u32,
}

impl Drop for Job {
    fn drop(&mut self) {
        let unfinished = self.lane.jobs.borrow_mut().remove(&self.id);
        if unfinished.is_none() {
            return;
        }
        // A worker that is computing reads no messages, so it is ended if it has no other job.
        if self.lane.module == Module::Search && self.lane.jobs.borrow().is_empty() {
            self.lane.end_worker();
        } else {
            self.lane.post(&Request::<()> { id: self.id, task: None });
        }
    }
}

type Listener = Rc<dyn Fn(Update)>;

#[derive(Default)]
struct Lane {
    module: Module,
    worker: RefCell<Option<Worker>>,
    jobs: RefCell<Table<u32, Listener>>,
    last_id: Cell<u32>,
}

impl Lane {
    fn post(self: &Rc<Self>, request: &Request<impl Serialize>) {
        let json = serde_json::to_string(request).expect("a request is plain data");
        self.worker().post_message(&json.into()).expect("text can be posted");
    }

    fn worker(self: &Rc<Self>) -> Worker {
        let spawn = || {
            let worker = spawn_worker(self.module.name());
            let lane = self.clone();
            EventListener::new(&worker, "message", move |event| lane.receive(event)).forget();
            let lane = self.clone();
            EventListener::new(&worker, "error", move |_| lane.give_up()).forget();
            worker
        };
        self.worker.borrow_mut().get_or_insert_with(spawn).clone()
    }

    fn receive(&self, event: &web_sys::Event) {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        let Reply { id, update } = serde_json::from_str(&json).expect("workers send replies");
        let listener = match update {
            Update::Ended(_) => self.jobs.borrow_mut().remove(&id),
            _ => self.jobs.borrow().get(&id).cloned(),
        };
        if let Some(listener) = listener {
            listener(update);
        }
    }

    /// The next job gets a new one.
    fn end_worker(&self) {
        if let Some(worker) = self.worker.take() {
            worker.terminate();
        }
    }

    /// Fails the jobs of a worker that crashed or did not load.
    fn give_up(&self) {
        self.end_worker();
        let message = "The page's worker crashed, or could not be fetched from the server.";
        for listener in self.jobs.take().into_values() {
            listener(Update::Ended(Err(VerifierError::Crashed(message.into()))));
        }
    }
}
