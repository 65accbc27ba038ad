//! A run's inputs, written down: for Dafny with a variable for each object, and for the user.

use std::collections::{BTreeMap, BTreeSet};

use laurel_core::suspicion::{Inputs, Object, Values};
use laurel_symbolic::make;
use laurel_syntax::{DeclId, Expr, ExprKind, Literal, Program, Symbol, Type, Variable};

use crate::machine::Machine;
use crate::notation::{Layout, Notation, Tokens, elements, lengths};
use crate::objects::{Invocation, fields_of, has_autocontracts};
use crate::state::{Cell, State};
use crate::types::{base_of, instantiate};
use crate::value::Value;

pub(crate) fn object_name(address: usize) -> Expr {
    Expr::name(format!("laurel'{address}"))
}

/// `this`, unless the member makes it, and each parameter.
pub(crate) fn roots(program: &Program, member: DeclId) -> Vec<Variable> {
    let receiver =
        program.receiver_of(member).filter(|_| !program.is_declared_with(member, &["constructor"]));
    let this = receiver.map(|id| {
        let item = &program[id].item;
        let arguments = item.type_parameters.iter().map(|name| Type::simple(name)).collect();
        Variable { name: "this".to_owned(), ty: Type::Named(item.name.clone(), arguments) }
    });
    let parameters = program[member].callable().into_iter().flat_map(|it| &it.parameters);
    this.into_iter().chain(parameters.cloned()).collect()
}

/// The first two inputs that are the same object.
pub(crate) fn aliases(program: &Program, state: &State) -> Option<(String, String)> {
    let roots = roots(program, state.owner);
    roots.iter().enumerate().find_map(|(index, later)| {
        let value = state.value(&later.name).filter(|it| matches!(it, Value::Reference(_)))?;
        let earlier = roots[..index].iter().find(|it| state.value(&it.name) == Some(value))?;
        Some((earlier.name.clone(), later.name.clone()))
    })
}

/// The type of each object and array that the inputs lead to, by its address.
pub(crate) fn object_types(program: &Program, state: &State) -> BTreeMap<usize, Type> {
    let mut typing = Typing { program, state, types: BTreeMap::new(), untyped: Vec::new() };
    for root in roots(program, state.owner) {
        state.value(&root.name).inspect(|value| typing.go_through(value, &root.ty));
    }
    // These were met only as members of a `set<object>`.
    for address in typing.untyped {
        typing.types.entry(address).or_insert_with(|| Type::simple("object"));
    }
    typing.types
}

struct Typing<'a> {
    program: &'a Program,
    state: &'a State,
    types: BTreeMap<usize, Type>,
    untyped: Vec<usize>,
}

impl Typing<'_> {
    fn go_through(&mut self, value: &Value, ty: &Type) {
        let (program, state) = (self.program, self.state);
        let ty = base_of(program, state.owner, ty);
        let (name, arguments) = match &ty {
            Type::Named(name, arguments) => (name.trim_end_matches('?'), arguments.as_slice()),
            _ => ("object", &[][..]),
        };
        let of_member = |id: DeclId, written: &Type| {
            instantiate(written, &program[id].item.type_parameters, arguments)
        };
        match (value, state.cell(value)) {
            (Value::Reference(address), _) if self.types.contains_key(address) => {}
            (Value::Reference(address), _) if name == "object" => self.untyped.push(*address),
            (Value::Reference(address), Some(Cell::Object(class, values))) => {
                let path = program.path_to(state.owner, Symbol::Decl(*class));
                let name = path.map_or_else(|| name.to_owned(), |path| path.to_string());
                self.types.insert(*address, Type::Named(name, arguments.to_vec()));
                for field in fields_of(program, *class) {
                    values
                        .get(field.name)
                        .inspect(|it| self.go_through(it, &of_member(*class, field.ty)));
                }
            }
            (Value::Reference(address), Some(Cell::Array(all) | Cell::Grid(_, all))) => {
                self.types.insert(*address, Type::Named(name.to_owned(), arguments.to_vec()));
                all.iter().flatten().for_each(|element| self.go_through(element, &ty.argument(0)));
            }
            (Value::Data(id, index, values), _) => {
                for (field, value) in
                    program[*id].constructors()[*index].fields.iter().zip(values.iter())
                {
                    self.go_through(value, &of_member(*id, &field.ty));
                }
            }
            (Value::Map(map), _) => {
                for (key, value) in map.iter() {
                    self.go_through(key, &ty.argument(0));
                    self.go_through(value, &ty.argument(1));
                }
            }
            (Value::Tuple(parts), _) => {
                (0..)
                    .zip(parts.iter())
                    .for_each(|(at, part)| self.go_through(part, &ty.argument(at)));
            }
            _ => value.inner().into_iter().for_each(|part| self.go_through(part, &ty.argument(0))),
        }
    }
}

/// All but the tokens, which are known only once the whole run is written down.
pub(crate) fn inputs(
    machine: &Machine<'_>,
    state: &State,
    history: &[Invocation],
    tokens: &Tokens,
) -> Option<Inputs> {
    let (program, member) = (machine.program, state.owner);
    let types = object_types(program, state);
    let names = types.keys().map(|address| (*address, object_name(*address))).collect();
    let for_dafny = Notation { machine, member, names, tokens: Some(tokens) };
    let roots = roots(program, member);
    let value = |root: &Variable| {
        Some((Expr::name(&root.name), for_dafny.write(state.value(&root.name)?)?))
    };
    let values = roots.iter().map(value).collect::<Option<_>>()?;
    let objects =
        types.into_iter().map(|(address, ty)| object(&for_dafny, state, address, ty)).collect();

    let Layout { names, entries } = Layout::of(program, state);
    let for_user = Notation { machine, member, names, tokens: None };
    let mut shown = for_user.write_all(&entries);
    for (path, value) in &mut shown {
        let is_string =
            roots.iter().any(|it| it.ty.is("string") && path.as_name() == Some(&it.name));
        if is_string && matches!(value.kind(), ExprKind::Display(_, all) if all.is_empty()) {
            *value = ExprKind::Literal(Literal::Str("\"\"".to_owned())).into();
        }
    }
    let calls = calls(for_user, history).unwrap_or_default();
    Some(Inputs {
        values,
        tokens: Vec::new(),
        objects,
        shown,
        aliases: aliases(program, state),
        calls,
    })
}

fn object(notation: &Notation<'_>, state: &State, address: usize, ty: Type) -> Object {
    let name = object_name(address);
    let (constants, contents): (Values, Values) = match &state.heap[address] {
        _ if ty.is("object") => Default::default(),
        Cell::Object(class, values) => {
            let of_kind = |is_constant: bool| {
                let fields = fields_of(notation.machine.program, *class).into_iter();
                let fields = fields.filter(|field| field.is_constant == is_constant);
                let entries = fields.filter_map(|it| {
                    Some((make::field(&name, it.name), values.get(it.name)?.clone()))
                });
                notation.write_all(&entries.collect::<Vec<_>>())
            };
            let mut contents = of_kind(false);
            if has_autocontracts(notation.machine.program, *class) {
                let repr = make::field(&name, "Repr");
                contents.retain(|(field, _)| *field != repr);
                contents.extend(notation.write_all(&[(repr, footprint(state, address))]));
            }
            (of_kind(true), contents)
        }
        array => (
            notation.write_all(&lengths(&name, array)),
            notation.write_all(&elements(&name, array)),
        ),
    };
    Object { variable: Variable { name: name.to_string(), ty }, constants, contents }
}

/// An object, and all that its fields lead to.
fn footprint(state: &State, address: usize) -> Value {
    let (mut found, mut pending) = (BTreeSet::new(), vec![Value::Reference(address)]);
    while let Some(value) = pending.pop() {
        if let Some(cell) = state.cell(&value)
            && found.insert(value)
            && let Cell::Object(_, fields) = cell
        {
            pending.extend(fields.values().cloned());
        }
    }
    Value::Set(found.into())
}

/// The statements that built the objects, if each can be written.
fn calls(mut notation: Notation<'_>, history: &[Invocation]) -> Option<Vec<String>> {
    let program = notation.machine.program;
    let paths = std::mem::take(&mut notation.names);
    let mut statements = Vec::new();
    for Invocation { object, callee, arguments } in history {
        let Value::Reference(address) = object else { return None };
        let arguments: Vec<String> = arguments
            .iter()
            .map(|it| Some(notation.write(it)?.to_string()))
            .collect::<Option<_>>()?;
        let (arguments, decl) = (arguments.join(", "), &program[*callee]);
        let (class, name) = (&program[decl.parent].item.name, &decl.item.name);
        if let Some(receiver) = notation.names.get(address) {
            let results = vec!["_"; decl.callable()?.results.len()].join(", ");
            let results = if results.is_empty() { results } else { format!("var {results} := ") };
            statements.push(format!("{results}{receiver}.{name}({arguments});"));
            continue;
        }
        let variable = match paths.get(address).and_then(Expr::as_name) {
            Some("this") => "it".to_owned(),
            Some(parameter) => parameter.to_owned(),
            None => format!("part{}", notation.names.len() + 1),
        };
        let constructor = if name == "_ctor" { class.clone() } else { format!("{class}.{name}") };
        statements.push(format!("var {variable} := new {constructor}({arguments});"));
        notation.names.insert(*address, Expr::name(variable));
    }
    Some(statements)
}
