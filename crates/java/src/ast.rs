//! The declarations and statements of one Java file, as far as contracts need them.

use std::collections::BTreeSet;

use laurel_syntax::{Span, SyntaxError};

use crate::code::Statement;
use crate::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub(crate) imports: Vec<Import>,
    /// Nested, local and anonymous classes too, each after the one that it is in.
    pub(crate) classes: Vec<Class>,
    /// The first declaration that could not be read.
    pub(crate) error: Option<SyntaxError>,
    /// Clauses that stand ahead of no method.
    pub(crate) strays: Vec<Clause>,
    /// The names that are somewhere assigned anything but a new object or a string literal.
    pub(crate) maybe_nulled: BTreeSet<String>,
    /// Whether some code was passed over, so that `maybe_nulled` may lack a name.
    pub(crate) has_unread_code: bool,
    /// Every annotation comment, in order.
    pub(crate) comments: Vec<Span>,
}

#[derive(Debug)]
pub(crate) struct Import {
    /// With dots. It may end in `*`.
    pub(crate) path: String,
    pub(crate) is_static: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Class {
    pub(crate) package: String,
    /// Empty if it is anonymous.
    pub(crate) name: String,
    pub(crate) outer: Option<usize>,
    pub(crate) is_interface: bool,
    pub(crate) modifiers: Modifiers,
    /// Each with its bound.
    pub(crate) type_parameters: Vec<Variable>,
    pub(crate) supertypes: Vec<TypeName>,
    /// Whether the first of the supertypes is the one that it `extends`.
    pub(crate) has_superclass: bool,
    /// Whether it is declared in code, whose variables it can see.
    pub(crate) is_local: bool,
    pub(crate) fields: Vec<Field>,
    /// What every new object runs ahead of its constructor's body: fields' values, and blocks.
    pub(crate) initialisers: Vec<Stmt>,
    /// What the first use of the class runs.
    pub(crate) static_initialisers: Vec<Stmt>,
    /// Whether `initialisers` holds a block.
    pub(crate) has_initialiser_block: bool,
    pub(crate) methods: Vec<Method>,
    /// Its invariants, constraints, axioms and the like.
    pub(crate) clauses: Vec<ClassClause>,
    /// The variables that patterns declare in its code. Their scopes are not worked out.
    pub(crate) pattern_variables: BTreeSet<String>,
    /// The local variables that are in scope where it is declared.
    pub(crate) captured: Vec<Variable>,
    /// Whether one of its members could not be read.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClassClause {
    /// From its keyword to its `;`.
    pub(crate) span: Span,
    pub(crate) is_static: bool,
}

/// Java's keywords and JML's, and the names of annotations with their `@`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Modifiers(pub(crate) Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) variable: Variable,
    pub(crate) modifiers: Modifiers,
    /// Where its declaration begins.
    pub(crate) start: usize,
    pub(crate) value: Option<Expr>,
    /// Whether its declaration gives it a new object or a string literal.
    pub(crate) starts_as_object: bool,
    /// Whether it is final and its value is made of literals alone, so that the compiler knows it.
    pub(crate) is_constant: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) modifiers: Modifiers,
    pub(crate) type_parameters: Vec<Variable>,
    pub(crate) parameters: Vec<Variable>,
    /// One for each parameter.
    pub(crate) parameter_prefixes: Vec<Prefix>,
    pub(crate) is_variadic: bool,
    /// `None` for a constructor.
    pub(crate) result: Option<TypeName>,
    pub(crate) code: Option<Vec<Statement>>,
    /// Its `code`, as the generator follows it.
    pub(crate) body: Option<Vec<Stmt>>,
    /// From its first modifier or annotation. Empty for one that Java supplies.
    pub(crate) span: Span,
    /// Where its body or its `;` begins.
    pub(crate) header_end: usize,
    pub(crate) specification: Specification,
    /// The JML that holds its contract.
    pub(crate) annotations: Vec<Span>,
}

/// What stands ahead of a parameter's name, besides its type.
#[derive(Debug)]
pub(crate) struct Prefix {
    pub(crate) start: usize,
    pub(crate) modifiers: Modifiers,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) ty: TypeName,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypeName {
    /// With dots. A wildcard is given as its upper bound.
    pub(crate) name: String,
    pub(crate) arguments: Vec<TypeName>,
    pub(crate) dimensions: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Specification {
    /// Each of its clauses of any kind, and each word that joins them, such as `also`.
    pub(crate) parts: Vec<Span>,
    pub(crate) clauses: Vec<Clause>,
    /// The clauses of each case that may end normally, by index.
    pub(crate) cases: Vec<Vec<usize>>,
    /// What `old` and `forall` declare.
    pub(crate) variables: Vec<Variable>,
}

/// A precondition or a postcondition, which may be ill formed.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    /// From its keyword to its `;`.
    pub(crate) span: Span,
    /// That of its `behavior`. Without one, it has the method's.
    pub(crate) visibility: Option<Visibility>,
}

/// What the generator keeps of a [`Statement`].
#[derive(Debug)]
pub(crate) enum Stmt {
    Local(Variable, Option<Expr>),
    Expr(Expr),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Box<Stmt>),
    Return(Option<Expr>),
    Throw(Expr),
    Assert(Expr),
    /// `break`, `continue` or `yield`.
    Jump,
    /// A `for` over a collection, with its body.
    Each(Variable, Expr, Box<Stmt>),
    /// Any other loop, a `switch` or a `try`: what is evaluated first, and then parts that may run
    /// any number of times, in whole or in part.
    Region(Option<Expr>, Vec<Stmt>),
    /// Code that could not be read, and may do anything.
    Unknown,
}

impl Modifiers {
    pub(crate) fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    pub(crate) fn add(&mut self, word: &str) {
        self.0.push(word.to_owned());
    }

    pub(crate) fn visibility(&self) -> Visibility {
        if self.has("private") {
            Visibility::Private
        } else if self.has("protected") {
            Visibility::Protected
        } else if self.has("public") {
            Visibility::Public
        } else {
            Visibility::Package
        }
    }

    pub(crate) fn visibility_in_specifications(&self) -> Visibility {
        if self.has("spec_public") || self.has("@SpecPublic") {
            Visibility::Public
        } else if self.has("spec_protected") || self.has("@SpecProtected") {
            Visibility::Protected
        } else {
            self.visibility()
        }
    }

    /// Whether a reference is declared nullable. `None` if it is declared neither way.
    pub(crate) fn nullability(&self) -> Option<bool> {
        if self.has("nullable") || self.has("@Nullable") {
            Some(true)
        } else if self.has("non_null") || self.has("@NonNull") {
            Some(false)
        } else {
            None
        }
    }

    pub(crate) fn is_pure(&self) -> bool {
        ["pure", "spec_pure", "strictly_pure", "no_state", "@Pure"]
            .iter()
            .any(|word| self.has(word))
    }
}

impl Visibility {
    pub(crate) fn word(self) -> &'static str {
        ["private", "package-private", "protected", "public"][self as usize]
    }
}

impl Class {
    pub(crate) fn has_instance_fields(&self) -> bool {
        self.fields.iter().any(|field| !field.modifiers.has("static"))
    }

    pub(crate) fn add_initialiser(&mut self, modifiers: &Modifiers, statement: Stmt) {
        if modifiers.has("static") {
            self.static_initialisers.push(statement);
        } else {
            self.initialisers.push(statement);
        }
    }
}

impl TypeName {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), arguments: Vec::new(), dimensions: 0 }
    }
}

impl Stmt {
    /// The statement and all those inside it.
    pub(crate) fn descendants(&self) -> Vec<&Self> {
        let children = match self {
            Self::Block(all) | Self::Region(_, all) => all.iter().collect(),
            Self::If(_, then, otherwise) => vec![&**then, otherwise],
            Self::Each(_, _, body) => vec![&**body],
            _ => Vec::new(),
        };
        [self].into_iter().chain(children.into_iter().flat_map(Self::descendants)).collect()
    }

    /// Its own expression, and none of those of the statements inside it.
    pub(crate) fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Local(_, expr) | Self::Return(expr) | Self::Region(expr, _) => expr.as_ref(),
            Self::Expr(expr) | Self::If(expr, ..) | Self::Each(_, expr, _) => Some(expr),
            Self::Throw(expr) | Self::Assert(expr) => Some(expr),
            Self::Block(_) | Self::Jump | Self::Unknown => None,
        }
    }
}
