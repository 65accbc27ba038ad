//! The results of one list as a grid: a row for each task, and a column for each set-up.

use std::collections::{BTreeMap, BTreeSet};

use crate::record::{Measurement, Record, Setup};

pub(super) struct Results<'a> {
    pub(super) list: &'a str,
    pub(super) setups: Vec<&'a Setup>,
    /// Those that some set-up ran.
    pub(super) rows: Vec<Row<'a>>,
}

pub(super) struct Row<'a> {
    /// Any of the task's records.
    pub(super) task: &'a Record,
    /// One for each set-up.
    pub(super) cells: Vec<Option<&'a Record>>,
}

/// One set-up by its index, or the portfolio, which solves what any of them solves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Series {
    Setup(usize),
    Portfolio,
}

impl<'a> Results<'a> {
    pub(super) fn by_list(records: &'a [Record]) -> Vec<Self> {
        let lists = distinct(records.iter().map(|record| record.list.as_str()));
        lists.into_iter().map(|list| Self::new(list, records)).collect()
    }

    fn new(list: &'a str, records: &'a [Record]) -> Self {
        let records = records.iter().filter(|record| record.list == list);
        let setups = distinct(records.clone().map(|record| &record.setup));
        let mut tasks = BTreeMap::<_, Vec<&Record>>::new();
        for record in records {
            // Shorter ids first, so that L9 comes before L10.
            tasks.entry((&record.codebase, record.id.len(), &record.id)).or_default().push(record);
        }
        let row = |runs: Vec<&'a Record>| {
            let cell = |&setup| runs.iter().copied().find(|run| &run.setup == setup);
            Row { task: runs[0], cells: setups.iter().map(cell).collect() }
        };
        Self { list, rows: tasks.into_values().map(row).collect(), setups }
    }

    pub(super) fn series(&self) -> Vec<Series> {
        let portfolio = (self.setups.len() > 1).then_some(Series::Portfolio);
        (0..self.setups.len()).map(Series::Setup).chain(portfolio).collect()
    }

    pub(super) fn name(&self, series: Series) -> String {
        match series {
            Series::Setup(index) => self.setups[index].to_string(),
            Series::Portfolio => "portfolio: any of them".to_owned(),
        }
    }

    /// The rows by some property of their task, without those that lack it.
    pub(super) fn grouped(&self, by: fn(&Record) -> Option<&str>) -> Vec<Group<'_>> {
        let names: BTreeSet<&str> = self.rows.iter().filter_map(|row| by(row.task)).collect();
        let rows = |name| self.rows.iter().filter(|row| by(row.task) == Some(name)).collect();
        names.into_iter().map(|name| Group { name, rows: rows(name) }).collect()
    }

    /// All the tasks, and then each codebase's if there are several.
    pub(super) fn codebases(&self) -> Vec<Group<'_>> {
        let parts = self.grouped(|task| Some(&task.codebase));
        let all = Group { name: "all tasks", rows: self.rows.iter().collect() };
        let count = if parts.len() > 1 { parts.len() } else { 0 };
        [all].into_iter().chain(parts.into_iter().take(count)).collect()
    }
}

pub(super) struct Group<'a> {
    pub(super) name: &'a str,
    pub(super) rows: Vec<&'a Row<'a>>,
}

impl Group<'_> {
    pub(super) fn solved(&self, series: Series) -> usize {
        self.rows.iter().filter(|row| row.is_solved(series)).count()
    }

    /// What each solved task cost, least first. The portfolio pays its cheapest member's cost.
    pub(super) fn costs(&self, series: Series, cost: fn(&Measurement) -> f64) -> Vec<f64> {
        let least = |row: &&Row<'_>| row.successes(series).map(cost).min_by(f64::total_cmp);
        let mut costs: Vec<f64> = self.rows.iter().filter_map(least).collect();
        costs.sort_by(f64::total_cmp);
        costs
    }

    /// What every success of every set-up cost.
    pub(super) fn costs_of_all(&self, cost: fn(&Measurement) -> f64) -> impl Iterator<Item = f64> {
        self.rows.iter().flat_map(|row| row.successes(Series::Portfolio)).map(cost)
    }
}

impl<'a> Row<'a> {
    pub(super) fn successes(&self, series: Series) -> impl Iterator<Item = &'a Measurement> {
        let cells = match series {
            Series::Setup(index) => &self.cells[index..=index],
            Series::Portfolio => &self.cells[..],
        };
        cells.iter().flatten().filter(|run| run.is_solved()).map(|run| &run.result)
    }

    pub(super) fn is_solved(&self, series: Series) -> bool {
        self.successes(series).next().is_some()
    }
}

/// In order of first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
