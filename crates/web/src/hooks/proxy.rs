//! The connection to the proxy, which the app shares with every view as a context.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use laurel_api::{Info, ModelInfo};
use laurel_core::verify::DafnyVersion;
use wasm_bindgen_futures::spawn_local;
use web_sys::Url;
use yew::prelude::*;

use crate::services::{engine, site, window};
use crate::worker::protocol::{Endpoint, Task, Update};

const RECONNECT_MS: u32 = 4000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Proxy {
    /// An absolute address that ends in `/`, or `None` for a page that has no proxy.
    pub(crate) base: Option<String>,
    pub(crate) connection: Connection,
    /// Whether it is down only for this site, whose pages it has not been told to serve.
    pub(crate) refuses_this_site: bool,
    pub(crate) point_at: Callback<Option<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Connection {
    Absent,
    Connecting,
    Ready {
        info: Rc<Info>,
        token: String,
    },
    /// It is tried again every few seconds.
    Down(String),
}

impl Proxy {
    pub(crate) fn info(&self) -> Option<&Info> {
        match &self.connection {
            Connection::Ready { info, .. } => Some(info),
            _ => None,
        }
    }

    pub(crate) fn model(&self) -> Option<&ModelInfo> {
        self.info()?.model.as_ref()
    }

    /// The way to the Dafny that is `wanted` or, if the proxy lacks it, to the proxy's default.
    pub(crate) fn endpoint(&self, wanted: Option<DafnyVersion>) -> Option<Endpoint> {
        let Connection::Ready { info, token } = &self.connection else { return None };
        let offered = wanted.filter(|version| info.dafny.contains(version));
        let dafny = offered.or(info.dafny.first().copied())?;
        Some(Endpoint { base: self.base.clone()?, token: token.clone(), dafny })
    }
}

/// The address of the proxy that served this page.
pub(crate) fn own_proxy() -> Option<String> {
    Some(Url::new_with_base(".", &window().location().href().ok()?).ok()?.href())
}

#[hook]
pub(crate) fn use_proxy() -> Proxy {
    use_context().expect("the app provides the proxy")
}

/// Connects to `initial`, and later to wherever the result is pointed.
#[hook]
pub(crate) fn use_proxy_at(initial: fn() -> Option<String>) -> Proxy {
    let base = use_state_eq(initial);
    let answer = use_state(|| None::<(String, Connection)>);
    let attempt = use_state(|| 0_u32);

    let set_answer = answer.setter();
    use_effect_with(((*base).clone(), *attempt), move |(base, _)| {
        let job = base.clone().map(|base| {
            engine::start(Task::Connect(base.clone()), move |update| {
                let connection = match update {
                    Update::Connected { info, token } => {
                        Connection::Ready { info: info.into(), token }
                    }
                    Update::Ended(Err(error)) => Connection::Down(error.to_string()),
                    _ => return,
                };
                set_answer.set(Some((base.clone(), connection)));
            })
        });
        move || drop(job)
    });

    let connection = match (&*base, &*answer) {
        (None, _) => Connection::Absent,
        (Some(base), Some((asked, connection))) if base == asked => connection.clone(),
        (Some(_), _) => Connection::Connecting,
    };
    let down = matches!(connection, Connection::Down(_));
    let tries = *attempt;
    use_effect_with((down, tries), move |&(down, number)| {
        let retry = down.then(|| Timeout::new(RECONNECT_MS, move || attempt.set(number + 1)));
        move || drop(retry)
    });

    let refusing = use_state_eq(|| None::<String>);
    let set_refusing = refusing.setter();
    use_effect_with((down, (*base).clone(), tries), move |(down, base, _)| {
        if let Some(base) = base.clone()
            && *down
            && site::is_static()
        {
            spawn_local(async move {
                set_refusing.set(site::is_refused_by(&base).await.then_some(base))
            });
        }
    });
    let refuses_this_site = down && *refusing == *base;

    let point_at = use_callback(base.setter(), |address, base| base.set(address));
    Proxy { base: (*base).clone(), connection, refuses_this_site, point_at }
}
