//! JML, read strictly. A proof may pass over nothing, so any word that is not known is an error.

use laurel_syntax::{Span, SyntaxError};

use super::annotations::{CLASS_CLAUSES, MODIFIERS, is_behaviour, is_keyword, is_postcondition};
use super::{Parsed, Parser};
use crate::expr::{Expr, Kind};
use crate::jml::{Behaviour, Case, ClassPart, Location, Note, Part};
use crate::lexer;

#[rustfmt::skip]
const STATEMENT_WORDS: [&str; 9] = [
    "assert", "assume", "maintaining", "maintains", "loop_invariant", "decreases", "decreasing",
    "unreachable", "set",
];

/// The cases of the contract in these comments, with `also` and `{| … |}` multiplied out.
pub(crate) fn parse_contract(text: &str, comments: &[Span]) -> Parsed<Vec<Case>> {
    let mut parser = over(text, comments);
    let cases = parser.cases(&Case::default())?;
    if parser.is_done() { Ok(cases) } else { Err(parser.expected("a clause")) }
}

pub(crate) fn parse_class_clause(text: &str, clause: Span) -> Parsed<ClassPart> {
    let mut parser = over(text, &[clause]);
    let (start, word) = (parser.span(), parser.advance());
    let part = match word {
        "invariant" => ClassPart::Invariant(parser.expression()?),
        "initially" => ClassPart::Initially(parser.expression()?),
        "constraint" => ClassPart::Constraint(parser.expression()?),
        "in" => ClassPart::In(parser.one_or_more(Parser::name)?),
        "represents" => {
            let name = parser.name()?;
            // Older JML writes `<-`.
            if !(parser.eat("<") && parser.eat("-")) {
                parser.expect("=")?;
            }
            ClassPart::Represents(name, parser.expression()?)
        }
        _ => return Err(not_translated(word, start)),
    };
    parser.end_of_clause()?;
    if parser.is_done() { Ok(part) } else { Err(parser.expected("nothing more")) }
}

pub(crate) fn parse_notes(text: &str, comments: &[Span]) -> Parsed<Vec<(Note, Span)>> {
    let (mut parser, mut notes) = (over(text, comments), Vec::new());
    while !parser.is_done() {
        let start = parser.span();
        let note = match parser.advance() {
            "nullable" => {
                notes.push((Note::Nullable, start));
                continue;
            }
            "assert" => Note::Assert(parser.expression()?),
            "assume" => Note::Assume(parser.expression()?),
            "loop_writes" | "loop_modifies" | "loop_assigns" | "loop_assignable" => {
                Note::Writes(parser.one_or_more(Parser::location)?)
            }
            "set" => Note::Set(parser.expression()?),
            "ghost" => {
                let ty = parser.ty()?;
                let variable = parser.declarator(&ty)?;
                Note::Ghost(variable, parser.eat("=").then(|| parser.expression()).transpose()?)
            }
            "unreachable" => Note::Assert(Expr::literal("boolean", "false")),
            "maintaining" | "maintains" | "loop_invariant" => Note::Invariant(parser.expression()?),
            "decreases" | "decreasing" => Note::Decreases(parser.expression()?),
            word => return Err(not_translated(word, start)),
        };
        parser.end_of_clause()?;
        notes.push((note, Span::new(start.start, parser.last_end())));
    }
    Ok(notes)
}

/// Whether a comment that begins like JML is something else, as `//@Override` and `//@author` are.
pub(crate) fn is_remark(comment: &str) -> bool {
    let rest = comment.get(3..).unwrap_or_default();
    let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let is_jml = is_keyword(word) || STATEMENT_WORDS.contains(&word) || rest.contains(';');
    comment.starts_with("//@") && !word.is_empty() && !is_jml
}

fn over<'a>(text: &'a str, comments: &[Span]) -> Parser<'a> {
    let comments = comments.iter().filter(|span| !is_remark(&text[**span]));
    Parser::new(text, comments.flat_map(|span| lexer::jml(text, *span)).collect(), true)
}

fn not_translated(word: &str, span: Span) -> SyntaxError {
    SyntaxError { span, message: format!("`{word}` is no part of the JML that is translated.") }
}

impl Parser<'_> {
    /// Up to a `|}` or the end. Each case begins with what is `shared`.
    fn cases(&mut self, shared: &Case) -> Parsed<Vec<Case>> {
        let (mut done, mut current) = (Vec::new(), None::<Case>);
        let mut is_after_group = false;
        while !matches!(self.peek(), "|}" | "") {
            let (start, word) = (self.span(), self.advance());
            match word {
                "also" => {
                    (done, is_after_group) =
                        ([done, Vec::from_iter(current.take())].concat(), false)
                }
                _ if is_behaviour(word) => {
                    let behaviour = match word.split('_').next() {
                        Some("normal") => Behaviour::Normal,
                        Some("exceptional") => Behaviour::Exceptional,
                        Some("behavior" | "behaviour") => Behaviour::Either,
                        _ => return Err(not_translated(word, start)),
                    };
                    done.extend(current.replace(Case { behaviour, ..shared.clone() }));
                    is_after_group = false;
                }
                "{|" => {
                    let own = current.take().unwrap_or_else(|| shared.clone());
                    done.extend(self.nested(|this| this.cases(&own))?);
                    self.expect("|}")?;
                    is_after_group = true;
                }
                // What stood ahead of it was its own contract.
                "ghost" | "model" => {
                    self.pass_declaration();
                    (done, current, is_after_group) = (Vec::new(), None, false);
                }
                _ if CLASS_CLAUSES.contains(&word) => self.pass_clause(),
                _ if MODIFIERS.contains(&word) => {}
                _ if is_after_group => {
                    let message = "A clause after `|}` needs an `also`.".to_owned();
                    return Err(SyntaxError { span: start, message });
                }
                _ => {
                    let part = self.part(word, start)?;
                    self.end_of_clause()?;
                    let span = Span::new(start.start, self.last_end());
                    current.get_or_insert_with(|| shared.clone()).parts.push((part, span));
                }
            }
        }
        done.extend(current);
        Ok(done)
    }

    fn part(&mut self, word: &str, start: Span) -> Parsed<Part> {
        Ok(match (is_postcondition(word), word) {
            (Some(true), _) => Part::Ensures(self.expression()?),
            (Some(false), _) => Part::Requires(self.expression()?),
            (_, "measured_by") => Part::MeasuredBy(self.expression()?),
            (_, "old") => {
                let ty = self.ty()?;
                let variable = self.declarator(&ty)?;
                self.expect("=")?;
                Part::Old(variable, self.expression()?)
            }
            (_, "assignable" | "assigns" | "modifies" | "modifiable" | "writes") => {
                Part::Assignable(self.one_or_more(Self::location)?)
            }
            (_, "signals_only") => Part::SignalsOnly(self.one_or_more(Self::ty)?),
            (_, "signals" | "exsures") => {
                self.expect("(")?;
                let (ty, name) = (self.ty()?, self.name().ok());
                self.expect(")")?;
                let claim = match self.peek() {
                    ";" => Expr::literal("boolean", "true"),
                    _ => self.expression()?,
                };
                Part::Signals(ty, name, claim)
            }
            _ => return Err(not_translated(word, start)),
        })
    }

    /// With commas between them, or none for `\nothing`.
    fn one_or_more<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("\\nothing") {
            return Ok(Vec::new());
        }
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn location(&mut self) -> Parsed<Location> {
        if self.eat("\\everything") {
            return Ok(Location::Everything);
        }
        let at = self.span();
        let name = if self.eat("this") { "this".to_owned() } else { self.name()? };
        let mut place = Expr { at, ..Expr::name(&name) };
        self.nested(|this| {
            loop {
                this.deepen()?;
                if this.eat(".") {
                    if this.eat("*") {
                        return Ok(Location::Fields(place));
                    }
                    place = Expr { at, ..Expr::new(Kind::Field(this.name()?), [place]) };
                } else if this.eat("[") {
                    let first = (!this.eat("*")).then(|| this.expression()).transpose()?;
                    let is_range = this.eat("..");
                    let has_last = is_range && !this.eat("*") && this.peek() != "]";
                    let last = has_last.then(|| this.expression()).transpose()?;
                    this.expect("]")?;
                    if first.is_none() && this.eat("[") {
                        this.expect("*")?;
                        return this.expect("]").map(|()| Location::Cells(place));
                    }
                    match first {
                        Some(index) if !is_range => {
                            place = Expr { at, ..Expr::new(Kind::Index, [place, index]) };
                        }
                        first => return Ok(Location::Elements(place, [first, last].into())),
                    }
                } else {
                    return Ok(Location::One(place));
                }
            }
        })
    }

    /// The last clause may do without its `;`.
    fn end_of_clause(&mut self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { self.expect(";") }
    }
}
