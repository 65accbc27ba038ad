//! The command line of Dafny 2, the last resort.

use laurel_core::verify::Scope;

use super::settings::Settings;

/// With less, Z3 runs out while it reads the prelude, and Dafny 2 crashes.
const FEWEST_RESOURCES: u64 = 200_000;

/// Dafny 2 has no way to lift the limit on errors.
const MANY_ERRORS: u64 = 1000;

pub(super) fn arguments(settings: &Settings, scope: &Scope) -> Vec<String> {
    let mut arguments = Vec::from(["/compile:0", "/trace", "/errorTrace:0"].map(String::from));
    if let Some(path) = settings.text("solver-path") {
        arguments.push(format!("/z3exe:{path}"));
    }
    if let Some(seconds @ 1..) = settings.number("verification-time-limit") {
        arguments.push(format!("/timeLimit:{seconds}"));
    }
    if let Some(units) = settings.resources() {
        arguments.push(format!("/rlimit:{}", units.max(FEWEST_RESOURCES)));
    }
    if let Some(most) = settings.number("error-limit") {
        arguments.push(format!("/errorLimit:{}", if most == 0 { MANY_ERRORS } else { most }));
    }
    if settings.is_on("disable-nonlinear-arithmetic") {
        arguments.push("/noNLarith".to_owned());
    }
    match scope {
        Scope::Resolve => arguments.push("/noVerify".to_owned()),
        Scope::Everything => {}
        Scope::Members(names) => arguments.extend(procedure_filters(names)),
    }
    arguments
}

/// Boogie's `/proc` flags for these members. They match more than is asked, never less: Boogie
/// spells anything but letters and digits in a way of its own.
pub(super) fn procedure_filters(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().map(|name| {
        let last = name.rsplit('.').next().unwrap_or(name);
        format!("/proc:*{}*", last.replace(|c: char| !c.is_ascii_alphanumeric(), "*"))
    })
}
