//! Files, declarations and statements.

use crate::expr::{Assign, Expr, Pattern, Type, Variable};
use crate::{Span, Substitution};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub includes: Vec<Include>,
    pub items: Vec<Item>,
    pub errors: Vec<SyntaxError>,
    /// The tokens that name a new variable, also in the few places that the tree leaves out.
    pub(crate) binders: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Include {
    /// The text between the quotes.
    pub path: String,
    pub span: Span,
}

/// A declaration at any level.
#[derive(Clone, Debug)]
pub struct Item {
    /// Dotted for `module A.B`, and `_ctor` for a constructor without a name.
    pub name: String,
    pub name_span: Span,
    /// From the first modifier to the last token.
    pub span: Span,
    /// Words such as `ghost`, `static` and `opaque`.
    pub modifiers: Vec<String>,
    pub attributes: Vec<Attribute>,
    pub type_parameters: Vec<String>,
    /// The traits that a type extends.
    pub extends: Vec<Type>,
    pub kind: ItemKind,
    /// What stands between the braces of a module or a type.
    pub members: Vec<Item>,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Module {
        refines: Option<String>,
    },
    Import {
        opened: bool,
        path: String,
    },
    Export,
    Class {
        is_trait: bool,
    },
    Datatype(Vec<Constructor>),
    /// A synonym, subset type, newtype or (with an unknown base) abstract type.
    Type {
        is_new: bool,
        base: Type,
        constraint: Option<(String, Expr)>,
    },
    /// A `const` or a `var`.
    Field {
        ty: Type,
        value: Option<Expr>,
    },
    Callable(Callable),
}

/// `{:name arguments}`, or `@Name(arguments)`.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Constructor {
    pub name: String,
    /// A field without a name is named by its index.
    pub fields: Vec<Variable>,
    /// The values of the fields that a call may leave out.
    pub defaults: Substitution,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub kind: CallableKind,
    pub parameters: Vec<Variable>,
    /// The values of the parameters that a call may leave out.
    pub defaults: Substitution,
    /// A function has one, whose name may be empty.
    pub results: Vec<Variable>,
    pub clauses: Vec<Clause>,
    /// A function's body.
    pub value: Option<Expr>,
    /// The body of a method or lemma, or the `by method` part of a function.
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    /// Predicates too.
    Function,
    Lemma,
    /// Constructors and iterators too.
    Method,
}

/// Part of a specification.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub exprs: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Requires,
    Ensures,
    Invariant,
    Decreases,
    Reads,
    Modifies,
}

/// The expressions of the clauses of one kind.
pub fn clauses_of(clauses: &[Clause], kind: ClauseKind) -> impl Iterator<Item = &Expr> {
    clauses.iter().filter(move |clause| clause.kind == kind).flat_map(|clause| &clause.exprs)
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// From brace to brace; for the body of a `case`, from the `=>` to its last token.
    pub span: Span,
    pub braced: bool,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Includes any labels before it.
    pub span: Span,
    /// The `by` block of an assertion, call or assignment.
    pub proof: Option<Block>,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Block(Block),
    Var {
        patterns: Vec<Pattern>,
        assign: Assign,
        values: Vec<Expr>,
    },
    Assign {
        targets: Vec<Expr>,
        assign: Assign,
        values: Vec<Expr>,
    },
    Call(Expr),
    Assert(Expr),
    /// `assume` or `expect`: both make the verifier take the condition as true.
    Assume(Expr),
    Reveal(Vec<Expr>),
    Return(Vec<Expr>),
    Break {
        labelled: bool,
    },
    Continue {
        labelled: bool,
    },
    /// `otherwise` is a `Block` or another `If`.
    If {
        guard: Guard,
        then: Block,
        otherwise: Option<Box<Stmt>>,
    },
    Match {
        subject: Expr,
        arms: Vec<(Pattern, Block)>,
    },
    /// `if case … => …`.
    Alternatives(Vec<(Guard, Block)>),
    Loop {
        head: LoopHead,
        clauses: Vec<Clause>,
        body: Option<Block>,
    },
    Forall {
        guard: Guard,
        clauses: Vec<Clause>,
        body: Option<Block>,
    },
    Calc(Vec<CalcLine>),
    /// `print`, `hide`, `modify`, `yield` and the like.
    Other(Vec<Expr>),
}

/// A condition that may bind variables, as in `if x :| p(x)` and `forall x | p(x)`.
#[derive(Clone, Debug)]
pub struct Guard {
    pub variables: Vec<Variable>,
    /// `None` for `*` and for a `forall` without a range.
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum LoopHead {
    /// `None` for `while *`, and for `while case`, whose body is one `Alternatives`.
    While(Option<Expr>),
    For {
        variable: Variable,
        from: Expr,
        to: Expr,
        upwards: bool,
    },
}

#[derive(Clone, Debug)]
pub struct CalcLine {
    /// The blocks and inner `calc`s that justify the step from the line before.
    pub hints: Vec<Stmt>,
    pub expr: Expr,
}

impl Item {
    pub(crate) fn new(kind: ItemKind, span: Span) -> Self {
        Self {
            name: String::new(),
            name_span: span,
            span,
            modifiers: Vec::new(),
            attributes: Vec::new(),
            type_parameters: Vec::new(),
            extends: Vec::new(),
            kind,
            members: Vec::new(),
        }
    }

    pub fn callable(&self) -> Option<&Callable> {
        match &self.kind {
            ItemKind::Callable(callable) => Some(callable),
            _ => None,
        }
    }

    pub fn has_modifier(&self, word: &str) -> bool {
        self.modifiers.iter().any(|modifier| modifier == word)
    }

    pub fn is_opaque(&self) -> bool {
        self.has_modifier("opaque") || self.attribute("opaque").is_some()
    }

    /// Finds `{:name}` as well as `@Name`.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }
}

/// Something that Dafny can give a verdict on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Qualified: `Module.Class.Member`.
    pub name: String,
    pub name_span: Span,
    pub span: Span,
}

/// The callables, fields and types of a file, in source order. A type comes before its members,
/// and its span covers theirs.
pub fn outline(file: &File) -> Vec<Declaration> {
    fn collect(items: &[Item], prefix: &str, found: &mut Vec<Declaration>) {
        for item in items {
            let name = format!("{prefix}{}", item.name);
            if !matches!(
                item.kind,
                ItemKind::Module { .. } | ItemKind::Import { .. } | ItemKind::Export
            ) {
                found.push(Declaration {
                    name: name.clone(),
                    name_span: item.name_span,
                    span: item.span,
                });
            }
            collect(&item.members, &format!("{name}."), found);
        }
    }
    let mut found = Vec::new();
    collect(&file.items, "", &mut found);
    found
}
