//! What the user should know about the proxy and its Dafny.

use laurel_core::verify::DafnyVersion;
use yew::prelude::*;

use super::widgets::{Tone, notice};
use crate::hooks::{Connection, Proxy};
use crate::services::site;

pub(crate) fn proxy_notices(proxy: &Proxy, wanted: Option<DafnyVersion>) -> Html {
    let mut notices = Vec::new();
    if proxy.refuses_this_site {
        let advice = format!("Start it with `laurel serve --allow-origin {}`.", site::origin());
        notices.push(notice(Tone::Bad, "The proxy does not let this site use it.", &advice));
    } else if let Connection::Down(reason) = &proxy.connection {
        let advice = "Your text is safe, and the page keeps trying. Is `laurel serve` running?";
        notices.push(notice(Tone::Bad, reason, advice));
    }
    if let Some(dafny) = proxy.endpoint(wanted).map(|endpoint| endpoint.dafny) {
        if let Some(wanted) = wanted.filter(|&wanted| wanted != dafny) {
            let headline = format!("This program asks for Dafny {wanted}, which the proxy lacks.");
            let detail = format!("Dafny {dafny} checks it instead, and may not agree.");
            notices.push(notice(Tone::Caution, &headline, &detail));
        }
        if dafny.major < 4 {
            let headline = format!("This is Dafny {dafny}, an old version used as a last resort.");
            let detail = "Newer syntax does not work on it, and it is slower. `laurel setup` \
                          installs Dafny 4.";
            notices.push(notice(Tone::Caution, &headline, detail));
        }
    }
    notices.into_iter().collect()
}
