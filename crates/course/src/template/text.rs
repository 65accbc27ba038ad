//! The exercise's own file as tokens, which is how comments and layout come not to matter.

use std::collections::BTreeSet;

use laurel_core::source::one_line;
use laurel_syntax::ast::{Item, ItemKind};
use laurel_syntax::{Decl, DeclId, Program, Span, Token, TokenKind};

use crate::regions::HOLE;

/// Attributes that change how a proof is searched for, and not what must be proved.
const HARMLESS: &str = "autotriggers contradiction focus fuel induction inductionTrigger isolate \
    isolate_assertions IsolateAssertions nowarn opaque split_here subsumption tailrecursion \
    TailRecursive trigger vcs_split_on_every_assert";

/// A program, of which the first file is meant.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a>(pub(crate) &'a Program);

/// `{:name …}` or `@Name(…)`.
pub(crate) struct Attribute<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
}

impl Attribute<'_> {
    pub(crate) fn is_harmless(&self) -> bool {
        HARMLESS.split_whitespace().any(|name| name.eq_ignore_ascii_case(self.name))
    }
}

impl<'a> Text<'a> {
    pub(crate) fn of(self, span: Span) -> &'a str {
        &self.0.files()[0].text[span]
    }

    pub(crate) fn decls(self) -> impl Iterator<Item = (DeclId, &'a Decl)> {
        self.0.decls().filter(|(_, decl)| decl.file == 0)
    }

    pub(crate) fn tokens(self, span: Span) -> &'a [Token] {
        self.0.tokens(0, span)
    }

    pub(crate) fn words(self, span: Span) -> impl Iterator<Item = &'a str> {
        self.tokens(span).iter().map(move |token| self.of(token.span))
    }

    /// The words of a declaration, without those of its members.
    pub(crate) fn own_words(self, id: DeclId) -> Vec<&'a str> {
        let decl = &self.0[id];
        let span = if decl.callable().is_some() { decl.item.span } else { self.header(id) };
        self.words(span).collect()
    }

    /// The declarations that are new, or not word for word as in the `original`.
    pub(crate) fn changed_from(self, original: Text<'_>) -> BTreeSet<DeclId> {
        let is_changed = |(new, decl): &(DeclId, &Decl)| {
            original
                .0
                .find(&decl.name)
                .is_none_or(|old| original.own_words(old) != self.own_words(*new))
        };
        self.decls().filter(is_changed).map(|(id, _)| id).collect()
    }

    /// The statement of a member that starts where `span` does, or else `span`.
    pub(crate) fn statement_or(self, member: DeclId, span: Span) -> Span {
        let statements = self.0[member].callable().into_iter().flat_map(|own| own.statements());
        statements.map(|one| one.span).find(|whole| whole.start == span.start).unwrap_or(span)
    }

    /// The tokens that bear on what a piece of text means.
    pub(crate) fn essence(self, span: Span) -> Vec<Token> {
        let harmless = self.attributes(span).into_iter().filter(Attribute::is_harmless);
        let mut tokens =
            self.without(span, &harmless.map(|attribute| attribute.span).collect::<Vec<_>>());
        tokens.pop_if(|last| matches!(self.of(last.span), ";" | "by"));
        tokens
    }

    pub(crate) fn without(self, span: Span, parts: &[Span]) -> Vec<Token> {
        let is_outside = |token: &&Token| !parts.iter().any(|part| part.covers(token.span));
        self.tokens(span).iter().filter(is_outside).copied().collect()
    }

    /// Whether `tokens` of `other` are this text's `pattern`, with anything for each [`HOLE`].
    pub(crate) fn fits(self, pattern: &[Token], other: Text<'_>, mut tokens: &[Token]) -> bool {
        let same = |run: &[Token], found: &[Token]| {
            let lines =
                |(a, b): (&Token, &Token)| self.of(a.span).lines().eq(other.of(b.span).lines());
            run.len() == found.len() && run.iter().zip(found).all(lines)
        };
        let runs: Vec<_> = pattern.split(|token| self.of(token.span) == HOLE).collect();
        for (index, run) in runs.iter().enumerate() {
            let Some(spare) = tokens.len().checked_sub(run.len()) else { return false };
            let earliest = if index + 1 == runs.len() { spare } else { 0 };
            let latest = if index == 0 { 0 } else { spare };
            match (earliest..=latest).find(|&at| same(run, &tokens[at..at + run.len()])) {
                Some(at) => tokens = &tokens[at + run.len()..],
                None => return false,
            }
        }
        true
    }

    pub(crate) fn has_hole(self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.of(token.span) == HOLE)
    }

    /// The attributes that start in `span`, those inside others included.
    pub(crate) fn attributes(self, span: Span) -> Vec<Attribute<'a>> {
        let tokens = self.tokens(span);
        let word = |index: usize| tokens.get(index).map_or("", |token| self.of(token.span));
        let is_label = |at: usize| {
            // After a name, Dafny takes `@` for a label's only if no space comes between them.
            let follows_a_name = at.checked_sub(1).is_some_and(|before| {
                let is_name = tokens[before].kind == TokenKind::Ident || word(before) == ">";
                (is_name && tokens[before].span.end == tokens[at].span.start)
                    || matches!(word(before), "old" | "fresh" | "unchanged")
            });
            let all = &self.0.files()[0].tokens;
            let declares = |pair: &[Token]| {
                [pair[0], pair[1]].map(|token| self.of(token.span)) == ["label", word(at + 1)]
            };
            follows_a_name && all.windows(2).any(declares)
        };
        let attribute = |at: usize| {
            let last = match word(at) {
                "{:" => self.closing(&tokens[at..]),
                "@" if is_label(at) => return None,
                "@" if word(at + 2) == "(" => self.closing(&tokens[at + 2..]),
                "@" => tokens.get(at + 1)?.span,
                _ => return None,
            };
            Some(Attribute { name: word(at + 1), span: tokens[at].span.to(last) })
        };
        (0..tokens.len()).filter_map(attribute).collect()
    }

    /// The bracket that pairs with the first of `tokens`, in whichever direction they run.
    fn closing(self, tokens: impl IntoIterator<Item = &'a Token>) -> Span {
        let (mut depth, mut last) = (0, Span::empty(0));
        for token in tokens {
            last = token.span;
            match self.of(last) {
                "(" | "{" | "{:" => depth += 1,
                ")" | "}" => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
        last
    }

    /// A declaration up to its specification, its body or its members.
    pub(crate) fn header(self, id: DeclId) -> Span {
        let Item { span, kind, .. } = &*self.0[id].item;
        let may_have_members = match kind {
            ItemKind::Module { .. } | ItemKind::Class { .. } | ItemKind::Datatype(_) => true,
            // Its constraint can end in a brace too.
            ItemKind::Type { .. } => self.0.members(id).next().is_some(),
            _ => false,
        };
        let end = match kind {
            ItemKind::Callable(own) => {
                own.clauses.first().map(|clause| clause.span).or(self.0.body(id))
            }
            _ if may_have_members && self.words(*span).last() == Some("}") => {
                Some(self.closing(self.tokens(*span).iter().rev()))
            }
            _ => None,
        };
        Span::new(span.start, end.map_or(span.end, |end| end.start))
    }

    /// A piece of text on one line, in backticks, and cut short if it is long.
    pub(crate) fn quote(self, span: Span) -> String {
        let line = self.of(span).lines().next().unwrap_or_default().trim_end().replace(HOLE, "…");
        let shown: String =
            line.chars().take(70).map(|c| if c == '`' { '\'' } else { c }).collect();
        format!("`{shown}{}`", if line.chars().count() > 70 { "…" } else { "" })
    }

    /// All of a piece of text on one line, in backticks.
    pub(crate) fn quote_whole(self, span: Span) -> String {
        let line =
            one_line(&self.0.files()[0].text, self.tokens(span).iter().map(|token| token.span));
        format!("`{}`", line.replace('`', "'"))
    }
}
