//! Terms. They are shared, and know their size and their hash, so cloning and comparing are cheap.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use laurel_syntax::DeclId;
use rustc_hash::FxHasher;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Term(Rc<Node>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    size: usize,
    head: Head,
    arguments: Vec<Term>,
    hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Head {
    /// An index into the theory's variables.
    Variable(usize),
    /// A parameter, in the definition of a function.
    Parameter(usize),
    Bool(bool),
    Int(i64),
    /// A datatype, and the index of one of its constructors.
    Constructor(DeclId, usize),
    Is(DeclId, usize),
    /// The last number is the index of the field.
    Field(DeclId, usize, usize),
    Tuple,
    Component(usize),
    /// A function. If it has a receiver, that is the first argument.
    Call(DeclId),
    /// A function value, and its arguments.
    Apply,
    /// It also stands for `&&`, `||` and `==>`.
    If,
    Not,
    Equal,
    /// `<=` on integers. The other comparisons are written with it.
    AtMost,
    Add,
    Multiply,
    Display,
    Concatenate,
    Length,
    Index,
    /// `s[..n]`
    Take,
    /// `s[n..]`
    Drop,
    /// `a[..]` of an array.
    Elements,
    /// Any other expression, as an index into the theory's templates. It can only be evaluated.
    Other(usize),
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Term {
    pub(crate) fn new(head: Head, arguments: impl Into<Vec<Self>>) -> Self {
        let arguments: Vec<Self> = arguments.into();
        let mut hasher = FxHasher::default();
        (head, &arguments).hash(&mut hasher);
        let size = arguments.iter().fold(1usize, |size, inner| size.saturating_add(inner.size()));
        Self(Rc::new(Node { size, head, arguments, hash: hasher.finish() }))
    }

    pub(crate) fn bool(value: bool) -> Self {
        Self::new(Head::Bool(value), [])
    }

    pub(crate) fn int(value: i64) -> Self {
        Self::new(Head::Int(value), [])
    }

    pub(crate) fn unary(head: Head, argument: &Self) -> Self {
        Self::new(head, [argument.clone()])
    }

    pub(crate) fn binary(head: Head, left: &Self, right: &Self) -> Self {
        Self::new(head, [left.clone(), right.clone()])
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self::new(Head::If, [self, other, Self::bool(false)])
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self::new(Head::If, [self, Self::bool(true), other])
    }

    pub(crate) fn implies(self, other: Self) -> Self {
        Self::new(Head::If, [self, other, Self::bool(true)])
    }

    pub(crate) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(Self::and).unwrap_or_else(|| Self::bool(true))
    }

    pub(crate) fn denied(&self) -> Self {
        match self.head() {
            Head::Not => self[0].clone(),
            Head::Bool(value) => Self::bool(!value),
            _ => Self::unary(Head::Not, self),
        }
    }

    pub(crate) fn head(&self) -> Head {
        self.0.head
    }

    pub(crate) fn arguments(&self) -> &[Self] {
        &self.0.arguments
    }

    pub(crate) fn size(&self) -> usize {
        self.0.size
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        if let Head::Bool(value) = self.head() { Some(value) } else { None }
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.head(), Head::Variable(_))
    }

    pub(crate) fn is_call(&self) -> bool {
        matches!(self.head(), Head::Call(_))
    }

    pub(crate) fn is_constructed(&self) -> bool {
        matches!(self.head(), Head::Constructor(..) | Head::Tuple)
    }

    pub(crate) fn is_arithmetic(&self) -> bool {
        matches!(self.head(), Head::Int(_) | Head::Add | Head::Multiply)
    }

    /// This term and all those inside it, outermost first.
    pub(crate) fn subterms(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.arguments().iter().rev());
            Some(next)
        })
    }

    /// The same, without those in the branches of an `if`.
    pub(crate) fn unconditional_subterms(&self) -> Vec<&Self> {
        let inside =
            &self.arguments()[..if self.head() == Head::If { 1 } else { self.arguments().len() }];
        [self].into_iter().chain(inside.iter().flat_map(Self::unconditional_subterms)).collect()
    }

    pub(crate) fn contains(&self, part: &Self) -> bool {
        self == part
            || (self.size() > part.size() && self.arguments().iter().any(|own| own.contains(part)))
    }

    pub(crate) fn has(&self, is_wanted: impl Fn(&Self) -> bool) -> bool {
        self.subterms().any(is_wanted)
    }

    pub(crate) fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        if self.arguments().is_empty() {
            return self.clone();
        }
        Self::new(self.head(), self.arguments().iter().map(change).collect::<Vec<_>>())
    }

    /// Replaces each of `old` by the term of `new` at its index, all at once.
    pub(crate) fn substitute(&self, old: &[Self], new: &[Self]) -> Self {
        match old.iter().position(|candidate| candidate == self) {
            Some(index) => new[index].clone(),
            None => self.map(|argument| argument.substitute(old, new)),
        }
    }

    pub(crate) fn replace(&self, old: &Self, new: &Self) -> Self {
        self.substitute(std::slice::from_ref(old), std::slice::from_ref(new))
    }

    /// A part of a definition, with `arguments` for the parameters.
    pub(crate) fn instantiate(&self, arguments: &[Self]) -> Self {
        match self.head() {
            Head::Parameter(index) => arguments[index].clone(),
            _ => self.map(|inner| inner.instantiate(arguments)),
        }
    }

    /// The claims that together say what this one does.
    pub(crate) fn conjuncts(&self) -> Vec<Self> {
        let both = |left: Self, right: Self| [left.conjuncts(), right.conjuncts()].concat();
        match self.head() {
            Head::Bool(true) => Vec::new(),
            Head::If if self[2].as_bool() == Some(false) => both(self[0].clone(), self[1].clone()),
            Head::If if self[1].as_bool() == Some(false) => both(self[0].denied(), self[2].clone()),
            Head::Not if self[0].head() == Head::If => {
                let inner = &self[0];
                Self::new(Head::If, [inner[0].clone(), inner[1].denied(), inner[2].denied()])
                    .conjuncts()
            }
            _ => vec![self.clone()],
        }
    }

    /// The first condition that an `if` inside this term waits for, without any `!`.
    pub(crate) fn first_condition(&self) -> Option<&Self> {
        let mut condition = &self.subterms().find(|part| part.head() == Head::If)?[0];
        while condition.head() == Head::Not {
            condition = &condition[0];
        }
        Some(condition.first_condition().unwrap_or(condition))
    }

    /// The subterms of `terms` that are wanted, each once, in the order of the text.
    pub(crate) fn distinct<'t>(
        terms: impl IntoIterator<Item = &'t Self>,
        is_wanted: impl Fn(&Self) -> bool,
    ) -> Vec<Self> {
        let mut found = Vec::new();
        for part in terms.into_iter().flat_map(Self::subterms) {
            if is_wanted(part) && !found.contains(part) {
                found.push(part.clone());
            }
        }
        found
    }
}

impl std::ops::Index<usize> for Term {
    type Output = Self;

    fn index(&self, index: usize) -> &Self {
        &self.0.arguments[index]
    }
}
