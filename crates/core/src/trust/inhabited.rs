//! Whether a type has values. A declaration without a definition promises one, and if there is none
//! then anything follows.

use laurel_syntax::ast::ItemKind;
use laurel_syntax::{DeclId, Program, TokenKind, Type, lex};

/// How many types are looked into for one declaration. Past that, a type may be empty.
const MAX_STEPS: usize = 200;

/// Whether the result, the value or the object that `id` stands for may be of an empty type.
pub(super) fn promises_a_doubtful_value(program: &Program, id: DeclId) -> bool {
    let mut search = Search { program, open: Vec::new(), steps_left: MAX_STEPS };
    let place = Place { decl: id, parameters: Vec::new() };
    match &program[id].item.kind {
        ItemKind::Field { ty, .. } => !search.has_values(&place, ty),
        ItemKind::Callable(_) if program.is_declared_with(id, &["constructor"]) => {
            !search.is_inhabited(program[id].parent, Vec::new())
        }
        ItemKind::Callable(callable) => callable.results.iter().any(|result| {
            let is_given = callable.parameters.iter().any(|parameter| parameter.ty == result.ty);
            !is_given && !search.has_values(&place, &result.ty)
        }),
        _ => false,
    }
}

/// Where a type is written.
struct Place {
    decl: DeclId,
    /// For each type parameter of `decl`, whether its argument has values. One that is missing may
    /// stand for any type.
    parameters: Vec<bool>,
}

struct Search<'p> {
    program: &'p Program,
    /// The types that are being looked into. None of them can serve as a part of its own value.
    open: Vec<DeclId>,
    steps_left: usize,
}

impl Search<'_> {
    fn has_values(&mut self, place: &Place, ty: &Type) -> bool {
        let (name, arguments) = match ty {
            Type::Unknown => return false,
            Type::Tuple(parts) => return parts.iter().all(|part| self.has_values(place, part)),
            Type::Arrow(_, result) => return self.has_values(place, result),
            Type::Named(name, arguments) => (name, arguments),
        };
        let decl = &self.program[place.decl];
        if let Some(index) = decl.item.type_parameters.iter().position(|known| known == name) {
            return place.parameters.get(index) == Some(&true);
        } else if self.program[decl.parent].item.type_parameters.contains(name) {
            return false;
        } else if is_built_in(name) {
            return true;
        }
        let declared = self.program.types_named(place.decl, name);
        let has_null =
            name.ends_with('?') && declared.iter().all(|&id| self.program[id].item.name != *name);
        let arguments: Vec<bool> = arguments.iter().map(|ty| self.has_values(place, ty)).collect();
        !declared.is_empty()
            && (has_null || declared.into_iter().all(|id| self.is_inhabited(id, arguments.clone())))
    }

    fn is_inhabited(&mut self, id: DeclId, parameters: Vec<bool>) -> bool {
        if self.open.contains(&id) || self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        self.open.push(id);
        let is_inhabited = self.definition_has_values(&Place { decl: id, parameters });
        self.open.pop();
        is_inhabited
    }

    fn definition_has_values(&mut self, place: &Place) -> bool {
        let (program, id) = (self.program, place.decl);
        match &program[id].item.kind {
            ItemKind::Datatype(constructors) => constructors.iter().any(|constructor| {
                constructor.fields.iter().all(|field| self.has_values(place, &field.ty))
            }),
            // Dafny demands a witness, unless it is told not to.
            ItemKind::Type { constraint: Some(_), .. } => !waives_its_witness(program, id),
            // Nothing can show an abstract type to be empty, but a refinement can make it so.
            ItemKind::Type { base: Type::Unknown, .. } => program
                .overriders(id)
                .all(|refinement| self.is_inhabited(refinement, place.parameters.clone())),
            ItemKind::Type { base, .. } => self.has_values(place, base),
            // No class may be able to keep a trait's promises.
            ItemKind::Class { is_trait: true } => false,
            _ => program.ancestry(id).into_iter().all(|owner| {
                let inherited = Place { decl: owner, parameters: Vec::new() };
                let place = if owner == id { place } else { &inherited };
                program.members(owner).all(|member| match &member.item.kind {
                    ItemKind::Field { ty, value: None } => self.has_values(place, ty),
                    _ => true,
                })
            }),
        }
    }
}

/// Every type that has a keyword has values: a number, an empty collection, an empty array.
fn is_built_in(name: &str) -> bool {
    let tokens = lex(name);
    matches!(tokens[..], [only] if only.kind == TokenKind::Keyword)
}

fn waives_its_witness(program: &Program, id: DeclId) -> bool {
    let text = program.text(id);
    let mut pairs = program.own_tokens(id).windows(2);
    pairs.any(|pair| &text[pair[0].span] == "witness" && &text[pair[1].span] == "*")
}
