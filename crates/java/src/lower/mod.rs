//! Java and JML as a Dafny program that verifies only if the contracts hold.
//!
//! Whatever is not translated exactly is refused, with its line. Dafny's own checks stand for Java's
//! faults (an index, a divisor, a null), and an assertion for each overflow. What is worked out here
//! besides, such as frames and freshness, is written as clauses that Dafny checks too.
//!
//! | Module | Job |
//! |---|---|
//! | `program`, `routine` | which methods are lowered, and each one's signature, body and contract |
//! | `body`, `statements`, `loops`, `objects` | the state while one method is lowered, and its statements |
//! | `values`, `operators`, `places`, `calls`, `library`, `strings` | expressions, in code and in JML alike |
//! | `classes`, `statics`, `exceptions` | inheritance, static fields, and `throw` and `try` |
//! | `contract`, `invariants`, `frames`, `quantifiers`, `ghosts`, `tables` | what JML adds |
//! | `steps`, `print`, `declarations`, `assemble` | the Dafny that results, and the Java behind each of its lines |
//! | `back` | Dafny expressions as JML again |

mod assemble;
mod back;
mod body;
mod calls;
mod classes;
mod contract;
mod declarations;
mod exceptions;
mod frames;
mod ghosts;
mod invariants;
mod library;
mod loops;
mod names;
mod objects;
mod operators;
mod places;
mod print;
mod program;
mod quantifiers;
mod routine;
mod statements;
mod statics;
mod steps;
mod strings;
mod tables;
mod types;
mod values;

use std::collections::HashMap;

use laurel_syntax::{LineIndex, SourceFile};

pub use self::back::Position;
use self::back::{Glossary, Meaning};
use self::program::Program;
use crate::project::{MethodId, Project};

/// A Dafny program for some methods and all that they use.
pub struct Lowered {
    pub file: SourceFile,
    /// Each after those that it uses, but for cycles.
    pub members: Vec<LoweredMember>,
    /// The methods that were asked for and are not in it.
    pub refused: Vec<(MethodId, Refusal)>,
    lines: LineIndex<'static>,
    /// For each line, the Java that it stands for and the qualified name of its declaration.
    origins: Vec<(Option<Origin>, String)>,
    glossary: Glossary,
}

/// A Java method in the program. A pure one may be there twice: as a method, and as a function.
pub struct LoweredMember {
    pub id: MethodId,
    /// The qualified name in Dafny.
    pub name: String,
    pub is_function: bool,
    /// Whether it is a function with no body, which stands for what the method of the same `id` gives.
    /// Its postconditions hold if that method is proved.
    pub stands_for_method: bool,
    /// Whether all that its result can depend on is among what Dafny is told that it reads.
    pub is_determined: bool,
    /// Whether it has an `assume`.
    pub assumes: bool,
    /// Whether its body has no loop, no call, and nothing that can overflow or throw.
    pub is_straightforward: bool,
    /// Why its contract is taken on trust, if it is.
    pub trusted: Option<Refusal>,
    /// What its precondition has been taken to say, beyond what is written.
    pub readings: Vec<Refusal>,
    /// For each of its loops in the order of the Dafny text, where the Java loop begins.
    pub loops: Vec<usize>,
    /// By their Dafny names.
    parameters: Vec<String>,
    variables: HashMap<String, Meaning>,
}

/// A construct that is not translated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub file: usize,
    /// From 1.
    pub line: usize,
    /// A sentence, with code in backticks.
    pub message: String,
}

/// The Java that a line of Dafny stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file, and its line from 1. `None` for Java's own operators and library.
    pub place: Option<(usize, usize)>,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Code,
    /// A check that Java or JML implies, with a sentence for when it is not proved.
    Check(String),
    /// A clause or an assertion, as it is written.
    Clause(String),
}

#[derive(Clone, Debug, Default)]
pub struct LoweringOptions {
    /// The methods whose postconditions and invariants are to claim that their indices are in range.
    /// Dafny wants that to follow from the clauses before, where JML takes it from the code.
    pub claim_indices: Vec<MethodId>,
    /// Assume that nothing overflows in a loop or after one. A proof is then conditional. It serves
    /// to find what a loop computes, from which follows the precondition that rules overflow out.
    pub assumes_loops_fit: bool,
    /// Make each `assume` an assertion, and let an `old` variable hold any integer. What is proved
    /// then has neither as a condition.
    pub doubts_assumptions: bool,
    /// Methods to refuse, since Dafny could not read their translation.
    pub refused: Vec<(MethodId, Refusal)>,
}

type Lower<T> = Result<T, Refusal>;

impl Project {
    pub fn lower(&self, methods: &[MethodId], options: &LoweringOptions) -> Lowered {
        let mut program = Program::new(self, options, false);
        for &id in methods {
            drop(program.routine(id));
        }
        if program.wants_string_objects.get() {
            program = Program::new(self, options, true);
        }
        program.assemble(methods)
    }
}

impl Lowered {
    /// The Dafny method that has a Java method's contract.
    pub fn method(&self, id: MethodId) -> Option<&LoweredMember> {
        self.members.iter().find(|member| member.id == id && !member.is_function)
    }

    /// What is at this offset of the Dafny text.
    pub fn origin(&self, offset: usize) -> Option<&Origin> {
        self.origins.get(self.lines.line(offset))?.0.as_ref()
    }

    /// The method whose translation is at this offset of the Dafny text.
    pub fn owner(&self, offset: usize) -> Option<MethodId> {
        self.member_at(offset).map(|member| member.id)
    }

    pub fn member_at(&self, offset: usize) -> Option<&LoweredMember> {
        self.members.iter().find(|member| member.name == self.declaration_at(offset))
    }

    /// The qualified name of the Dafny declaration at this offset. Empty between declarations.
    pub fn declaration_at(&self, offset: usize) -> &str {
        self.origins.get(self.lines.line(offset)).map_or("", |(_, name)| name)
    }
}
