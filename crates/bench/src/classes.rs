//! Table 6 of the contracts paper: how contracts stand to their references.

use laurel_contract::{Comparison, Relation};

/// The paper has the first five.
const COLUMNS: [(&str, Relation); 7] = [
    ("Equivalent", Relation::Equivalent),
    ("Weaker", Relation::Weaker),
    ("Stronger (valid)", Relation::StrongerValid),
    ("Stronger (invalid)", Relation::StrongerInvalid),
    ("Unrelated", Relation::Unrelated),
    ("Stronger (either)", Relation::Stronger),
    ("Undecided", Relation::Undecided),
];

pub(crate) fn print_table(comparisons: &[Comparison]) {
    let pre: Vec<Relation> =
        comparisons.iter().map(|comparison| comparison.precondition.relation).collect();
    let post: Vec<Relation> =
        comparisons.iter().map(|comparison| comparison.postcondition.relation).collect();
    println!("{:<16}{}", "", COLUMNS.map(|(title, _)| format!("  {title}")).concat());
    for (row, all) in [
        ("Precondition", pre.clone()),
        ("Postcondition", post.clone()),
        ("Both", [pre, post].concat()),
    ] {
        let cells = COLUMNS.map(|(title, relation)| {
            let count = all.iter().filter(|found| **found == relation).count();
            format!("  {:>width$}", percent(count, all.len()), width = title.len())
        });
        println!("{row:<16}{}", cells.concat());
    }
}

pub(crate) fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
