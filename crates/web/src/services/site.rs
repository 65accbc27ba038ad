//! Where the page stands: its address, and whether it is an exported site with no proxy of its own.

use gloo_net::http::Request;
use laurel_course::Course;
use laurel_share::{Address, Snapshot};
use wasm_bindgen::JsValue;
use web_sys::{RequestMode, Url};

use super::browser::{document, window};
use super::storage::Store;

const PROXY_KEY: &str = "laurel.proxy";
const LINK_ADDRESS_KEY: &str = "laurel.link-address";

/// Whether `laurel export` wrote this page.
pub(crate) fn is_static() -> bool {
    matches!(document().query_selector("meta[name=laurel-static]"), Ok(Some(_)))
}

/// The proxy that the reader has pointed a static site at. A link can never set it, since their
/// drafts are sent there to be checked.
pub(crate) fn chosen_proxy() -> Option<String> {
    Store::Browser.get(PROXY_KEY)
}

pub(crate) fn choose_proxy(address: Option<&str>) {
    remember(PROXY_KEY, address);
}

/// A static site's recording of the gallery's example `id`.
pub(crate) async fn example_recording(id: &str) -> Option<Snapshot> {
    let response = Request::get(&format!("recordings/{id}.json")).send().await.ok()?;
    Snapshot::from_json(&response.text().await.ok()?).ok()
}

/// The course of the proxy at `base`.
pub(crate) async fn course(base: &str) -> Result<Course, String> {
    let text =
        async { Request::get(&format!("{base}{}", laurel_api::COURSE)).send().await?.text().await };
    let text = text.await.map_err(|_| "The server cannot be reached. Reload to try again.")?;
    serde_json::from_str(&text)
        .map_err(|_| "The server has no course that this page can read.".into())
}

/// Whether the proxy at `base` answers, but does not let this site read its answers. The browser
/// reports that just as it reports a proxy that is down.
pub(crate) async fn is_refused_by(base: &str) -> bool {
    let info = format!("{base}{}", laurel_api::INFO);
    let ask = |mode| Request::get(&info).mode(mode).send();
    ask(RequestMode::NoCors).await.is_ok() && ask(RequestMode::Cors).await.is_err()
}

pub(crate) fn own_address() -> Address {
    url().href().parse().expect("a page with WebAssembly was fetched over HTTP")
}

/// The playground that links made here open in: this one, unless the user has named another.
pub(crate) fn link_address() -> Address {
    let chosen = Store::Browser.get(LINK_ADDRESS_KEY).and_then(|text| text.parse().ok());
    chosen.unwrap_or_else(own_address)
}

pub(crate) fn choose_link_address(address: Option<&Address>) {
    let other = address.filter(|&address| *address != own_address());
    remember(LINK_ADDRESS_KEY, other.map(Address::to_string).as_deref());
}

pub(crate) fn origin() -> String {
    url().origin()
}

/// With its `#`, or empty.
pub(crate) fn fragment() -> String {
    url().hash()
}

pub(crate) fn set_fragment(fragment: &str) {
    rewrite(|url| url.set_hash(fragment));
}

/// A part of the address's query, or empty.
pub(crate) fn query(name: &str) -> String {
    url().search_params().get(name).unwrap_or_default()
}

pub(crate) fn set_query(name: &str, value: &str) {
    rewrite(|url| match value {
        "" => url.search_params().delete(name),
        _ => url.search_params().set(name, value),
    });
}

fn url() -> Url {
    let href = window().location().href().unwrap_or_default();
    Url::new(&href).expect("the page's address is a URL")
}

/// Changes the address bar, with no new entry in the history and no `hashchange`.
fn rewrite(change: impl FnOnce(&Url)) {
    let url = url();
    change(&url);
    if let Ok(history) = window().history() {
        let label = history.state().unwrap_or(JsValue::NULL);
        history.replace_state_with_url(&label, "", Some(&url.href())).ok();
    }
}

fn remember(key: &str, value: Option<&str>) {
    Store::Browser.remove(key);
    if let Some(value) = value {
        Store::Browser.set(key, value);
    }
}
