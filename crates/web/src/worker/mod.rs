//! The worker's side: everything that could keep the page from answering a keystroke.

pub mod protocol;
mod proxy;
mod tasks;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::{AbortHandle, abortable};
use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use protocol::{Reply, Request, Task, Update};

type Jobs = Rc<RefCell<BTreeMap<u32, AbortHandle>>>;

pub(crate) fn serve() {
    let jobs = Jobs::default();
    let listener = EventListener::new(&scope(), "message", move |event| {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        let Request { id, task } = serde_json::from_str(&json).expect("the page sends requests");
        if let Some(task) = task {
            start(jobs.clone(), id, task);
        } else if let Some(job) = jobs.borrow_mut().remove(&id) {
            job.abort();
        }
    });
    listener.forget();
}

fn start(jobs: Jobs, id: u32, task: Task) {
    let send = move |update| {
        let json = serde_json::to_string(&Reply { id, update }).expect("a reply is plain data");
        scope().post_message(&json.into()).expect("text can be posted");
    };
    let (job, handle) = abortable(async move { tasks::perform(task, &send).await });
    jobs.borrow_mut().insert(id, handle);
    spawn_local(async move {
        if let Ok(result) = job.await {
            jobs.borrow_mut().remove(&id);
            send(Update::Ended(result));
        }
    });
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
