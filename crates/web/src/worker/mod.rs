//! The workers' side: everything that could keep the page from answering a keystroke.

pub(crate) mod assistant;
mod contracts;
pub(crate) mod grader;
pub(crate) mod java;
pub(crate) mod protocol;
mod proxy;
pub(crate) mod search;
pub(crate) mod tasks;

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::future::{AbortHandle, abortable};
use gloo_events::EventListener;
use laurel_core::verify::VerifierError;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::state::table::Table;
use protocol::{Reply, Request, Update};

/// Has `perform` do each task that the page sends, until the page cancels it.
pub(crate) fn serve<T: DeserializeOwned + 'static>(
    perform: impl AsyncFn(T, &dyn Fn(Update)) -> Result<(), VerifierError> + Copy + 'static,
) {
    let jobs: Rc<RefCell<Table<u32, AbortHandle>>> = Rc::default();
    let listener = EventListener::new(&scope(), "message", move |event| {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        let Request { id, task } = serde_json::from_str(&json).expect("the page sends requests");
        let Some(task) = task else {
            jobs.borrow_mut().remove(&id).inspect(AbortHandle::abort);
            return;
        };
        let (job, handle) = abortable(async move { perform(task, &|u| send(id, u)).await });
        jobs.borrow_mut().insert(id, handle);
        let jobs = jobs.clone();
        spawn_local(async move {
            if let Ok(result) = job.await {
                jobs.borrow_mut().remove(&id);
                send(id, Update::Ended(result));
            }
        });
    });
    listener.forget();
}

fn send(id: u32, update: Update) {
    let json = serde_json::to_string(&Reply { id, update }).expect("a reply is plain data");
    scope().post_message(&json.into()).expect("text can be posted");
}

pub(crate) fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
