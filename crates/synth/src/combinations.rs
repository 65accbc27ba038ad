//! Choosing among independent options by cost.

/// The cheapest ways to pick one option from each list, with their total costs.
pub(crate) fn combinations<T: Clone>(lists: &[Vec<(T, u32)>], limit: usize) -> Vec<(Vec<T>, u32)> {
    let mut partial = vec![(Vec::new(), 0)];
    for options in lists {
        let mut longer: Vec<(&Vec<T>, &T, u32)> = Vec::new();
        for (chosen, total) in &partial {
            longer.extend(options.iter().map(|(option, cost)| (chosen, option, total + cost)));
        }
        longer.sort_by_cached_key(|(_, _, total)| *total);
        let cheapest = longer.into_iter().take(limit).map(|(chosen, option, total)| {
            ([chosen.as_slice(), std::slice::from_ref(option)].concat(), total)
        });
        partial = cheapest.collect();
    }
    partial
}
