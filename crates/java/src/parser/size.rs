//! How much one file may declare. Names are looked up by going through the declarations, so the
//! work grows with the square of each of these counts.

use std::collections::HashMap;

use laurel_syntax::{Span, SyntaxError};

use crate::ast::{Class, Unit};

const MOST_CLASSES: usize = 1000;
const MOST_MEMBERS: usize = 2000;
const MOST_OVERLOADS: usize = 200;

/// `unit` as it is or, if it is past a limit, with nothing in it but the error.
pub(super) fn bounded(unit: Unit) -> Unit {
    let too_many = (unit.classes.len() > MOST_CLASSES)
        .then(|| format!("It has more than {MOST_CLASSES} classes."));
    match too_many.or_else(|| unit.classes.iter().find_map(excess)) {
        Some(message) => {
            Unit { error: Some(SyntaxError { span: Span::empty(0), message }), ..Unit::default() }
        }
        None => unit,
    }
}

fn excess(Class { name, fields, methods, .. }: &Class) -> Option<String> {
    if fields.len() + methods.len() > MOST_MEMBERS {
        return Some(format!("`{name}` has more than {MOST_MEMBERS} fields and methods."));
    }
    let mut counts = HashMap::new();
    let overloaded = methods.iter().find(|method| {
        *counts.entry(&method.name).and_modify(|count| *count += 1).or_insert(1) > MOST_OVERLOADS
    })?;
    Some(format!("`{name}` has more than {MOST_OVERLOADS} methods called `{}`.", overloaded.name))
}
