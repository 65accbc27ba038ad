//! Dafny's verdict on each member of the program, and the choice of which to repair.

use std::rc::Rc;

use laurel_core::diagnostic::Diagnostic;
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{MemberVerdict, VerifierError};
use laurel_workspace::check::{Findings, Label};
use yew::prelude::*;

use super::widgets::{Tone, badge, count, notice, prose};
use crate::hooks::{Check, Connection, Progress, use_proxy};
use crate::state::slips::in_plain_words;
use crate::state::workspace::{Change, Workspace};

/// A file in a bad way has a problem on every line. The editor marks the rest.
const MOST_PROBLEMS: usize = 20;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    pub(crate) check: Check,
    /// Drawn over the list, where they stay put as the list and the card change size.
    pub(crate) controls: Html,
    /// How a repair of all of them stands.
    pub(crate) sweep: Html,
}

#[component]
pub(crate) fn Members(Props { workspace, check, controls, sweep }: &Props) -> Html {
    let proxy = use_proxy();
    // The list keeps its names, though not its verdicts, while a new text is being checked.
    let names = use_mut_ref(Vec::<String>::new);
    if let Some(findings) = check.findings() {
        names.replace(findings.members().map(|(member, _)| member.name.clone()).collect());
    }

    let proofs = use_memo(workspace.program.clone(), |program| proof_names(&program.files));

    let connected = matches!(proxy.connection, Connection::Connecting | Connection::Ready { .. });
    let (summary, rows) = match &check.progress {
        _ if workspace.program.is_blank() => {
            let advice = "Write a lemma or a method, open a file, or pick an example.";
            (notice(Tone::Plain, "The file is empty.", advice), Html::default())
        }
        Progress::Done(findings) => (summary(findings), verdicts(workspace, findings)),
        Progress::Failed(error) => (failure(error), Html::default()),
        Progress::Waiting(_) if !check.syntax_errors.is_empty() => {
            (notice(Tone::Caution, "The program has a syntax error.", ""), Html::default())
        }
        Progress::Waiting(_) if !connected => (
            notice(Tone::Plain, "Not checked.", "That takes a proxy to run Dafny."),
            Html::default(),
        ),
        Progress::Waiting(so_far) => {
            let in_hand = member_in_hand(&proofs, so_far).map(|name| format!("`{name}`"));
            (
                notice(Tone::Busy, "Dafny is checking…", &in_hand.unwrap_or_default()),
                awaited(&names.borrow(), so_far),
            )
        }
    };
    let asked = proxy.endpoint(workspace.program.dafny).map(|endpoint| endpoint.dafny);
    let dafny = check.findings().map(|findings| findings.report.dafny).or(asked);
    html! {
        <>
            <div class="card-head">
                <h2>{"Proofs"}</h2>
                { dafny.map(|dafny| html! { <span class="chip">{format!("Dafny {dafny}")}</span> }) }
            </div>
            <div class="controls">{ controls.clone() }</div>
            <div class="card-body" tabindex="0" role="group" aria-label="Verdicts">
                <div class="sweep" role="status">{ sweep.clone() }</div>
                <div class="summary" role="status">{summary}</div>
                <ul class="members">{rows}</ul>
                { problems(workspace, check.general_problems()) }
            </div>
        </>
    }
}

fn summary(findings: &Findings) -> Html {
    let report = &findings.report;
    let (all, failing) = (report.members.len(), findings.failing().count());
    let conditional = findings.members().any(|(_, label)| matches!(label, Label::Conditional(_)));
    let vacuous = findings.members().any(|(_, label)| matches!(label, Label::Vacuous(_)));
    if !report.resolved {
        notice(Tone::Caution, "Dafny cannot read the program.", "Fix its syntax or type errors.")
    } else if failing > 0 {
        notice(Tone::Plain, &format!("{failing} of {all} not proved."), "")
    } else if report.diagnostics.iter().any(Diagnostic::is_error) {
        notice(Tone::Caution, "Dafny reports an error.", "")
    } else if all == 0 {
        notice(Tone::Plain, "There is nothing to prove.", "")
    } else if vacuous {
        notice(Tone::Caution, "Proved, but vacuously.", "A proof rests on a contradiction.")
    } else if conditional {
        notice(Tone::Caution, "Proved, conditionally.", "Something is taken on trust.")
    } else if !report.diagnostics.is_empty() {
        // One of them may say that a member was passed over.
        notice(Tone::Caution, "No errors, but there are warnings.", "")
    } else {
        notice(Tone::Good, "Everything is verified.", "")
    }
}

fn failure(error: &VerifierError) -> Html {
    let advice = match error {
        VerifierError::Unavailable(_) | VerifierError::Busy(_) => " The page keeps trying.",
        VerifierError::Refused(_) | VerifierError::Crashed(_) => "",
    };
    notice(Tone::Bad, "Not checked.", &format!("{error}{advice}"))
}

fn proof_names(files: &[SourceFile]) -> Vec<String> {
    let program = laurel_syntax::Program::new(files.iter().map(|file| file.text.as_str()));
    let with_bodies = program.decls().filter(|(id, _)| program.body(*id).is_some());
    with_bodies.map(|(_, decl)| decl.name.clone()).collect()
}

/// Dafny takes the members in order, so it is at work on the first that has no verdict.
fn member_in_hand<'a>(proofs: &'a [String], so_far: &[Rc<MemberVerdict>]) -> Option<&'a String> {
    proofs.iter().find(|name| so_far.iter().all(|member| member.name != **name))
}

/// The members of a check that is under way. A proof is not green until its reliances are known.
fn awaited(expected: &[String], so_far: &[Rc<MemberVerdict>]) -> Html {
    let new = so_far.iter().map(|member| &member.name).filter(|name| !expected.contains(name));
    let row = |name: &String| {
        let arrived = so_far.iter().find(|member| member.name == *name);
        let badge = match arrived.and_then(|member| Label::of_failure(member)) {
            Some(label) => label_badge(&label),
            None => badge(Tone::Busy, "Checking"),
        };
        html! { <li><div class="member"><code>{name}</code>{badge}</div></li> }
    };
    expected.iter().chain(new).map(row).collect()
}

fn verdicts(workspace: &UseReducerHandle<Workspace>, findings: &Findings) -> Html {
    let target = findings.target(workspace.target.as_deref()).map(|member| &member.name);
    let row = |(member, label): (&MemberVerdict, &Label)| {
        let heading = html! { <><code>{&member.name}</code>{ label_badge(label) }</> };
        if !label.is_failure() {
            let notes = label.leans_on().iter().map(|reliance| {
                note(workspace, Some(reliance.location), &format!("Leans on {}", reliance.what))
            });
            return html! {
                <li><div class="member">{heading}</div><ul class="notes">{for notes}</ul></li>
            };
        }
        let checked = Some(&member.name) == target;
        let (edit, name) = (workspace.dispatcher(), member.name.clone());
        let onchange = move |_| edit.dispatch(Change::Target(name.clone()));
        html! {
            <li class={checked.then_some("chosen")}>
                <label class="member"><input type="radio" name="target" {checked} {onchange} />{heading}</label>
                if checked {
                    { problems(workspace, &member.errors) }
                }
            </li>
        }
    };
    findings.members().map(row).collect()
}

fn label_badge(label: &Label) -> Html {
    match label {
        Label::Verified => badge(Tone::Good, "Verified"),
        Label::Conditional(_) => badge(Tone::Caution, "Conditional"),
        Label::Vacuous(_) => badge(Tone::Caution, "Vacuous"),
        Label::NotProved => badge(Tone::Bad, "Not proved"),
        Label::OutOfResources => badge(Tone::Bad, "Out of resources"),
    }
}

fn problems(workspace: &UseReducerHandle<Workspace>, all: &[Diagnostic]) -> Html {
    let (errors, warnings): (Vec<_>, Vec<_>) = all.iter().partition(|problem| problem.is_error());
    let item = |problem: &Diagnostic| {
        let prefix = if problem.is_error() { "" } else { "Warning: " };
        let related = problem.related.iter().filter(|related| !related.message.is_empty());
        html! {
            <>
                { note(workspace, problem.location, &format!("{prefix}{}", problem.message)) }
                { for related.map(|related| note(workspace, related.location, &related.message)) }
            </>
        }
    };
    html! {
        <ul class="notes">
            { for errors.into_iter().chain(warnings).take(MOST_PROBLEMS).map(item) }
            if all.len() > MOST_PROBLEMS {
                <li>{ count(all.len() - MOST_PROBLEMS, "more problem") }</li>
            }
        </ul>
    }
}

/// A remark about a place, with a button that goes there.
pub(crate) fn note(
    workspace: &UseReducerHandle<Workspace>,
    location: Option<Location>,
    text: &str,
) -> Html {
    let place = location.and_then(|location| {
        let edit = workspace.dispatcher();
        let onclick = move |_| edit.dispatch(Change::GoTo(location));
        Some(html! { <button class="link" {onclick}>{ workspace.program.place(location)? }</button> })
    });
    let advice = location.and_then(|at| {
        let file = workspace.program.files.get(at.file).filter(|it| it.name.ends_with(".dfy"))?;
        let advice = in_plain_words(&file.text, at.span.start, text)?;
        Some(html! { <span class="advice">{ prose(&advice) }</span> })
    });
    html! { <li>{place}<span>{ prose(text) }</span>{advice}</li> }
}
