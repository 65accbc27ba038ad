//! What is known of the program, as seen from the member that is to be proved.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{DeclId, Expr, ExprKind, Op, Program, Type, Variable};
use rustc_hash::FxHashMap;

use super::samples::Samples;
use super::{End, Head, Polynomial, Reader, Term};

/// A function whose body has more nodes than this is left folded.
const LARGEST_DEFINITION: usize = 600;

pub(crate) struct Theory<'p> {
    pub(crate) program: &'p Program,
    pub(crate) member: DeclId,
    variables: RefCell<Vec<Variable>>,
    /// Expressions in which the names that [`Theory::hole`] gives stand for the arguments.
    templates: RefCell<Vec<Expr>>,
    definitions: RefCell<FxHashMap<DeclId, Option<Rc<Definition>>>>,
    signatures: RefCell<FxHashMap<Head, Rc<Signature>>>,
    pub(super) samples: RefCell<Samples<'p>>,
    /// The steps taken so far. Effort is counted, not timed, so that a result can be repeated.
    work: Cell<usize>,
}

/// Its terms are over [`Head::Parameter`].
pub(crate) struct Definition {
    pub(crate) body: Term,
    pub(crate) precondition: Term,
    /// Its `decreases` clause.
    pub(crate) measures: Vec<Term>,
    /// The functions that it calls and that call it. Empty unless it is recursive.
    pub(crate) cycle: Vec<DeclId>,
    pub(crate) end: End,
}

/// The types of a function or a constructor, in which `type_parameters` are open.
pub(crate) struct Signature {
    pub(crate) type_parameters: Vec<String>,
    pub(crate) parameters: Vec<Type>,
    pub(crate) result: Type,
}

impl<'p> Theory<'p> {
    pub(crate) fn new(program: &'p Program, member: DeclId) -> Self {
        Self {
            program,
            member,
            variables: RefCell::default(),
            templates: RefCell::default(),
            definitions: RefCell::default(),
            signatures: RefCell::default(),
            samples: RefCell::new(Samples::new(program, member)),
            work: Cell::new(0),
        }
    }

    pub(crate) fn work(&self) -> usize {
        self.work.get()
    }

    pub(crate) fn charge(&self, work: usize) {
        self.work.set(self.work.get().saturating_add(work));
    }

    /// Does work that serves every later attempt, and so is charged to none. Gives how much it was.
    pub(crate) fn uncharged<T>(&self, work: impl FnOnce() -> T) -> (T, usize) {
        let before = self.work.get();
        let result = work();
        (result, self.work.replace(before) - before)
    }

    /// A variable that is distinct from every other, whatever its name.
    pub(crate) fn fresh(&self, name: &str, ty: Type) -> Term {
        let mut variables = self.variables.borrow_mut();
        variables.push(Variable { name: name.to_owned(), ty });
        Term::new(Head::Variable(variables.len() - 1), [])
    }

    pub(crate) fn variable(&self, index: usize) -> Variable {
        self.variables.borrow()[index].clone()
    }

    pub(super) fn hole(index: usize) -> String {
        format!("#{index}")
    }

    pub(super) fn other(&self, template: Expr, arguments: Vec<Term>) -> Term {
        let mut templates = self.templates.borrow_mut();
        let index = templates.iter().position(|known| *known == template).unwrap_or_else(|| {
            templates.push(template);
            templates.len() - 1
        });
        Term::new(Head::Other(index), arguments)
    }

    pub(super) fn is_multiset_of(&self, template: usize) -> bool {
        matches!(self.template(template).kind(), ExprKind::Builtin(name, _) if name == "multiset")
    }

    pub(super) fn union(&self, left: Term, right: Term) -> Term {
        let [first, second] = [0, 1].map(|index| Expr::name(Self::hole(index)));
        self.other(Expr::binary(Op::Add, &first, &second), vec![left, right])
    }

    pub(super) fn template(&self, index: usize) -> Expr {
        self.templates.borrow()[index].clone()
    }

    /// `None` for a function that has no body, or one that terms cannot express.
    pub(crate) fn definition(&self, function: DeclId) -> Option<Rc<Definition>> {
        if let Some(known) = self.definitions.borrow().get(&function) {
            return known.clone();
        }
        let definition = self.read_definition(function).map(Rc::new);
        self.definitions.borrow_mut().insert(function, definition.clone());
        definition
    }

    fn read_definition(&self, function: DeclId) -> Option<Definition> {
        let callable = self.program[function].callable()?;
        // An extreme predicate has no recursion to follow, and a function of two states no value.
        if self.program.is_declared_with(function, &["least", "greatest", "twostate"]) {
            return None;
        }
        let mut reader = Reader::new(self, function);
        let variables = reader.declare_parameters();
        let parameters: Vec<Term> =
            (0..variables.len()).map(|index| Term::new(Head::Parameter(index), [])).collect();
        let read = |expr: &Expr| {
            let term = reader.read(expr).filter(|term| term.size() <= LARGEST_DEFINITION)?;
            Some(term.substitute(&variables, &parameters))
        };
        let clauses = |kind| clauses_of(&callable.clauses, kind).filter_map(read);
        let naturals =
            variables.iter().zip(&parameters).filter(|(own, _)| self.type_of(own).is("nat"));
        let bounds =
            naturals.map(|(_, parameter)| Term::binary(Head::AtMost, &Term::int(0), parameter));
        let body = read(callable.value.as_ref()?)?;
        let slices = |head| {
            body.has(|part| part.head() == head && matches!(part[0].head(), Head::Parameter(_)))
        };
        let end = if slices(Head::Take) && !slices(Head::Drop) { End::Back } else { End::Front };
        let mut cycle: Vec<DeclId> = self.program.uses().cycle(function).into_iter().collect();
        // A datatype uses its own members, which does not make them recursive.
        if !body.has(|part| matches!(part.head(), Head::Call(id) if cycle.contains(&id))) {
            cycle.clear();
        }
        Some(Definition {
            precondition: Term::all(bounds.chain(clauses(ClauseKind::Requires))),
            measures: clauses(ClauseKind::Decreases).collect(),
            body,
            cycle,
            end,
        })
    }

    /// Of a call or a constructor.
    pub(crate) fn signature(&self, head: Head) -> Option<Rc<Signature>> {
        if let Some(known) = self.signatures.borrow().get(&head) {
            return Some(Rc::clone(known));
        }
        let program = self.program;
        let types = |owner, variables: &[Variable]| -> Vec<Type> {
            variables.iter().map(|variable| self.written_type(owner, &variable.ty)).collect()
        };
        let signature = match head {
            Head::Constructor(datatype, index) => Signature {
                type_parameters: program[datatype].item.type_parameters.clone(),
                parameters: types(datatype, &program[datatype].constructors()[index].fields),
                result: self.instance_type(datatype),
            },
            Head::Call(function) => {
                let callable = program[function].callable()?;
                let owner = &program[program[function].parent].item;
                let receiver = program.receiver_of(function).map(|id| self.instance_type(id));
                Signature {
                    type_parameters: [
                        &owner.type_parameters[..],
                        &program[function].item.type_parameters,
                    ]
                    .concat(),
                    parameters: receiver
                        .into_iter()
                        .chain(types(function, &callable.parameters))
                        .collect(),
                    result: types(function, &callable.results)
                        .pop()
                        .unwrap_or_else(|| Type::simple("bool")),
                }
            }
            _ => return None,
        };
        let signature = Rc::new(signature);
        self.signatures.borrow_mut().insert(head, Rc::clone(&signature));
        Some(signature)
    }

    /// The functions that `terms` call, directly or not.
    pub(crate) fn functions<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<DeclId> {
        let mut found = Vec::new();
        let mut pending: Vec<Term> = terms.into_iter().cloned().collect();
        while let Some(term) = pending.pop() {
            for part in term.subterms() {
                if let Head::Call(function) = part.head()
                    && !found.contains(&function)
                {
                    found.push(function);
                    pending.extend(self.definition(function).map(|known| known.body.clone()));
                }
            }
        }
        found
    }

    pub(crate) fn is_recursive(&self, function: DeclId) -> bool {
        self.definition(function).is_some_and(|definition| !definition.cycle.is_empty())
    }

    pub(super) fn is_function(&self, id: DeclId) -> bool {
        self.program[id].callable().is_some_and(|callable| callable.kind == CallableKind::Function)
    }

    pub(crate) fn is_natural(&self, polynomial: &Polynomial) -> bool {
        polynomial.is_natural(|factor| self.type_of(factor).is("nat"))
    }
}
