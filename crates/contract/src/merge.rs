//! Two versions of a program as one, in which each side's clauses keep their own meaning.
//!
//! The reference's helpers are copied in under new names, unless both sides define them alike.
//! Names are matched by their spelling alone, which can copy too much but never too little.

use std::collections::{BTreeMap, BTreeSet};

use laurel_core::source::{Insertion, SourceFile, insert};
use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind};
use laurel_syntax::{Decl, DeclId, Program, Span, Symbol, lex};

use crate::contract::Contract;
use crate::implication::words;
use crate::subject::Subject;

/// What the name of a copy ends in, with as many more primes as it takes to be new.
const COPY: &str = "'ref";

pub(crate) struct Merged {
    pub(crate) files: Vec<SourceFile>,
    /// The new name of each helper that was copied.
    renamed: BTreeMap<String, String>,
    /// Those of them that can follow a dot. Any other name there is a field's.
    members: BTreeSet<String>,
    /// What the new names end in. No name of either side does.
    suffix: String,
}

/// What is needed of one member of the reference.
#[derive(Clone, Copy)]
pub(crate) struct Needed<'a> {
    pub(crate) member: &'a Subject,
    pub(crate) with_definition: bool,
}

impl Merged {
    /// `host` is any member of the other side. `Err` says what cannot be read side by side.
    pub(crate) fn new(host: &Subject, needed: &[Needed<'_>]) -> Result<Self, String> {
        let mut suffix = COPY.to_owned();
        let texts = || needed.iter().map(|one| one.member).chain([host]).flat_map(|one| &one.files);
        while texts().any(|file| file.text.contains(&suffix)) {
            suffix.push('\'');
        }
        let (files, renamed, members) = (host.files.clone(), BTreeMap::new(), BTreeSet::new());
        let mut merged = Self { files, renamed, members, suffix };
        let Some(first) = needed.first() else { return Ok(merged) };
        let (own, reference) = (&host.program, &first.member.program);

        let helpers = helpers(reference, needed);
        for name in differing(own, reference, &helpers) {
            merged.renamed.insert(name.to_owned(), format!("{name}{}", merged.suffix));
        }
        let copies = helpers.iter().map(|&id| &reference[id]);
        let nested = copies.filter(|decl| decl.name.contains('.'));
        merged.members = nested.map(|decl| decl.item.name.clone()).collect();

        let mut insertions = Vec::new();
        for &id in &helpers {
            let decl = &reference[id];
            let is_inside_a_copy = reference[decl.parent].is_type()
                && own.find(&reference[decl.parent].name).is_none();
            let is_copied = match own.find(&decl.name) {
                _ if is_inside_a_copy => false,
                _ if can_be_renamed(decl) => merged.renamed.contains_key(&decl.item.name),
                Some(counterpart) if meaning(own, counterpart) == meaning(reference, id) => false,
                Some(_) => return Err(format!("the two declare `{}` differently", decl.name)),
                None => true,
            };
            if is_copied {
                let text = merged.rename(&reference.text(id)[decl.item.span], &BTreeMap::new());
                insertions.push(place_beside(host, &reference[decl.parent], text)?);
            }
        }
        let scopes = needed.iter().map(|one| one.member.id).chain(helpers.iter().copied());
        for id in scopes {
            merged.check_names(own, reference, id)?;
        }
        merged.files = insert(&host.files, &insertions).expect("each place is between tokens");
        Ok(merged)
    }

    pub(crate) fn is_copy(name: &str) -> bool {
        name.trim_end_matches('\'').ends_with(COPY)
    }

    /// A phrase with code in backticks, in which each copy is called the reference's.
    pub(crate) fn in_plain_words(phrase: &str) -> String {
        let mut plain = phrase.to_owned();
        for copy in phrase.split('`').filter(|part| Self::is_copy(part)) {
            let name = copy.trim_end_matches('\'').trim_end_matches(COPY);
            plain = plain.replace(&format!("`{copy}`"), &format!("the reference's `{name}`"));
        }
        plain
    }

    /// What the reference's helper of this name is called here.
    pub(crate) fn name_of<'a>(&'a self, helper: &'a str) -> &'a str {
        self.renamed.get(helper).map_or(helper, String::as_str)
    }

    /// The reference's contract as it reads on `own`, whose parameters may have other names.
    pub(crate) fn contract(&self, own: &Subject, reference: &Subject) -> Contract {
        let variables = |subject: &Subject| -> Vec<String> {
            let callable = subject.callable();
            let all = callable.parameters.iter().chain(&callable.results);
            all.map(|variable| crate::signature::name_of(variable).to_owned()).collect()
        };
        let (ours, theirs) = (variables(own), variables(reference));
        // Whatever else bears one of our names there, such as a bound variable, makes way.
        let displaced = ours.iter().map(|name| (name.clone(), format!("{name}{}", self.suffix)));
        let mut local: BTreeMap<String, String> = displaced.collect();
        local.extend(theirs.into_iter().zip(ours));

        let Contract { requires, frame, ensures } = reference.contract();
        let read =
            |clauses: &[String]| clauses.iter().map(|one| self.rename(one, &local)).collect();
        let ensures = reference.with_result_variable(&ensures);
        Contract { requires: read(&requires), frame: read(&frame), ensures: read(&ensures) }
    }

    fn rename(&self, text: &str, local: &BTreeMap<String, String>) -> String {
        let (tokens, mut renamed) = (lex(text), text.to_owned());
        for (index, token) in tokens.iter().enumerate().rev() {
            let word = &text[token.span];
            let follows_a_dot = index > 0 && &text[tokens[index - 1].span] == ".";
            let new = match follows_a_dot {
                true if self.members.contains(word) => self.renamed.get(word),
                true => None,
                false => local.get(word).or(self.renamed.get(word)),
            };
            if let Some(new) = new {
                renamed.replace_range(token.span.range(), new);
            }
        }
        renamed
    }

    /// A name that is not renamed must not be hidden here by another declaration.
    fn check_names(&self, own: &Program, reference: &Program, id: DeclId) -> Result<(), String> {
        let decl = &reference[id];
        let scope = own.find(&decl.name).or(own.find(&reference[decl.parent].name));
        let top_level =
            || own.decls().find(|(_, other)| !other.is_module() && !other.name.contains('.'));
        let Some(scope) = scope.or(top_level().map(|(id, _)| id)) else { return Ok(()) };
        let resolve = |program: &Program, from: DeclId, name: &str| {
            let (Symbol::Decl(found) | Symbol::Constructor(found, _)) =
                program.lookup(from, name)?;
            Some(program[found].name.clone())
        };
        for word in specified_words(reference, id) {
            if let (Some(theirs), Some(ours)) =
                (resolve(reference, id, word), resolve(own, scope, word))
                && theirs != ours
                && !self.renamed.contains_key(word)
            {
                return Err(format!("`{word}` is `{ours}` in one and `{theirs}` in the other"));
            }
        }
        Ok(())
    }
}

/// The declarations of the reference's own file that what is needed may come to name.
fn helpers(reference: &Program, needed: &[Needed<'_>]) -> BTreeSet<DeclId> {
    let mut pending: Vec<String> = Vec::new();
    for Needed { member, with_definition } in needed {
        let Contract { requires, frame, ensures } = member.contract();
        let clauses = [requires, frame, member.with_result_variable(&ensures)].concat();
        pending.extend(clauses.iter().flat_map(|clause| words(clause)).map(str::to_owned));
        if *with_definition {
            pending.push(member.decl().item.name.clone());
        }
    }
    let file = needed[0].member.decl().file;
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(word) = pending.pop() {
        if !seen.insert(word.clone()) {
            continue;
        }
        for (id, decl) in reference.decls().filter(|(_, decl)| decl.file == file) {
            let is_named = decl.item.name == word
                || decl.constructors().iter().any(|constructor| constructor.name == word);
            let can_be_in_a_clause = match &decl.item.kind {
                ItemKind::Callable(callable) => callable.kind != CallableKind::Method,
                other => decl.is_type() || matches!(other, ItemKind::Field { .. }),
            };
            if is_named && can_be_in_a_clause && found.insert(id) {
                let text = &reference.text(id)[decl.own_span];
                pending.extend(words(text).into_iter().map(str::to_owned));
            }
        }
    }
    found
}

/// The names of the helpers that the other side lacks, defines otherwise, or builds on such.
fn differing<'a>(
    own: &Program,
    reference: &'a Program,
    helpers: &BTreeSet<DeclId>,
) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    loop {
        let known = names.len();
        for &id in helpers.iter().filter(|&&id| can_be_renamed(&reference[id])) {
            let theirs = meaning(reference, id);
            let differs = match own.find(&reference[id].name) {
                None => true,
                Some(counterpart) if meaning(own, counterpart) != theirs => true,
                // A copy of a function with no definition would be another function.
                Some(_) if reference[id].callable().is_some() && reference.body(id).is_none() => {
                    false
                }
                Some(_) => theirs.iter().any(|word| names.contains(word)),
            };
            if differs {
                names.insert(reference[id].item.name.as_str());
            }
        }
        if names.len() == known {
            return names;
        }
    }
}

fn can_be_renamed(decl: &Decl) -> bool {
    matches!(decl.item.kind, ItemKind::Callable(_) | ItemKind::Field { value: Some(_), .. })
}

/// The words that say what a declaration is, without those that are only proved of it.
fn meaning(program: &Program, id: DeclId) -> Vec<&str> {
    let mut proof: Vec<Span> = Vec::new();
    if let Some(callable) = program[id].callable() {
        let is_proof = |kind| matches!(kind, ClauseKind::Ensures | ClauseKind::Decreases);
        let clauses = callable.clauses.iter().filter(|clause| is_proof(clause.kind));
        proof.extend(clauses.map(|clause| clause.span));
        proof.extend(callable.body.as_ref().map(|body| body.span));
    }
    let tokens = program.tokens(program[id].file, program[id].own_span).iter();
    let kept = tokens.filter(|token| !proof.iter().any(|span| span.covers(token.span)));
    let mut words: Vec<&str> = kept.map(|token| &program.text(id)[token.span]).collect();
    if program[id].is_type() {
        words.retain(|word| !matches!(*word, "{" | "}"));
    }
    words
}

/// The words of a declaration, but for the statements of its body.
fn specified_words(program: &Program, id: DeclId) -> Vec<&str> {
    let span = program[id].own_span;
    let body = program[id].callable().and_then(|callable| callable.body.as_ref());
    words(&program.text(id)[Span::new(span.start, body.map_or(span.end, |body| body.span.start))])
}

/// Puts a copy last in the host's counterpart of the module or type that held it.
fn place_beside(host: &Subject, parent: &Decl, text: String) -> Result<Insertion, String> {
    let text = format!("\n{text}\n");
    if parent.name.is_empty() {
        return Ok(Insertion { file: host.decl().file, offset: host.text().len(), text });
    }
    let missing = || format!("only one of the two declares `{}`", parent.name);
    let id = host.program.find(&parent.name).ok_or_else(missing)?;
    let (file, span) = (host.program[id].file, host.program[id].item.span);
    if host.program.text(id)[span].ends_with('}') {
        Ok(Insertion { file, offset: span.end - 1, text })
    } else {
        Ok(Insertion { file, offset: span.end, text: format!(" {{{text}}}") })
    }
}
