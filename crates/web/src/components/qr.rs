//! A link as a QR code.

use std::fmt::Write;

use laurel_share::{Address, Snapshot, link};
use qrcodegen::{QrCode, QrCodeEcc};
use yew::prelude::*;

use super::widgets::{Tone, notice};

/// The blank modules that a scanner needs on each side.
const MARGIN: i32 = 4;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) address: Address,
    pub(crate) snapshot: Snapshot,
}

/// It leaves out any recording, which would make it too fine to scan.
#[component]
pub(crate) fn Qr(Props { address, snapshot }: &Props) -> Html {
    let fragment = link::encode(&Snapshot { recording: None, ..snapshot.clone() });
    let code =
        |fragment: String| QrCode::encode_text(&address.link(&fragment), QrCodeEcc::Low).ok();
    let Some(code) = fragment.ok().and_then(code) else {
        return notice(Tone::Plain, "This program is too long for a QR code.", "");
    };
    let mut path = String::new();
    for (x, y) in (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y))) {
        if code.get_module(x, y) {
            write!(path, "M{} {}h1v1h-1z", x + MARGIN, y + MARGIN).ok();
        }
    }
    let view_box = format!("0 0 {side} {side}", side = code.size() + 2 * MARGIN);
    html! {
        <svg class="qr" viewBox={view_box} role="img" aria-label="QR code of the link"><path d={path} /></svg>
    }
}
