//! The paper's six prompts for one lemma, side by side, with what a model makes of each.

mod card;

use laurel_core::diagnostic::{Diagnostic, Kind, Severity};
use laurel_core::model::{Prompt, Variant};
use laurel_core::verify::MemberVerdict;
use laurel_workspace::check::Label;
use yew::prelude::*;

use self::card::card;
use crate::components::model::ModelSwitch;
use crate::components::notices::proxy_notices;
use crate::components::widgets::{Icon, Tone, button, notice, select};
use crate::hooks::{
    Bench, Progress, Subject, use_answer, use_model_choice, use_proxy, use_subject,
};
use crate::state::lemmas::lemmas;
use crate::state::run::{Fit, Run};
use crate::state::workspace::{Change, Workspace};
use crate::worker::protocol::{LongTask, Search, Update};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// Where no Dafny is at hand, its recording can supply the error.
    pub(crate) bench: Bench,
}

/// A member to build prompts for. Its error is `None` if no Dafny has seen this text.
type Member = (String, Option<Diagnostic>);

#[component]
pub(crate) fn VariantsView(Props { bench }: &Props) -> Html {
    let Bench { workspace, run, trials, .. } = bench;
    let proxy = use_proxy();
    let subject = use_subject(workspace);
    let model = use_model_choice(&proxy);
    let access = model.as_ref().and_then(|choice| choice.access.clone());

    let is_asking =
        proxy.info().is_some() && matches!(subject.check.progress, Progress::Waiting(_));
    let members = if is_asking { Vec::new() } else { members(workspace, &subject, run.as_ref()) };
    let chosen = members.iter().position(|(name, _)| Some(name) == workspace.target.as_ref());
    let member = members.get(chosen.unwrap_or(0));
    let question = member.map(|(name, error)| {
        (workspace.program.clone(), name.clone(), error.clone().unwrap_or_else(no_error))
    });
    let answer =
        use_answer(question, |(program, name, error)| LongTask::Prompts(program, name, error));

    let has_error = member.is_some_and(|(_, error)| error.is_some());
    let cards = |prompts: &[Prompt]| {
        let name = member.map_or("", |(name, _)| name);
        let one = |(variant, prompt)| card(variant, prompt, has_error, trials.of(name, variant));
        html! { <div class="variants">{ for Variant::ALL.into_iter().zip(prompts).map(one) }</div> }
    };
    let is_unresolved = subject.check.findings().is_some_and(|found| !found.report.resolved);
    let body = match answer.current() {
        _ if is_asking => notice(Tone::Busy, "Dafny is checking…", ""),
        _ if is_unresolved => unreadable(workspace, subject.check.general_problems()),
        _ if member.is_none() => notice(
            Tone::Plain,
            "There is no failing proof.",
            "Pick an example, or write one in the playground.",
        ),
        Some(Update::Prompts(prompts)) if !prompts.is_empty() => cards(prompts),
        Some(Update::Ended(Err(why))) => {
            notice(Tone::Bad, "There are no prompts.", &why.to_string())
        }
        Some(_) => notice(Tone::Plain, "This member has no place for a hint.", ""),
        None => notice(Tone::Busy, "Building the prompts…", ""),
    };

    let names: Vec<String> = members.iter().map(|(name, _)| name.clone()).collect();
    let (listed, edit) = (names.clone(), workspace.dispatcher());
    let choose =
        Callback::from(move |index: usize| edit.dispatch(Change::Target(listed[index].clone())));
    let ask = match subject.request.clone() {
        _ if trials.is_running => button("", Icon::Stop, "Cancel", trials.cancel.clone()),
        Some((endpoint, search)) if access.is_some() => {
            let search = Search { model: access, synthesise: false, ..search };
            let start = trials.start.reform(move |()| (endpoint.clone(), search.clone()));
            button("primary", Icon::Spark, "Run all six", start)
        }
        _ if model.is_none() => {
            html! { <span class="muted">{"With a model behind the proxy, all six can be run."}</span> }
        }
        _ => Html::default(),
    };
    html! {
        <>
            { proxy_notices(&proxy, workspace.program.dafny) }
            <div class="card toolbar">
                <h2>{"Six ways to ask a model"}</h2>
                if !names.is_empty() {
                    { select("Lemma", names, chosen.unwrap_or(0), choose) }
                }
                <span class="spacer" />
                <ModelSwitch choice={model} />
                {ask}
            </div>
            if member.is_some() && !has_error {
                { notice(Tone::Caution, "Dafny has not checked this text.", "Without its error the placeholder is a guess.") }
            }
            {body}
        </>
    }
}

fn unreadable(workspace: &Workspace, problems: &[Diagnostic]) -> Html {
    let detail = problems.iter().find(|problem| problem.is_error()).map(|error| {
        match error.location.and_then(|location| workspace.program.place(location)) {
            Some(place) => format!("{place}: {}", error.message),
            None => error.message.clone(),
        }
    });
    notice(Tone::Bad, "Dafny cannot read the program.", &detail.unwrap_or_default())
}

/// The members that Dafny says fail; failing that, a recording's; failing that, all of them.
fn members(workspace: &Workspace, subject: &Subject, run: Option<&Run>) -> Vec<Member> {
    if let Some(findings) = subject.check.findings() {
        return findings.failing().map(with_first_error).collect();
    }
    let recorded = run.filter(|run| run.fit(&workspace.program) == Fit::Current);
    let diagnosis = recorded.and_then(|run| run.trace().diagnosis.as_ref());
    if let Some(diagnosis) =
        diagnosis.filter(|diagnosis| Label::of_failure(&diagnosis.member).is_some())
    {
        return vec![with_first_error(&diagnosis.member)];
    }
    let all = workspace.program.files.iter().flat_map(|file| lemmas(&file.text));
    all.filter(|lemma| lemma.has_statements).map(|lemma| (lemma.name, None)).collect()
}

/// The error that a repair starts with.
fn with_first_error(member: &MemberVerdict) -> Member {
    let rank = |error: &&Diagnostic| {
        (error.kind() == Kind::OutOfResources, error.location.map(|at| at.span.start))
    };
    (member.name.clone(), member.errors.iter().min_by_key(rank).cloned())
}

fn no_error() -> Diagnostic {
    Diagnostic {
        severity: Severity::Error,
        location: None,
        message: String::new(),
        related: Vec::new(),
    }
}
