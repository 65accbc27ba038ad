//! Small pieces that hold no state of their own.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

pub(crate) use super::icon::Icon;

/// What a piece of news means. `Good` is green, and is kept for what Dafny has just proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Good,
    Caution,
    Bad,
    Plain,
    Busy,
}

impl Tone {
    pub(crate) const fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Caution => "caution",
            Self::Bad => "bad",
            Self::Plain | Self::Busy => "plain",
        }
    }

    pub(crate) const fn icon(self) -> Icon {
        match self {
            Self::Good => Icon::Check,
            Self::Caution => Icon::Alert,
            Self::Bad => Icon::Cross,
            Self::Plain => Icon::Info,
            Self::Busy => Icon::Spinner,
        }
    }
}

/// Ignores the second click of a double click. By then the button may have become its opposite, as
/// Apply becomes Undo.
pub(crate) fn on_first_click(action: Callback<()>) -> Callback<MouseEvent> {
    Callback::from(move |click: MouseEvent| {
        if click.detail() < 2 {
            action.emit(());
        }
    })
}

pub(crate) fn button(class: &'static str, icon: Icon, label: &str, action: Callback<()>) -> Html {
    html! {
        <button type="button" {class} onclick={on_first_click(action)}>
            { icon.html() }<span>{label}</span>
        </button>
    }
}

pub(crate) fn icon_button(icon: Icon, label: &str, action: Callback<()>) -> Html {
    let label = AttrValue::from(label.to_owned());
    html! {
        <button type="button" class="quiet square" title={&label} aria-label={&label} onclick={action.reform(drop)}>
            { icon.html() }
        </button>
    }
}

/// A labelled drop-down list, which reports the index chosen.
pub(crate) fn select(
    label: &str,
    names: Vec<String>,
    chosen: usize,
    choose: Callback<usize>,
) -> Html {
    let onchange = choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize
    });
    let option = |(index, name)| html! { <option selected={index == chosen}>{name}</option> };
    html! {
        <label class="field">
            {label}<select {onchange}>{ for names.into_iter().enumerate().map(option) }</select>
        </label>
    }
}

/// A bar to drag, which sets the size called `name`: see static/script/divider.ts.
pub(crate) fn divider(name: &'static str, label: &'static str) -> Html {
    html! { <laurel-divider class={name} aria-label={label} /> }
}

pub(crate) fn badge(tone: Tone, label: &str) -> Html {
    html! { <span class={classes!("badge", tone.class())}>{ tone.icon().html() }{label}</span> }
}

pub(crate) fn notice(tone: Tone, headline: &str, detail: &str) -> Html {
    html! {
        <p class={classes!("notice", tone.class())} role={(tone == Tone::Bad).then_some("alert")}>
            { tone.icon().html() }<span><b>{headline}</b>{" "}{ prose(detail) }</span>
        </p>
    }
}

/// A number with its noun, such as "1 hint" or "3 hints".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A score from 0 to 1, to two places.
pub(crate) fn score(value: f64) -> String {
    let hundredths = (value.clamp(0.0, 1.0) * 100.0).round() as u32;
    format!("{}.{:02}", hundredths / 100, hundredths % 100)
}

/// A sentence in which `backticks` mark code.
pub(crate) fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            part.into()
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// A paragraph of [`prose`].
pub(crate) fn remark(class: &'static str, text: &str) -> Html {
    html! { <p {class}>{ prose(text) }</p> }
}

/// A panel under the editor.
pub(crate) fn drawer(
    title: &'static str,
    status: Html,
    controls: Html,
    close: Callback<()>,
    body: Html,
) -> Html {
    html! {
        <section class="drawer" aria-label={title}>
            <div class="drawer-head">
                <h3>{title}</h3>
                <div role="status">{status}</div>
                {controls}
                { icon_button(Icon::Cross, "Close the panel", close) }
            </div>
            <div class="drawer-body" tabindex="0" role="group" aria-label={title}>{body}</div>
        </section>
    }
}

/// A notice across the page, with buttons at its end.
pub(crate) fn banner(tone: Tone, headline: &str, detail: &str, buttons: Html) -> Html {
    html! { <div class={classes!("banner", tone.class())}>{ notice(tone, headline, detail) }{buttons}</div> }
}

/// A labelled line of text that is no prose, such as an address.
pub(crate) fn text_field(label: &'static str, value: &UseStateHandle<String>) -> Html {
    let set_value = value.setter();
    let oninput = move |event: InputEvent| {
        set_value.set(event.target_unchecked_into::<HtmlInputElement>().value());
    };
    html! {
        <label class="field">
            {label}
            <input type="text" value={(**value).clone()} spellcheck="false" autocomplete="off" {oninput} />
        </label>
    }
}
