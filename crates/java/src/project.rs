//! The classes of some Java files and of the library, and what the name of a type means in each.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::LazyLock;

use laurel_core::source::SourceFile;
use laurel_syntax::LineIndex;

use crate::ast::{Class, Method, TypeName, Unit, Variable};
use crate::parser::parse;
use crate::types::{Type, primitive};

/// The members of the commonest types of JDK 17. `library.sh` lists them.
static LIBRARY: LazyLock<Unit> = LazyLock::new(|| {
    let mut unit = parse(include_str!("library.txt"));
    for class in &mut unit.classes {
        let fields = class.fields.iter_mut().map(|it| &mut it.modifiers);
        let all = fields.chain(class.methods.iter_mut().map(|it| &mut it.modifiers));
        all.for_each(|modifiers| modifiers.add("public"));
    }
    unit
});
const LIBRARY_FILE: usize = usize::MAX;

/// Java files that may use each other.
pub struct Project {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) units: Vec<Unit>,
    lines: Vec<LineIndex<'static>>,
    /// The classes that are in no other, by qualified name.
    top_level: HashMap<String, ClassId>,
    supertypes: HashMap<ClassId, Vec<Type>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClassId {
    pub(crate) file: usize,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId {
    pub(crate) class: ClassId,
    pub(crate) index: usize,
}

/// A class and then its supertypes, each with its type arguments.
pub(crate) struct Ancestry {
    pub(crate) classes: Vec<(ClassId, Vec<Type>)>,
    /// Whether those have all of its members.
    pub(crate) is_complete: bool,
}

impl ClassId {
    pub(crate) fn is_library(self) -> bool {
        self.file == LIBRARY_FILE
    }
}

impl Index<ClassId> for Project {
    type Output = Class;

    fn index(&self, id: ClassId) -> &Class {
        &self.unit(id.file).classes[id.index]
    }
}

impl Project {
    pub fn new(files: Vec<SourceFile>) -> Self {
        let units = files.iter().map(|file| parse(&file.text)).collect();
        let lines = files.iter().map(|file| LineIndex::new(file.text.clone())).collect();
        let mut project =
            Self { files, units, lines, top_level: HashMap::new(), supertypes: HashMap::new() };
        let files = [LIBRARY_FILE].into_iter().chain(0..project.files.len());
        let all: Vec<ClassId> = files.flat_map(|file| project.classes_of(file)).collect();
        for &id in &all {
            if let Class { package, name, outer: None, .. } = &project[id] {
                project.top_level.insert(qualified(package, name), id);
            }
        }
        // A supertype may be a member of another class's supertype, which the first round finds.
        for id in all.iter().chain(&all) {
            let own = project[*id].supertypes.iter().map(|it| project.resolve(*id, &[], it));
            project.supertypes.insert(*id, own.collect());
        }
        project
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The line, from 1, of a file's first declaration that could not be read, and why.
    pub fn syntax_error(&self, file: usize) -> Option<(usize, &str)> {
        let error = self.units[file].error.as_ref()?;
        Some((self.line(file, error.span.start), &error.message))
    }

    /// From 1.
    pub(crate) fn line(&self, file: usize, offset: usize) -> usize {
        self.lines[file].line(offset) + 1
    }

    pub(crate) fn unit(&self, file: usize) -> &Unit {
        if file == LIBRARY_FILE { &LIBRARY } else { &self.units[file] }
    }

    pub(crate) fn classes_of(&self, file: usize) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.unit(file).classes.len()).map(move |index| ClassId { file, index })
    }

    pub(crate) fn method(&self, id: MethodId) -> &Method {
        &self[id.class].methods[id.index]
    }

    /// The class, and then those that it is in.
    pub(crate) fn enclosing(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(id), |id| Some(ClassId { index: self[*id].outer?, ..*id }))
    }

    /// A class of the library, by its simple name.
    pub(crate) fn known(&self, name: &str) -> Type {
        let id = self.classes_of(LIBRARY_FILE).find(|id| self[*id].name == name);
        id.map_or(Type::Foreign(name.to_owned()), |id| Type::Class(id, Vec::new()))
    }

    /// The type of `this` in a class.
    pub(crate) fn own_type(&self, id: ClassId) -> Type {
        let parameters = self[id].type_parameters.iter();
        Type::Class(
            id,
            parameters.map(|it| self.resolve(id, &[], &TypeName::new(&it.name))).collect(),
        )
    }

    /// What a name means in a class, under a method's type parameters.
    pub(crate) fn resolve(&self, scope: ClassId, parameters: &[Variable], ty: &TypeName) -> Type {
        let of_classes = self.enclosing(scope).flat_map(|id| &self[id].type_parameters);
        let parameter = parameters.iter().chain(of_classes).find(|it| it.name == ty.name);
        let class = |name: &str, arguments| match self.find_class(scope, name) {
            Some(id) => Type::Class(id, arguments),
            None if name == "var" => Type::Unknown,
            None => Type::Foreign(name.to_owned()),
        };
        let element = primitive(&ty.name).unwrap_or_else(|| match parameter {
            Some(Variable { name, ty }) => {
                Type::Variable(name.clone(), class(&ty.name, Vec::new()).into())
            }
            None => class(
                &ty.name,
                ty.arguments.iter().map(|it| self.resolve(scope, parameters, it)).collect(),
            ),
        });
        (0..ty.dimensions).fold(element, |element, _| Type::Array(element.into()))
    }

    /// `path` may have dots.
    pub(crate) fn find_class(&self, scope: ClassId, path: &str) -> Option<ClassId> {
        if scope.is_library() {
            return self.classes_of(LIBRARY_FILE).find(|id| self[*id].name == path);
        }
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match self.find_simple(scope, first) {
            Some(id) => self.descend(id, rest),
            None => self.find_qualified(path),
        }
    }

    fn find_simple(&self, scope: ClassId, name: &str) -> Option<ClassId> {
        let nested = self.enclosing(scope).find_map(|id| self.member_class(id, name));
        let in_file = || {
            self.classes_of(scope.file)
                .find(|id| self[*id].name == name && self[*id].outer.is_none())
        };
        if let Some(id) = nested.or_else(in_file) {
            return Some(id);
        }
        let imports = self.unit(scope.file).imports.iter().map(|it| it.path.as_str());
        if let Some(path) = imports.clone().find(|it| it.rsplit('.').next() == Some(name)) {
            return self.find_qualified(path);
        }
        let packages = imports.filter_map(|it| it.strip_suffix(".*"));
        let mut packages =
            [self[scope].package.as_str()].into_iter().chain(packages).chain(["java.lang"]);
        packages.find_map(|package| self.find_qualified(&qualified(package, name)))
    }

    pub(crate) fn find_qualified(&self, path: &str) -> Option<ClassId> {
        let mut ends = path.match_indices('.').map(|it| it.0).chain([path.len()]);
        ends.find_map(|end| {
            self.descend(*self.top_level.get(&path[..end])?, path[end..].trim_start_matches('.'))
        })
    }

    fn descend(&self, id: ClassId, path: &str) -> Option<ClassId> {
        path.split_terminator('.').try_fold(id, |id, name| self.member_class(id, name))
    }

    fn member_class(&self, id: ClassId, name: &str) -> Option<ClassId> {
        self.ancestry(&Type::Class(id, Vec::new())).classes.into_iter().find_map(|(owner, _)| {
            self.classes_of(owner.file).find(|it| match owner.is_library() {
                true => self[*it].name.split_once('$') == Some((&self[owner].name, name)),
                false => self[*it].outer == Some(owner.index) && self[*it].name == name,
            })
        })
    }

    pub(crate) fn ancestry(&self, ty: &Type) -> Ancestry {
        let mut ancestry = Ancestry { classes: Vec::new(), is_complete: true };
        let mut waiting = vec![self.known("Object"), ty.erased().clone()];
        while let Some(ty) = waiting.pop() {
            match ty {
                Type::Class(id, _) if ancestry.classes.iter().any(|it| it.0 == id) => {}
                Type::Class(id, arguments) => {
                    let (own, bound) = (self.supertypes.get(&id), self.bind(id, &arguments));
                    waiting
                        .extend(own.into_iter().flatten().rev().map(|it| it.substituted(&bound)));
                    ancestry.is_complete &= !self[id].is_partial;
                    ancestry.classes.push((id, arguments));
                }
                Type::Array(_) => {}
                _ => ancestry.is_complete = false,
            }
        }
        ancestry
    }

    /// Each type parameter of a class with its argument. A raw type's are not known.
    pub(crate) fn bind(&self, id: ClassId, arguments: &[Type]) -> Vec<(&str, Type)> {
        let arguments = arguments.iter().cloned().chain(std::iter::repeat(Type::Unknown));
        self[id].type_parameters.iter().map(|it| it.name.as_str()).zip(arguments).collect()
    }
}

fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
}
