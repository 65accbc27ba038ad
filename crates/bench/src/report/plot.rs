//! Step plots of the share of tasks solved within a cost, as SVG.

use maud::{Markup, html};

use super::results::{Group, Series};
use crate::record::Measurement;

const LEFT: f64 = 40.0;
const RIGHT: f64 = 264.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 180.0;
/// How many colours the style sheet has. Later series repeat them with dashes.
const COLOURS: usize = 7;

pub(super) struct Axis {
    name: &'static str,
    cost: fn(&Measurement) -> f64,
    /// The first and last are the ends.
    ticks: Vec<f64>,
    scale: fn(f64) -> f64,
}

pub(super) fn rank(result: &Measurement) -> f64 {
    result.rank.unwrap_or_default() as f64
}

impl Axis {
    /// From 1 to `most`, which is at least 2.
    pub(super) fn attempts(most: usize) -> Self {
        let step = most.div_ceil(10);
        let ticks = (1..=most - step).step_by(step).chain([most]).map(|k| k as f64).collect();
        Self { name: "attempts", cost: rank, ticks, scale: |k| k }
    }

    pub(super) fn candidates(most: f64) -> Self {
        let ticks = (0..=most.log10().ceil() as i32).map(|power| 10f64.powi(power)).collect();
        Self { name: "candidates", cost: rank, ticks, scale: f64::log10 }
    }

    pub(super) fn seconds(most: f64) -> Self {
        let step = (most / 4.0).ceil().max(1.0);
        let ticks = (0..=4).map(|index| f64::from(index) * step).collect();
        Self { name: "seconds", cost: |result| result.seconds, ticks, scale: |seconds| seconds }
    }

    fn end(&self) -> f64 {
        self.ticks[self.ticks.len() - 1]
    }

    fn x(&self, cost: f64) -> String {
        let [at, start, end] = [cost.max(self.ticks[0]), self.ticks[0], self.end()].map(self.scale);
        format!("{:.1}", LEFT + (RIGHT - LEFT) * (at - start) / (end - start))
    }
}

fn y(share: f64) -> String {
    format!("{:.1}", BOTTOM - (BOTTOM - TOP) * share)
}

pub(super) fn figure(group: &Group<'_>, series: &[Series], axis: &Axis) -> Markup {
    let label = format!("Share of {} solved, against {}", group.name, axis.name);
    html! {
        figure {
            figcaption { (group.name) " (" (group.rows.len()) ")" }
            svg viewBox="0 0 280 218" role="img" aria-label=(label) {
                @for percent in [0, 25, 50, 75, 100] {
                    @let height = y(f64::from(percent) / 100.0);
                    line.grid x1=(LEFT) x2=(RIGHT) y1=(height) y2=(height) {}
                    text x=(LEFT - 6.0) y=(height) dy="4" text-anchor="end" { (percent) "%" }
                }
                @for &tick in &axis.ticks {
                    text x=(axis.x(tick)) y=(BOTTOM + 16.0) text-anchor="middle" { (tick) }
                }
                text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 33.0) text-anchor="middle" { (axis.name) }
                @for &series in series.iter().rev() {
                    path class=(class(series)) d=(steps(group, series, axis)) {}
                }
            }
        }
    }
}

fn steps(group: &Group<'_>, series: Series, axis: &Axis) -> String {
    let costs = group.costs(series, axis.cost);
    let height = |solved: usize| y(solved as f64 / group.rows.len() as f64);
    let at_once = costs.partition_point(|&cost| cost <= axis.ticks[0]);
    let later = costs.iter().zip(1..).skip(at_once).filter(|&(&cost, _)| cost <= axis.end());
    let steps = later.map(|(&cost, solved)| format!("H{}V{}", axis.x(cost), height(solved)));
    format!("M{LEFT} {}{}H{RIGHT}", height(at_once), steps.collect::<String>())
}

/// A short stretch of the series' line, to stand beside its name.
pub(super) fn key(series: Series) -> Markup {
    html! {
        svg.key viewBox="0 0 24 8" aria-hidden="true" { path class=(class(series)) d="M0 4H24" {} }
    }
}

fn class(series: Series) -> String {
    match series {
        Series::Setup(index) if index < COLOURS => format!("c{index}"),
        Series::Setup(index) => format!("c{} dashed", index % COLOURS),
        Series::Portfolio => "portfolio".to_owned(),
    }
}
