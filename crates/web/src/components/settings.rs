//! Which Dafny checks the program, and with which options.

use laurel_core::verify::Options;
use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::select;
use crate::hooks::use_proxy;
use crate::state::workspace::{Change, Workspace};

type Switch = fn(&mut Options) -> &mut bool;

const SWITCHES: [(&str, &str, Switch); 5] = [
    ("Standard libraries", "--standard-libraries", |o| &mut o.standard_libraries),
    ("Dafny 3's function syntax", "--function-syntax 3", |o| &mut o.function_syntax_3),
    ("Prove each assertion apart", "--isolate-assertions", |o| &mut o.isolate_assertions),
    ("No nonlinear arithmetic", "--disable-nonlinear-arithmetic", |o| {
        &mut o.disable_nonlinear_arithmetic
    }),
    ("Relax definite assignment", "--relax-definite-assignment", |o| {
        &mut o.relax_definite_assignment
    }),
];

const CHARACTERS: [(Option<bool>, &str); 3] = [
    (None, "Dafny's default"),
    (Some(true), "Unicode scalar values"),
    (Some(false), "UTF-16 code units"),
];

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn SettingsDialog(Props { workspace, on_close }: &Props) -> Html {
    let proxy = use_proxy();
    let (options, edit) = (workspace.program.options.clone(), workspace.dispatcher());
    let change = Callback::from(move |change| edit.dispatch(change));

    // A version that the program asks for stays in the list, so that it can be given up.
    let mut versions = proxy.info().map(|info| info.dafny.clone()).unwrap_or_default();
    let wanted = workspace.program.dafny;
    versions.extend(wanted.filter(|wanted| !versions.contains(wanted)));
    let version = (versions.len() > 1).then(|| {
        let names = versions.iter().map(|version| format!("Dafny {version}")).collect();
        let chosen = versions.iter().position(|&version| Some(version) == wanted).unwrap_or(0);
        let choose = change.reform(move |index: usize| Change::Dafny(Some(versions[index])));
        select("Version", names, chosen, choose)
    });

    let switch = |(label, flag, field): (&'static str, &'static str, Switch)| {
        let mut flipped = options.clone();
        let checked = *field(&mut flipped);
        *field(&mut flipped) = !checked;
        let onchange = change.reform(move |_| Change::Options(flipped.clone()));
        html! {
            <label class="switch">
                <input type="checkbox" {checked} {onchange} /><span>{label}</span><code>{flag}</code>
            </label>
        }
    };
    let switches: Html = SWITCHES.into_iter().map(switch).collect();
    let characters = select(
        "Characters (--unicode-char)",
        CHARACTERS.iter().map(|(_, name)| (*name).into()).collect(),
        CHARACTERS.iter().position(|(value, _)| *value == options.unicode_char).unwrap_or(0),
        change.reform(move |index: usize| {
            Change::Options(Options { unicode_char: CHARACTERS[index].0, ..options.clone() })
        }),
    );
    html! {
        <Dialog title="Dafny options" {on_close}>
            {version}
            <div>{switches}</div>
            {characters}
        </Dialog>
    }
}
