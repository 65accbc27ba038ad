//! The program as a link, a bug report, an iframe or a recording file.

use laurel_core::diagnostic::Diagnostic;
use laurel_share::{Address, Language, NotRecorded, Snapshot, link, markdown};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialog::Dialog;
use super::qr::Qr;
use super::widgets::{Icon, Tone, button, notice, text_field};
use crate::hooks::{Connection, Progress, Subject, use_proxy, use_subject};
use crate::services::{clipboard, disk, site};
use crate::state::run::{Fit, Run};
use crate::state::workspace::Workspace;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: Workspace,
    pub(crate) run: Option<Run>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn ShareDialog(Props { workspace, run, on_close }: &Props) -> Html {
    let is_java = workspace.program.language() == Language::Java;
    // Dafny is not asked about Java.
    let subject = use_subject(&if is_java { Workspace::blank() } else { workspace.clone() });
    let connection = use_proxy().connection;
    let with_run = use_state(|| false);
    let typed_address = use_state(|| site::link_address().to_string());
    let typed = typed_address.parse::<Address>();
    use_effect_with(typed.clone().ok(), |address| site::choose_link_address(address.as_ref()));
    let address = typed.clone().unwrap_or_else(|_| site::own_address());

    let fit = run.as_ref().map_or(Fit::Outdated, |run| run.fit(&workspace.program));
    let recorded = match run {
        Some(run) if fit != Fit::Outdated => run.snapshot(),
        _ => Err(NotRecorded::Unfinished),
    };
    let about_run = about_run(&recorded, fit);
    let recorded = recorded.ok();
    let (checked, set_with_run) = (*with_run && recorded.is_some(), with_run.setter());
    let (snapshot, problems) = match &recorded {
        _ if is_java => (workspace.program.snapshot(None), Problems::Known(Vec::new())),
        // The report takes the errors from the recording.
        Some(recorded) if checked => (recorded.clone(), Problems::Known(Vec::new())),
        _ => {
            let run = if fit == Fit::Current { run.as_ref() } else { None };
            (subject.snapshot.clone(), problems(&subject, &connection, run))
        }
    };
    html! {
        <Dialog title="Share" wide=true {on_close}>
            <div class="share">
                <div>
                    <Forms address={address.clone()} snapshot={snapshot.clone()} {problems} recorded={recorded.clone()} />
                    <div hidden={is_java}>
                        <label class="switch">
                            <input type="checkbox" {checked} disabled={recorded.is_none()}
                                onchange={move |_| set_with_run.set(!checked)} />
                            <span>{"Include the recorded run"}</span>
                        </label>
                        <p class="muted">{about_run}</p>
                    </div>
                    { text_field("Playground to open it in", &typed_address) }
                    if let Err(why) = typed {
                        { notice(Tone::Bad, "", &why.to_string()) }
                    }
                    { localhost_notice(&address) }
                </div>
                <Qr {address} {snapshot} />
            </div>
        </Dialog>
    }
}

fn about_run(recorded: &Result<Snapshot, NotRecorded>, fit: Fit) -> String {
    let mut words = match recorded {
        Err(why) => return why.to_string(),
        Ok(_) if fit == Fit::Current => "Readers see it as a recording, and can replay it.",
        Ok(_) => "With it, the link opens the program as it was before the hint.",
    }
    .to_owned();
    if let Ok(Snapshot { recording: Some(recording), .. }) = recorded
        && recording.withheld
    {
        words += " Example files are left out, and so are the prompt and the other candidates.";
    }
    words
}

/// What a report can say of Dafny's errors.
#[derive(PartialEq)]
enum Problems {
    Known(Vec<Diagnostic>),
    Awaited,
    /// No Dafny is at hand to check the text.
    Unknown,
}

/// `run` is of this very text, and stands in where no Dafny is at hand.
fn problems(subject: &Subject, connection: &Connection, run: Option<&Run>) -> Problems {
    let is_blank = subject.snapshot.files.iter().all(|file| file.text.trim().is_empty());
    match (&subject.check.progress, connection) {
        (Progress::Done(_), _) => Problems::Known(subject.check.problems().cloned().collect()),
        (Progress::Waiting(_), Connection::Connecting | Connection::Ready { .. }) if !is_blank => {
            Problems::Awaited
        }
        _ => match run.and_then(|run| run.trace().diagnosis.as_ref()) {
            Some(diagnosis) => Problems::Known(diagnosis.member.errors.clone()),
            None => Problems::Unknown,
        },
    }
}

pub(crate) fn localhost_notice(address: &Address) -> Html {
    let advice = "On another computer it opens nothing by itself, but it can be pasted under Open \
                  in any playground. `laurel fix` also takes a link to Dafny.";
    let warning = || notice(Tone::Caution, "This link points at localhost.", advice);
    address.is_localhost().then(warning).unwrap_or_default()
}

#[derive(PartialEq, Properties)]
struct FormsProps {
    address: Address,
    snapshot: Snapshot,
    problems: Problems,
    /// The program with its run, whether or not `snapshot` has that.
    recorded: Option<Snapshot>,
}

/// The link, and a button for each form.
#[component]
fn Forms(FormsProps { address, snapshot, problems, recorded }: &FormsProps) -> Html {
    let news = use_state(Html::default);
    let fragment = link::encode(snapshot);
    let clear = news.setter();
    use_effect_with((address.clone(), fragment.clone()), move |_| clear.set(Html::default()));

    let copier = |what: &'static str, text: String| {
        let news = news.setter();
        Callback::from(move |()| {
            let (copied, news, text) = (clipboard::copy(&text), news.clone(), text.clone());
            spawn_local(async move { news.set(copy_news(what, text, copied.await)) });
        })
    };
    let copy_report = |what, problems| {
        let report = markdown::report(snapshot, problems, address);
        button("", Icon::Copy, "Copy as Markdown", copier(what, report))
    };
    let report = match problems {
        Problems::Known(problems) => copy_report("report", problems),
        Problems::Unknown => {
            copy_report("report, without errors: Dafny has not checked this text", &[])
        }
        Problems::Awaited => html! {
            <button type="button" aria-disabled="true" title="Waiting for Dafny's errors">
                { Icon::Spinner.html() }<span>{"Copy as Markdown"}</span>
            </button>
        },
    };
    let save = recorded.clone().map(|recorded| {
        let news = news.setter();
        let save = Callback::from(move |()| match recorded.to_json() {
            Ok(json) => disk::download(&file_name(&recorded), &json),
            Err(why) => news.set(notice(Tone::Bad, "It was not saved.", &why.to_string())),
        });
        button("", Icon::Download, "Save the recording", save)
    });
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let field = match &fragment {
        Ok(fragment) => html! {
            <div>
                <label class="field">
                    {"Link"}<input type="text" readonly=true value={address.link(fragment)} onfocus={select} />
                </label>
                <p class="muted">
                    { address.link(fragment).len() }
                    {" characters. The files, the Dafny version and the options are in the link itself; no server keeps them."}
                </p>
            </div>
        },
        Err(why) => notice(Tone::Bad, "There is no link.", &why.to_string()),
    };
    html! {
        <>
            {field}
            <div class="forms">
                if let Ok(fragment) = &fragment {
                    { button("primary", Icon::Link, "Copy link", copier("link", address.link(fragment))) }
                }
                {report}
                if let Ok(fragment) = &fragment {
                    { button("", Icon::Copy, "Copy as iframe", copier("iframe", iframe(address, fragment))) }
                }
                { save.unwrap_or_default() }
            </div>
            <div class="news" role="status">{ (*news).clone() }</div>
        </>
    }
}

fn copy_news(what: &str, text: String, copied: bool) -> Html {
    if copied {
        return notice(Tone::Plain, &format!("Copied the {what}."), "");
    }
    html! {
        <>
            { notice(Tone::Caution, "The browser would not copy.", "Select this text and copy it.") }
            <pre class="to-copy" tabindex="0">{text}</pre>
        </>
    }
}

fn iframe(address: &Address, fragment: &str) -> String {
    format!(
        r#"<iframe src="{address}?view=embed#{fragment}" title="A program in Laurel Playground" width="100%" height="600" loading="lazy"></iframe>"#
    )
}

fn file_name(recorded: &Snapshot) -> String {
    format!("{}.laurel.json", recorded.target.as_deref().unwrap_or("recording"))
}
