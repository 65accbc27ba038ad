//! States and values in Dafny's notation.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use laurel_core::suspicion::Values;
use laurel_symbolic::make;
use laurel_syntax::{
    Binding, BindingKind, DeclId, Expr, ExprKind, Literal, Program, Symbol, Type, Variable,
};

use crate::machine::{Function, Machine};
use crate::objects::fields_of;
use crate::state::{Cell, State, indices};
use crate::value::Value;

/// All that can be reached from the variables of a state.
#[derive(Default)]
pub(crate) struct Layout {
    /// The shortest way to name each object and array, by its address.
    pub(crate) names: BTreeMap<usize, Expr>,
    /// Each variable and field that is no first name of an object, and the contents of each array.
    pub(crate) entries: Vec<(Expr, Value)>,
}

impl Layout {
    pub(crate) fn of(program: &Program, state: &State) -> Self {
        let mut pending = VecDeque::new();
        for (name, _) in &state.variables {
            let path = Expr::name(&**name);
            if let Some(value) = state.value(name)
                && !matches!(&**name, "_" | crate::RESULT)
                && pending.iter().all(|(known, _)| *known != path)
            {
                pending.push_back((path, value.clone()));
            }
        }
        let mut layout = Self::default();
        while let Some((path, value)) = pending.pop_front() {
            match (&value, state.cell(&value)) {
                (Value::Reference(address), Some(cell)) if !layout.names.contains_key(address) => {
                    layout.names.insert(*address, path.clone());
                    pending.extend(contents(program, state, &path, cell));
                }
                _ if value.has_reference() && !parts(program, &path, &value).is_empty() => {
                    if matches!(value, Value::Seq(_)) {
                        layout
                            .entries
                            .push((make::size(&path), Value::Int(value.inner().len() as i128)));
                    }
                    pending.extend(parts(program, &path, &value));
                }
                _ => layout.entries.push((path, value)),
            }
        }
        layout
    }
}

fn contents(program: &Program, state: &State, path: &Expr, cell: &Cell) -> Vec<(Expr, Value)> {
    match cell {
        Cell::Object(class, values) => {
            let field = |name: &str| {
                let is_bare = path.as_name() == Some("this")
                    && state.variables.iter().all(|(own, _)| **own != *name);
                let path = if is_bare { Expr::name(name) } else { make::field(path, name) };
                Some((path, values.get(name)?.clone()))
            };
            fields_of(program, *class).iter().filter_map(|it| field(it.name)).collect()
        }
        Cell::Array(all) if all.iter().all(Option::is_some) => {
            let values: Vec<Value> = all.iter().flatten().cloned().collect();
            vec![(make::slice(path, None, None), Value::Seq(values.into()))]
        }
        array => [lengths(path, array), elements(path, array)].concat(),
    }
}

/// The elements of a sequence, or the fields of a datatype's value.
fn parts(program: &Program, path: &Expr, value: &Value) -> Vec<(Expr, Value)> {
    match value {
        Value::Seq(all) => {
            let base = if let ExprKind::Slice(array, ..) = path.kind() { array } else { path };
            (0..).map(|at| make::index(base, &make::int(at))).zip(all.iter().cloned()).collect()
        }
        Value::Data(id, index, all) => {
            let fields = program[*id].constructors()[*index].fields.iter();
            fields.map(|field| make::field(path, &field.name)).zip(all.iter().cloned()).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn lengths(array: &Expr, cell: &Cell) -> Vec<(Expr, Value)> {
    let length =
        |name: String, length: usize| (make::field(array, name), Value::Int(length as i128));
    match cell {
        Cell::Array(all) => vec![length("Length".to_owned(), all.len())],
        Cell::Grid(all, _) => {
            all.iter().enumerate().map(|(at, it)| length(format!("Length{at}"), *it)).collect()
        }
        Cell::Object(..) => Vec::new(),
    }
}

/// The elements of an array whose values are known.
pub(crate) fn elements(array: &Expr, cell: &Cell) -> Vec<(Expr, Value)> {
    let (lengths, all) = match cell {
        Cell::Array(all) => (vec![all.len()], all),
        Cell::Grid(lengths, all) => (lengths.clone(), all),
        Cell::Object(..) => return Vec::new(),
    };
    let element = |(position, value): (usize, &Option<Value>)| {
        let at = indices(&lengths, position).into_iter().map(make::int).collect();
        Some((ExprKind::Index(array.clone(), at).into(), value.clone()?))
    };
    all.iter().enumerate().filter_map(element).collect()
}

/// The tokens that have been written for Dafny, each as its type and its number.
pub(crate) type Tokens = RefCell<BTreeSet<(Rc<str>, usize)>>;

pub(crate) fn token_name(ty: &str, number: usize) -> String {
    format!("laurel'{ty}'{number}")
}

/// Writes values as they would be read inside one member.
pub(crate) struct Notation<'a> {
    pub(crate) machine: &'a Machine<'a>,
    pub(crate) member: DeclId,
    pub(crate) names: BTreeMap<usize, Expr>,
    /// For Dafny a token is a variable, and is noted here. For the user it is a number.
    pub(crate) tokens: Option<&'a Tokens>,
}

impl Notation<'_> {
    pub(crate) fn write(&self, value: &Value) -> Option<Expr> {
        let constructor =
            |id, index| self.machine.program.path_to(self.member, Symbol::Constructor(id, index));
        value.written(&constructor, &|value| self.special(value))
    }

    /// Leaves out those that cannot be written.
    pub(crate) fn write_all<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e (Expr, Value)>,
    ) -> Values {
        entries
            .into_iter()
            .filter_map(|(path, value)| Some((path.clone(), self.write(value)?)))
            .collect()
    }

    fn special(&self, value: &Value) -> Option<Expr> {
        match value {
            Value::Reference(address) => self.names.get(address).cloned(),
            Value::Token(ty, number) => Some(match self.tokens {
                Some(tokens) => {
                    tokens.borrow_mut().insert((ty.clone(), *number));
                    Expr::name(token_name(ty, *number))
                }
                None => make::int(*number as i128),
            }),
            Value::Bits(_, number) if self.tokens.is_none() => Some(make::int(*number)),
            Value::Seq(all) if !all.is_empty() => {
                let letter = |value: &Value| match value {
                    Value::Char(letter @ ' '..='~') => Some(letter.escape_default().to_string()),
                    _ => None,
                };
                let text: String = all.iter().map(letter).collect::<Option<_>>()?;
                Some(ExprKind::Literal(Literal::Str(format!("\"{text}\""))).into())
            }
            Value::Function(index) => self.lambda(self.machine.functions.get(*index)?),
            _ => None,
        }
    }

    fn lambda(&self, function: &Function) -> Option<Expr> {
        let Function::Table { key, then, otherwise } = function else { return None };
        let variables: Vec<Variable> = (0..key.len())
            .map(|at| Variable { name: format!("x{at}"), ty: Type::Unknown })
            .collect();
        let tests = variables
            .iter()
            .zip(key)
            .map(|(it, value)| Some(make::equal(&Expr::name(&it.name), &self.write(value)?)));
        let body = match Expr::all(tests.collect::<Option<Vec<_>>>()?) {
            Some(test) if then != otherwise => {
                ExprKind::If(test, self.write(then)?, self.write(otherwise)?).into()
            }
            _ => self.write(then)?,
        };
        let (triggers, terms) = (Vec::new(), vec![body]);
        Some(
            ExprKind::Binding(Binding {
                kind: BindingKind::Lambda,
                variables,
                triggers,
                range: None,
                terms,
            })
            .into(),
        )
    }
}
