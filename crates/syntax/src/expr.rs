//! Expressions, patterns and types, as parsed or as built by the synthesiser.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::Span;
use crate::ast::Stmt;

/// An expression. Cloning is cheap, and equality ignores where it stands in the text.
#[derive(Clone, Debug)]
pub struct Expr {
    kind: Arc<ExprKind>,
    height: usize,
    /// Includes any parentheses around it. Empty for an expression that was built, not parsed.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Literal(Literal),
    /// A name, or `this`. Type arguments are not kept.
    Name(String),
    Field(Expr, String),
    Call(Expr, Vec<Expr>),
    /// An argument given by name: `f(x := 1)`.
    Named(String, Expr),
    Index(Expr, Vec<Expr>),
    Slice(Expr, Option<Expr>, Option<Expr>),
    /// `base[key := value]`.
    Update(Expr, Expr, Expr),
    /// `base.(field := value, …)`, with a `Named` for each field.
    With(Expr, Vec<Expr>),
    Not(Expr),
    Negate(Expr),
    /// `|e|`.
    Size(Expr),
    Binary(Op, Expr, Expr),
    /// Two or more comparisons in a row: `0 <= i < n`.
    Chain(Expr, Vec<(Op, Expr)>),
    As(Expr, Type),
    Is(Expr, Type),
    /// The elements of a map display alternate between key and value.
    Display(Collection, Vec<Expr>),
    Tuple(Vec<Expr>),
    /// A keyword applied like a function: `old@L(e)`, `fresh(e)`, `multiset(s)`, `seq(n, f)`.
    Builtin(String, Vec<Expr>),
    If(Expr, Expr, Expr),
    Match(Expr, Vec<(Pattern, Expr)>),
    Let(Vec<Pattern>, Assign, Vec<Expr>, Expr),
    Binding(Binding),
    /// A statement that helps to prove the expression after it.
    Proof(Aside, Expr),
    /// Something that no hint is made from, such as `*` or `s[1:2]`, with the expressions inside it.
    Other(Vec<Expr>),
}

/// A statement inside an expression. It has no bearing on the value, so any two are equal.
#[derive(Clone, Debug)]
pub struct Aside(pub Arc<Stmt>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Bool(bool),
    Null,
    Int(String),
    Real(String),
    /// With its quotes and escapes, as is `Str`.
    Char(String),
    Str(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    Seq,
    Set,
    ISet,
    Multiset,
    Map,
    IMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assign {
    /// `:=`
    Value,
    /// `:|`
    SuchThat,
    /// `:-`
    OrReturn,
}

/// A quantifier, comprehension or lambda.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub kind: BindingKind,
    pub variables: Vec<Variable>,
    pub triggers: Vec<Vec<Expr>>,
    /// What follows `|`, with `x <- s` written as `x in s`. For a lambda, its `requires`.
    pub range: Option<Expr>,
    /// What follows `::`: nothing for `set x | p`, a key and a value for some maps, else one.
    pub terms: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingKind {
    Forall,
    Exists,
    Lambda,
    Comprehension(Collection),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// A new variable, `_`, or a constructor without arguments: only name resolution can tell.
    Name(Variable),
    /// The name is empty for a tuple.
    Constructor(String, Vec<Pattern>),
    Literal(Expr),
    Either(Vec<Pattern>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// Left out of the text, or beyond what can be inferred here.
    #[default]
    Unknown,
    /// A built-in or declared type, by dotted path, with its arguments.
    Named(String, Vec<Type>),
    Tuple(Vec<Type>),
    Arrow(Vec<Type>, Box<Type>),
}

macro_rules! operators {
    ($($op:ident $text:literal $level:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($op,)* }

        impl Op {
            pub const fn text(self) -> &'static str {
                match self { $(Self::$op => $text,)* }
            }

            pub(crate) fn from_text(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$op),)* _ => None }
            }

            /// How tightly the operator binds; higher is tighter.
            pub(crate) const fn level(self) -> u8 {
                match self { $(Self::$op => $level,)* }
            }
        }
    };
}

operators! {
    Iff "<==>" 1,
    Implies "==>" 2, Explies "<==" 2,
    And "&&" 3, Or "||" 3,
    Eq "==" 4, Ne "!=" 4, Lt "<" 4, Le "<=" 4, Gt ">" 4, Ge ">=" 4,
    In "in" 4, NotIn "!in" 4, Disjoint "!!" 4,
    ShiftLeft "<<" 5, ShiftRight ">>" 5,
    Add "+" 6, Sub "-" 6,
    Mul "*" 7, Div "/" 7, Mod "%" 7,
    BitAnd "&" 8, BitOr "|" 8, BitXor "^" 8,
}

impl Op {
    pub const fn is_comparison(self) -> bool {
        self.level() == Self::Eq.level()
    }

    pub const fn is_connective(self) -> bool {
        self.level() < Self::Eq.level()
    }
}

impl Collection {
    pub(crate) const fn keyword(self) -> &'static str {
        match self {
            Self::Seq => "seq",
            Self::Set => "set",
            Self::ISet => "iset",
            Self::Multiset => "multiset",
            Self::Map => "map",
            Self::IMap => "imap",
        }
    }

    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        let all = [Self::Seq, Self::Set, Self::ISet, Self::Multiset, Self::Map, Self::IMap];
        all.into_iter().find(|collection| collection.keyword() == word)
    }
}

impl Expr {
    pub fn kind(&self) -> &ExprKind {
        &self.kind
    }

    /// The number of levels of the tree, which is 1 for a name or a literal.
    pub fn height(&self) -> usize {
        self.height
    }

    pub fn name(name: impl Into<String>) -> Self {
        ExprKind::Name(name.into()).into()
    }

    pub fn binary(op: Op, left: &Self, right: &Self) -> Self {
        ExprKind::Binary(op, left.clone(), right.clone()).into()
    }

    pub fn as_name(&self) -> Option<&str> {
        match self.kind() {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The conjunction of `parts`, or `None` if there are none.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|left, right| Self::binary(Op::And, &left, &right))
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        let height = 1 + kind.children().into_iter().map(Self::height).max().unwrap_or(0);
        Self { kind: Arc::new(kind), height, span: Span::default() }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.height == other.height && self.kind == other.kind
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl PartialEq for Aside {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Aside {}

impl Hash for Aside {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Pattern {
    pub fn variables(&self) -> Vec<&Variable> {
        match self {
            Self::Name(variable) if variable.name != "_" => vec![variable],
            Self::Constructor(_, parts) => parts.iter().flat_map(Self::variables).collect(),
            _ => Vec::new(),
        }
    }
}

impl Type {
    pub fn simple(name: &str) -> Self {
        Self::Named(name.to_owned(), Vec::new())
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Named(own, _) if own == name)
    }

    pub fn collection(&self) -> Option<Collection> {
        match self {
            Self::Named(name, _) => Collection::from_keyword(name),
            _ => None,
        }
    }

    /// A type argument or a tuple's component, or `Unknown` if there is none at `index`.
    pub fn argument(&self, index: usize) -> Self {
        match self {
            Self::Named(_, parts) | Self::Tuple(parts) => {
                parts.get(index).cloned().unwrap_or_default()
            }
            _ => Self::Unknown,
        }
    }
}
