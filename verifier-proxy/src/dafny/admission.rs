//! Deciding, before Dafny sees it, whether a query may run.

use std::collections::HashSet;

use laurel_core::source::SourceFile;
use laurel_core::verify::{Query, Scope, VerifierError};
use laurel_syntax::{LineIndex, Token, WrittenAttribute, lex, written_attributes};

use super::config::{Config, Limits, Trust};

/// Attributes that change neither a limit nor an option of the solver.
const HARMLESS: &str = "\
    abstemious assume_concurrent assumption auto_generated autocontracts autoReq \
    autoRevealDependencies autotriggers axiom compile concurrent contradiction \
    disableNonlinearArithmetic dllimport error expect extern focus fuel heapQuantifier id \
    imported induction inductionTrigger isolate isolate_assertions java layerQuantifier main \
    matchingloop matchinglooprewrite nativeType no_inline no_opaque noInduction nowarn only \
    opaque opaque_reveal prependAssertToken print priority public rust_rc split split_here \
    subsumption synthesize tailrecursion tailRecursion termination test testEntry testInline \
    transparent trigger vcs_max_cost vcs_max_keep_going_splits vcs_max_splits \
    vcs_split_on_every_assert verify warnShadowing weight z3ArithmeticSolver";

/// The `@` forms that can change a limit or an option. Dafny itself rejects names it does not know.
const GUARDED: [&str; 4] = ["Options", "ResourceLimit", "TimeLimit", "TimeLimitMultiplier"];

pub(super) fn admit(config: &Config, query: &Query) -> Result<(), VerifierError> {
    let limits = &config.limits;
    limits.admit(&query.files)?;
    if let Scope::Members(names) = &query.scope {
        at_most(names.len(), limits.members, "members to check")?;
    }
    check_names(&query.files).map_err(VerifierError::Refused)?;
    if matches!(config.trust, Trust::Untrusted { .. }) {
        let mut files = query.files.iter();
        files.try_for_each(|file| check_untrusted(limits, &query.files, file))?;
    }
    Ok(())
}

/// Refuses a program whose translation would hold JavaScript of its author's choosing.
pub(super) fn refuse_externs(files: &[SourceFile]) -> Result<(), VerifierError> {
    for file in files {
        let attributes = written_attributes(&file.text, &lex(&file.text));
        if let Some(found) = attributes.iter().find(|it| it.name.eq_ignore_ascii_case("extern")) {
            let reason = "a program with {:extern} cannot be run here, because that calls code \
                          from outside Dafny";
            return Err(refusal(file, found.span.start, reason));
        }
    }
    Ok(())
}

impl Limits {
    /// Refuses a program that is too large, has too many files or nests too deeply.
    pub fn admit(&self, files: &[SourceFile]) -> Result<(), VerifierError> {
        at_most(files.len(), self.files, "files")?;
        at_most(files.iter().map(|file| file.text.len()).sum(), self.source_bytes, "bytes")?;
        files.iter().try_for_each(|file| self.check_nesting(file))
    }

    fn check_nesting(&self, file: &SourceFile) -> Result<(), VerifierError> {
        let mut depth = 0_usize;
        for token in lex(&file.text) {
            match &file.text[token.span.range()] {
                "(" | "[" | "{" | "{:" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > self.nesting {
                let reason = format!("brackets nest deeper than the limit of {}", self.nesting);
                return Err(refusal(file, token.span.start, &reason));
            }
        }
        Ok(())
    }
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<(), VerifierError> {
    if count > limit {
        let message = format!("The program has {count} {what}, and the limit is {limit}.");
        return Err(VerifierError::Refused(message));
    }
    Ok(())
}

pub(super) fn refusal(file: &SourceFile, offset: usize, reason: &str) -> VerifierError {
    let line = LineIndex::new(&file.text).line(offset) + 1;
    VerifierError::Refused(format!("{}, line {line}: {reason}.", file.name))
}

/// The files are written to a folder under these names, and Dafny chooses a handler by extension.
fn check_names(files: &[SourceFile]) -> Result<(), String> {
    if files.is_empty() {
        return Err("There is no file to check.".to_owned());
    }
    let mut seen = HashSet::new();
    for SourceFile { name, .. } in files {
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | ".." | "dfyconfig.toml")
                && part.len() <= 255
                && !part.contains(|c: char| c.is_control() || "\\:*".contains(c))
        };
        if !name.to_ascii_lowercase().ends_with(".dfy") {
            return Err(format!("The name of a Dafny file ends in .dfy, and {name:?} does not."));
        }
        if name.len() > 1024 || !name.split('/').all(is_plain) {
            return Err(format!("{name:?} is not a plain relative path, such as lib/lists.dfy."));
        }
        if !seen.insert(name.as_str()) {
            return Err(format!("Two files are called {name}."));
        }
    }
    let mut folders =
        seen.iter().flat_map(|name| name.match_indices('/').map(|(at, _)| &name[..at]));
    match folders.find(|folder| seen.contains(folder)) {
        Some(name) => Err(format!("A file and a folder are both called {name}.")),
        None => Ok(()),
    }
}

fn check_untrusted(
    limits: &Limits,
    files: &[SourceFile],
    file: &SourceFile,
) -> Result<(), VerifierError> {
    check_directives(file)?;
    let tokens = lex(&file.text);
    check_includes(files, file, &tokens)?;
    for attribute in written_attributes(&file.text, &tokens) {
        check_attribute(limits, &attribute)
            .map_err(|reason| refusal(file, attribute.span.start, &reason))?;
    }
    Ok(())
}

/// Dafny blanks lines by these directives before it looks for comments and strings, so with them
/// it could see another program than the one that was admitted.
fn check_directives(file: &SourceFile) -> Result<(), VerifierError> {
    let mut offset = 0;
    for line in file.text.split_inclusive(['\n', '\r']) {
        let visible = line.chars().filter(|&c| c.is_ascii_graphic() || c == ' ');
        let opening: String = visible.skip_while(|&c| c == ' ').take(6).collect();
        if ["#if", "#els", "#endif", "#line"].iter().any(|word| opening.starts_with(word)) {
            return Err(refusal(file, offset, "lines such as #if are not accepted here"));
        }
        offset += line.len();
    }
    Ok(())
}

fn check_includes(
    files: &[SourceFile],
    file: &SourceFile,
    tokens: &[Token],
) -> Result<(), VerifierError> {
    let text = file.text.as_str();
    for pair in tokens.windows(2).filter(|pair| &text[pair[0].span] == "include") {
        let literal = &text[pair[1].span];
        // Anything but a string is a syntax error, which Dafny explains better.
        if !literal.starts_with(['"', '@']) {
            continue;
        }
        let target = unquote(literal).and_then(|path| resolve(&file.name, path));
        if !files.iter().any(|file| Some(&file.name) == target.as_ref()) {
            let reason = format!("include {literal} names none of the files of this program");
            return Err(refusal(file, pair[0].span.start, &reason));
        }
    }
    Ok(())
}

fn unquote(literal: &str) -> Option<&str> {
    literal.strip_prefix('"')?.strip_suffix('"')
}

/// The name that `path` stands for in the file `from`, unless it leaves the program's folder.
fn resolve(from: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "" => return None,
            "." => {}
            ".." => drop(parts.pop()?),
            _ if part.contains(['\\', ':', '%']) => return None,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn check_attribute(limits: &Limits, attribute: &WrittenAttribute) -> Result<(), String> {
    let WrittenAttribute { name, arguments, leads, .. } = attribute;
    let shown = if *leads { format!("@{name}") } else { format!("{{:{name}}}") };
    let argument = match arguments[..] {
        [only] => unquote(only).unwrap_or(only),
        _ => "",
    };
    let within = |scale: f64, limit: u32, unit: &str| {
        let figure = argument.replace('_', "").parse::<f64>().unwrap_or(0.0) * scale;
        if limit == 0 || (1.0..=f64::from(limit)).contains(&figure) {
            return Ok(());
        }
        Err(format!("{shown} must be a number that asks for no more than {limit} {unit}"))
    };
    match *name {
        _ if *leads && !GUARDED.contains(name) => Ok(()),
        "timeLimit" | "TimeLimit" => within(1.0, limits.batch_seconds, "seconds"),
        "resource_limit" | "ResourceLimit" => within(1.0, limits.resources, "resource units"),
        "rlimit" => within(1000.0, limits.resources, "resource units"),
        "timeLimitMultiplier" | "TimeLimitMultiplier" => {
            Err(format!("{shown} is not accepted here, because it raises the time limit"))
        }
        "options" | "Options" if chooses_syntax(argument) => Ok(()),
        "options" | "Options" => {
            Err(format!("{shown} may only choose the syntax of functions or quantifiers here"))
        }
        // While an attribute is being typed there may be no name yet; Dafny reports that.
        "" | "}" => Ok(()),
        _ if HARMLESS.split(' ').any(|harmless| harmless == *name) => Ok(()),
        _ => Err(format!("the attribute {shown} is not accepted here")),
    }
}

fn chooses_syntax(option: &str) -> bool {
    const NAMES: [&str; 4] =
        ["functionSyntax", "function-syntax", "quantifierSyntax", "quantifier-syntax"];
    let setting = option.trim_start_matches(['-', '/']).split_once([':', '=', ' ']);
    setting.is_some_and(|(name, value)| {
        NAMES.contains(&name) && value.chars().all(|c| c.is_ascii_alphanumeric())
    })
}
