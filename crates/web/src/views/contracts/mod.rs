//! Contracts, for the Dafny of the playground or for a Java class.

mod dafny;
mod java;
mod proposal;
mod reference;
mod standing;

use laurel_core::source::SourceFile;
use yew::prelude::*;

use self::dafny::DafnyContracts;
pub(super) use self::java::JavaContracts;
use crate::components::widgets::{Icon, button};
use crate::hooks::{Bench, JavaBench};
use crate::state::workspace::{Program, Workspace};

const EXAMPLE: &str = include_str!("../../../../../static/contracts/example.dfy");

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) bench: Bench,
    pub(crate) java: JavaBench,
    /// Opens another workspace, and keeps this one among the drafts.
    pub(crate) on_open: Callback<Workspace>,
    pub(crate) is_java: UseStateHandle<bool>,
}

#[component]
pub(crate) fn ContractsView(Props { bench, java, on_open, is_java }: &Props) -> Html {
    let tab = |title: &'static str, wants_java: bool| {
        let (choose, current) = (is_java.setter(), (**is_java == wants_java).then_some("true"));
        html! { <button class="tab" aria-current={current} onclick={move |_| choose.set(wants_java)}>{title}</button> }
    };
    let example = on_open
        .reform(|()| Workspace::new(Program::new(vec![SourceFile::new("contracts.dfy", EXAMPLE)])));
    // A key counts only among keyed siblings, so this goes in a list of one.
    let java_view = html! { <JavaContracts key={java.generation} bench={java.clone()} /> };
    html! {
        <>
            <div class="card languages">
                <div class="tabs" role="group" aria-label="Language">{ tab("Dafny", false) }{ tab("Java", true) }</div>
                if **is_java {
                    <span class="muted">{"JML clauses are checked to be well formed as you type. Press Prove to see whether they hold."}</span>
                } else {
                    <span class="muted">{"Dafny proves each clause against the body."}</span>
                    { button("link", Icon::Grid, "Open an example", example) }
                }
            </div>
            if **is_java { { for [java_view] } } else { <DafnyContracts bench={bench.clone()} /> }
        </>
    }
}
