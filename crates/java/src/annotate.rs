//! Contracts for the methods that have none, from the built-in generator and from a model.

use laurel_core::model::{Message, Model, Prompt, Role};
use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::check::Checker;
use crate::edits::Edits;
use crate::expr::RESULT;
use crate::generate::{Generator, Nullable, Proposal};
use crate::lexer;
use crate::mend::{Mended, mend};
use crate::methods::one_line;
use crate::project::{MethodId, Project};
use crate::review::Finding;

const SYSTEM: &str = "You write JML contracts for Java. Reply with the `//@ requires` and \
    `//@ ensures` clauses for the last method shown, one a line, and nothing else. Use only the \
    names that are declared.";
/// What comes after this line of a prompt is the method alone. `training/jml.py` looks for it.
const METHOD_MARKER: &str = "// The method:";
const MOST_MEMBERS: usize = 60;

/// The clauses for one method. Each is well formed, and none is proved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotation {
    pub clauses: Vec<String>,
    /// What is marked `nullable` for them: `\result`, parameters, and fields as `Class.field`.
    pub nullable: Vec<String>,
    /// Each clause of the model's, as it came and with what was wrong with it.
    pub offered: Vec<Finding>,
    pub model_failure: Option<String>,
}

pub struct Annotator<'p> {
    project: &'p Project,
    generator: Option<Generator<'p>>,
    /// Every contract so far, and the modifiers that they need.
    pub edits: Edits,
}

impl<'p> Annotator<'p> {
    pub fn new(project: &'p Project, uses_built_in: bool) -> Self {
        Self {
            project,
            generator: uses_built_in.then(|| Generator::new(project)),
            edits: Edits::default(),
        }
    }

    pub async fn annotate(&mut self, id: MethodId, model: Option<&impl Model>) -> Annotation {
        let (project, mut annotation) = (self.project, Annotation::default());
        let Proposal { clauses: mut kept, nullable, .. } =
            self.generator.as_ref().map(|generator| generator.propose(id)).unwrap_or_default();
        if let Some(model) = model {
            match model.sample(&self.prompt(id), 1).await {
                Ok(replies) => {
                    kept.extend(self.read_replies(id, &replies, &mut annotation.offered))
                }
                Err(why) => annotation.model_failure = Some(why.to_string()),
            }
        }
        kept.sort_by_key(|clause| clause.text.starts_with("ensures"));
        for Mended { text, exposed, .. } in kept {
            let squeezed = |text: &str| text.replace([' ', ';'], "");
            let is_empty = matches!(&*squeezed(&text), "requirestrue" | "ensurestrue");
            if !is_empty
                && annotation.clauses.iter().all(|other| squeezed(other) != squeezed(&text))
            {
                self.edits.expose(&exposed);
                annotation.clauses.push(text);
            }
        }
        if !annotation.clauses.is_empty() {
            self.edits.add_contract(project, id, &annotation.clauses);
        }
        for declaration in &nullable {
            self.edits.mark_nullable(project, id, declaration);
            annotation.nullable.push(match *declaration {
                Nullable::Result => RESULT.to_owned(),
                Nullable::Parameter(index) => project.method(id).parameters[index].name.clone(),
                Nullable::Field(class, index) => {
                    project.member_title(class, &project[class].fields[index].variable.name)
                }
            });
        }
        annotation
    }

    /// Writes clauses that were found elsewhere, if all of them are well formed as they stand.
    pub fn adopt(&mut self, id: MethodId, clauses: &[String]) -> bool {
        let checker = Checker::new(self.project, id);
        let checked =
            |text: &String| mend(&checker, text, None).filter(|mended| mended.text == *text);
        let Some(all) = clauses.iter().map(checked).collect::<Option<Vec<_>>>() else {
            return false;
        };
        all.iter().for_each(|mended| self.edits.expose(&mended.exposed));
        self.edits.add_contract(self.project, id, clauses);
        true
    }

    /// Whether a contract that is found from this body alone, under JML's defaults, would do. It
    /// would not if other bodies are bound by it too, or if null is passed to it.
    pub fn stands_alone(&self, id: MethodId) -> bool {
        let nullable = self.generator.as_ref().map(|generator| generator.propose(id).nullable);
        let is_own = |what: &Nullable| matches!(what, Nullable::Parameter(_));
        !self.project.is_overridden(id)
            && self.project.overrides(id) != Some(true)
            && !nullable.iter().flatten().any(is_own)
    }

    /// Whether the generator can say anything of what the method does.
    pub fn has_a_postcondition(&self, id: MethodId) -> bool {
        let clauses = self.generator.iter().flat_map(|generator| generator.propose(id).clauses);
        clauses.into_iter().any(|clause| clause.text.starts_with("ensures"))
    }

    /// The model's clauses that are well formed once mended. Each that it wrote goes into `offered`.
    fn read_replies(
        &self,
        id: MethodId,
        replies: &[String],
        offered: &mut Vec<Finding>,
    ) -> Vec<Mended> {
        let (checker, mut kept) = (Checker::new(self.project, id), Vec::new());
        for text in replies.iter().flat_map(|reply| clauses_in(reply)) {
            let mut finding = Finding::new(&text, &checker.clone().check(&text, None));
            // Java reads `\u000a` as a line break even in a comment, and what follows as code.
            if !text.contains("\\u")
                && let Some(mended) = mend(&checker, &text, None)
            {
                finding.fixes = mended.describe(&text);
                kept.push(mended);
            }
            offered.push(finding);
        }
        kept
    }

    /// The class's fields and signatures, and then the method.
    fn prompt(&self, id: MethodId) -> Prompt {
        let (project, class) = (self.project, &self.project[id.class]);
        let fields = class.fields.iter().map(|field| {
            format!(
                "{} {} {}",
                field.modifiers.visibility().word(),
                field.variable.ty,
                field.variable.name
            )
            .replace("package-private ", "")
        });
        let others = class
            .methods
            .iter()
            .enumerate()
            .filter(|(index, method)| *index != id.index && !method.span.is_empty());
        let signatures = others.map(|(_, method)| {
            project.plain(id.class.file, Span::new(method.span.start, method.header_end))
        });
        let members: String = fields
            .chain(signatures)
            .take(MOST_MEMBERS)
            .map(|member| format!("  {member};\n"))
            .collect();
        let content = format!(
            "class {} {{\n{members}}}\n\n{METHOD_MARKER}\n{}",
            class.name,
            project.code(id)
        );
        Prompt { system: SYSTEM.to_owned(), messages: vec![Message { role: Role::User, content }] }
    }
}

/// The clauses of a reply, each on one line. It may have prose and code around them.
pub(crate) fn clauses_in(reply: &str) -> Vec<String> {
    let mut clauses: Vec<String> = Vec::new();
    let mut is_open = false;
    for part in reply.lines().flat_map(|line| line.split("//@")) {
        let part = part.trim().trim_matches('`');
        let tokens = lexer::jml(part, Span::new(0, part.len()));
        let word = |index: usize| tokens.get(index).map_or("", |token| &part[token.span]);
        let first = usize::from(word(0) == "also");
        if matches!(word(first), "requires" | "ensures") {
            clauses.push(one_line(part, &tokens[first..]));
            is_open = true;
        } else if let Some(last) =
            clauses.last_mut().filter(|clause| is_open && carries_on(clause, word(0)))
        {
            *last += &format!(" {}", one_line(part, &tokens));
        } else {
            is_open &= tokens.is_empty();
        }
    }
    clauses
}

fn carries_on(clause: &str, next: &str) -> bool {
    let is_open = clause.matches('(').count() > clause.matches(')').count();
    matches!(next, "&&" | "||" | "==>" | "<==>")
        || (!next.is_empty() && clause.ends_with(['&', '|', '>', '=']))
        || (is_open
            && clause.contains("\\forall")
            && clause.matches(';').count() < 3
            && !next.is_empty())
}
