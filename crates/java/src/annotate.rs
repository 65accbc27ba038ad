//! Contracts for the methods that have none, from the built-in generator and from a model.

use laurel_core::model::{Message, Model, Prompt, Role};
use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::check::Checker;
use crate::edits::Edits;
use crate::generate::Generator;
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
    /// Each clause of the model's, as it came and with what was wrong with it.
    pub offered: Vec<Finding>,
    pub model_failure: Option<String>,
}

pub struct Annotator<'p> {
    project: &'p Project,
    generator: Option<Generator<'p>>,
    /// Every contract so far, and the `spec_public` that they need.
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
        let (checker, mut annotation) = (Checker::new(self.project, id), Annotation::default());
        let own = self.generator.iter().flat_map(|it| it.clauses(id));
        // A fix that changed one of these would change its meaning.
        let mut kept: Vec<Mended> = own
            .filter_map(|text| {
                mend(&checker, &text, None).filter(|it| it.text == text && it.warnings.is_empty())
            })
            .collect();
        let replies = match model {
            Some(model) => model.sample(&self.prompt(id), 1).await,
            None => Ok(Vec::new()),
        };
        let replies = replies.map_err(|why| annotation.model_failure = Some(why.to_string()));
        for text in replies.iter().flatten().flat_map(|reply| clauses_in(reply)) {
            let mut finding = Finding::new(&text, &checker.clone().check(&text, None));
            // Java reads `\u000a` as a line break even in a comment, and what follows as code.
            let mended = mend(&checker, &text, None).filter(|_| !text.contains("\\u"));
            finding.fixes.extend(mended.iter().flat_map(|it| it.describe(&text)));
            annotation.offered.push(finding);
            kept.extend(mended);
        }
        kept.sort_by_key(|it| it.text.starts_with("ensures"));
        for Mended { text, exposed, .. } in kept {
            let squeezed = |text: &str| text.replace([' ', ';'], "");
            let is_empty = matches!(&*squeezed(&text), "requirestrue" | "ensurestrue");
            if !is_empty && annotation.clauses.iter().all(|it| squeezed(it) != squeezed(&text)) {
                self.edits.expose(self.project, &exposed);
                annotation.clauses.push(text);
            }
        }
        if !annotation.clauses.is_empty() {
            self.edits.add_contract(self.project, id, &annotation.clauses);
        }
        annotation
    }

    /// The class's fields and signatures, and then the method.
    fn prompt(&self, id: MethodId) -> Prompt {
        let (project, class) = (self.project, &self.project[id.class]);
        let fields = class.fields.iter().map(|it| {
            format!("{} {} {}", it.modifiers.visibility().word(), it.variable.ty, it.variable.name)
                .replace("package-private ", "")
        });
        let others = class
            .methods
            .iter()
            .enumerate()
            .filter(|(index, it)| *index != id.index && !it.span.is_empty());
        let signatures = others
            .map(|(_, it)| project.plain(id.class.file, Span::new(it.span.start, it.header_end)));
        let members: String =
            fields.chain(signatures).take(MOST_MEMBERS).map(|it| format!("  {it};\n")).collect();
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
        let word = |index: usize| tokens.get(index).map_or("", |it| &part[it.span]);
        let first = usize::from(word(0) == "also");
        if matches!(word(first), "requires" | "ensures") {
            clauses.push(one_line(part, &tokens[first..]));
            is_open = true;
        } else if let Some(last) =
            clauses.last_mut().filter(|it| is_open && carries_on(it, word(0)))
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
