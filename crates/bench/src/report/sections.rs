//! The tables and plots of one list.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::plot::{self, Axis};
use super::results::{Group, Results, Row, Series, distinct};
use crate::record::{PAPER_ATTEMPTS, Record, Status};

pub(super) fn list(results: &Results<'_>) -> Markup {
    let versions = distinct(runs(results).map(|run| (&run.laurel, &run.dafny)));
    let shapes = results.grouped(|task| task.shape.as_deref());
    html! {
        section {
            h2 { (results.list) }
            p {
                (results.rows.len()) " of the list's " (results.rows[0].task.list_size) " tasks were run."
                @for (laurel, dafny) in versions { " Laurel " (laurel) " on Dafny " (dafny) "." }
            }
            (solved(results, &results.codebases()))
            (plots(results))
            h3 { "How the tasks ended" }
            (endings(results))
            @if results.setups.len() > 1 { h3 { "Solved by one set-up alone" } (alone(results)) }
            (sources(results))
            @if !shapes.is_empty() {
                h3 { "By the shape of the missing assertion" }
                p { "The shapes are model-labelled." }
                (solved(results, &shapes))
            }
            details { summary { "Every task" } (tasks(results)) }
        }
    }
}

fn runs<'a>(results: &Results<'a>) -> impl Iterator<Item = &'a Record> {
    results.rows.iter().flat_map(|row| row.cells.iter().flatten().copied())
}

fn table(head: Markup, body: Markup) -> Markup {
    html! { .scroll tabindex="0" { table { thead { tr { (head) } } tbody { (body) } } } }
}

fn heading(results: &Results<'_>, series: Series) -> Markup {
    html! { th scope="row" { (plot::key(series)) (results.name(series)) } }
}

fn solved(results: &Results<'_>, groups: &[Group<'_>]) -> Markup {
    let share = |count: usize, group: &Group<'_>| {
        let percent = 100.0 * count as f64 / group.rows.len() as f64;
        html! { td { (count) " " small { (format!("{percent:.1}%")) } } }
    };
    let by_paper = |row: &&&Row<'_>| row.task.paper_solved == Some(true);
    table(
        html! { th { "Solved" } @for group in groups { th { (group.name) " (" (group.rows.len()) ")" } } },
        html! {
            @for series in results.series() {
                tr { (heading(results, series)) @for group in groups { (share(group.solved(series), group)) } }
            }
            @if results.rows.iter().all(|row| row.task.paper_solved.is_some()) {
                tr {
                    th scope="row" { "the Laurel paper's best variant, as published" }
                    @for group in groups { (share(group.rows.iter().filter(by_paper).count(), group)) }
                }
            }
        },
    )
}

fn plots(results: &Results<'_>) -> Markup {
    let (groups, series) = (results.codebases(), results.series());
    let samples = results.setups.iter().flat_map(|setup| &setup.model).map(|model| model.samples);
    let attempts = samples.fold(PAPER_ATTEMPTS, usize::max);
    let deepest = groups[0].costs_of_all(plot::rank).fold(0.0, f64::max);
    let limits = results.setups.iter().filter_map(|setup| Some(setup.time_limit? as f64));
    let slowest = groups[0].costs_of_all(|result| result.seconds).chain(limits).fold(0.0, f64::max);
    let row = |axis: Axis| {
        html! {
            .plots { @for group in &groups { (plot::figure(group, &series, &axis)) } }
            ul.legend { @for &line in &series { li { (plot::key(line)) (results.name(line)) } } }
        }
    };
    html! {
        h3 { "Solved against attempts" }
        p {
            "An attempt is one reply of the model, or one candidate of the synthesiser."
            @if series.len() > 1 { " The portfolio gives that many, or that long, to each set-up." }
        }
        (row(Axis::attempts(attempts)))
        @if deepest > attempts as f64 { h3 { "Solved against all candidates" } (row(Axis::candidates(deepest))) }
        h3 { "Solved against seconds" }
        (row(Axis::seconds(slowest)))
    }
}

fn endings(results: &Results<'_>) -> Markup {
    let statuses: BTreeSet<Status> = runs(results).map(|run| run.result.status).collect();
    let count = |index: usize, holds: &dyn Fn(&Record) -> bool| {
        results.rows.iter().filter(|row| row.cells[index].is_some_and(holds)).count()
    };
    let is_early = |run: &Record| run.result.rank.is_some_and(|rank| rank <= PAPER_ATTEMPTS);
    table(
        html! {
            th { "Set-up" } @for status in &statuses { th { (status.name()) } } th { "not run" }
            th { "within " (PAPER_ATTEMPTS) " attempts" } th { "placeholder found" }
        },
        html! {
            @for index in 0..results.setups.len() {
                tr {
                    (heading(results, Series::Setup(index)))
                    @for &status in &statuses { td { (count(index, &|run| run.result.status == status)) } }
                    td { (results.rows.len() - count(index, &|_| true)) }
                    td { (count(index, &is_early)) }
                    td { (count(index, &|run| run.result.placeholder)) }
                }
            }
        },
    )
}

fn alone(results: &Results<'_>) -> Markup {
    let once = results.rows.iter().filter(|row| row.successes(Series::Portfolio).count() == 1);
    table(
        html! { th { "Set-up" } th { "Tasks" } th.text { "Which" } },
        html! {
            @for series in (0..results.setups.len()).map(Series::Setup) {
                @let own = once.clone().filter(|row| row.is_solved(series));
                @let ids: Vec<&str> = own.map(|row| row.task.id.as_str()).collect();
                tr { (heading(results, series)) td { (ids.len()) } td.text { (ids.join(" ")) } }
            }
        },
    )
}

/// What each generator contributes, for each set-up that has the synthesiser.
fn sources(results: &Results<'_>) -> Markup {
    html! {
        @for (index, setup) in results.setups.iter().enumerate().filter(|(_, setup)| setup.synthesiser) {
            h3 { "Where the hints came from: " (setup) }
            (table(
                html! { th { "Generator" } th { "Repairs with its hints" } th { "With only its hints" } th.text { "Which" } },
                html! {
                    @for (source, repairs) in contributions(results, Series::Setup(index)) {
                        @let ids: Vec<&str> = repairs.iter().map(|(id, _)| *id).collect();
                        tr {
                            th scope="row" { (source) }
                            td { (repairs.len()) }
                            td { (repairs.iter().filter(|(_, is_alone)| *is_alone).count()) }
                            td.text { (ids.join(" ")) }
                        }
                    }
                },
            ))
        }
    }
}

/// Each source, greatest first, with the tasks that it helped solve and whether it did so alone.
fn contributions<'a>(
    results: &Results<'a>,
    series: Series,
) -> Vec<(&'a str, Vec<(&'a str, bool)>)> {
    let mut tasks = BTreeMap::<&str, Vec<_>>::new();
    for row in &results.rows {
        let hints = row.successes(series).flat_map(|result| &result.hints);
        let sources: BTreeSet<&str> = hints.map(|hint| hint.source()).collect();
        for source in &sources {
            tasks.entry(source).or_default().push((row.task.id.as_str(), sources.len() == 1));
        }
    }
    let mut tasks: Vec<_> = tasks.into_iter().collect();
    tasks.sort_by_key(|(_, repairs)| std::cmp::Reverse(repairs.len()));
    tasks
}

fn tasks(results: &Results<'_>) -> Markup {
    table(
        html! { th { "Task" } @for setup in &results.setups { th.text { (setup) } } },
        html! {
            @for Row { task, cells } in &results.rows {
                tr {
                    th scope="row" { (task.id) " " small { (task.member.as_ref().unwrap_or(&task.file)) } }
                    @for cell in cells { td.text { @if let Some(run) = cell { (outcome(run)) } @else { "not run" } } }
                }
            }
        },
    )
}

fn outcome(run: &Record) -> Markup {
    let result = &run.result;
    html! {
        span.solved[run.is_solved()] { (result.status.name()) } " "
        small { (format!("{:.1} s, {} checks", result.seconds, result.checks)) }
        @for hint in &result.hints {
            div { code { (hint.text) } " " small { (hint.source()) " #" (hint.rank) } }
        }
        @if let Some(error) = &result.error { div { small { (error) } } }
    }
}
