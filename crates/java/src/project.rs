//! The classes of some Java files and of the library, and what the name of a type means in each.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::{Arc, LazyLock};

use laurel_core::source::SourceFile;
use laurel_syntax::LineIndex;

use crate::ast::{Class, Method, Modifiers, TypeName, Unit, Variable};
use crate::lexer;
use crate::parser::parse;
use crate::types::{Type, primitive};

/// The members of the commonest types of JDK 17. `library.sh` lists them.
static LIBRARY: LazyLock<Unit> = LazyLock::new(|| {
    let mut unit = parse(include_str!("library.txt"));
    for class in &mut unit.classes {
        let fields = class.fields.iter_mut().map(|field| &mut field.modifiers);
        let all = fields.chain(class.methods.iter_mut().map(|method| &mut method.modifiers));
        all.for_each(|modifiers| modifiers.add("public"));
    }
    unit
});
/// The library's classes by their simple names.
static LIBRARY_NAMES: LazyLock<HashMap<&str, ClassId>> = LazyLock::new(|| {
    let classes = LIBRARY.classes.iter().enumerate();
    classes
        .map(|(index, class)| (class.name.as_str(), ClassId { file: LIBRARY_FILE, index }))
        .collect()
});
const LIBRARY_FILE: usize = usize::MAX;

/// Java files that may use each other.
#[derive(Clone)]
pub struct Project {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) units: Vec<Arc<Unit>>,
    lines: Vec<Arc<LineIndex<'static>>>,
    /// The classes that are in no other, by qualified name.
    top_level: HashMap<String, ClassId>,
    supertypes: HashMap<ClassId, Vec<Type>>,
    /// The project's classes that extend or implement each class, however indirectly.
    subclasses: HashMap<ClassId, Vec<ClassId>>,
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

impl MethodId {
    /// The index of the file that declares it.
    pub fn file(self) -> usize {
        self.class.file
    }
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
        let units = files.iter().map(|file| parse(&file.text).into()).collect();
        let lines = files.iter().map(|file| LineIndex::new(file.text.clone()).into()).collect();
        let (top_level, supertypes, subclasses) = Default::default();
        let mut project = Self { files, units, lines, top_level, supertypes, subclasses };
        let files = [LIBRARY_FILE].into_iter().chain(0..project.files.len());
        let all: Vec<ClassId> = files.flat_map(|file| project.classes_of(file)).collect();
        for &id in &all {
            if let Class { package, name, outer: None, .. } = &project[id] {
                project.top_level.insert(qualified(package, name), id);
            }
        }
        // A supertype may be a member of another class's supertype, which the first round finds.
        for id in all.iter().chain(&all) {
            let own = project[*id].supertypes.iter().map(|ty| project.resolve(*id, &[], ty));
            project.supertypes.insert(*id, own.collect());
        }
        for &id in all.iter().filter(|id| !id.is_library()) {
            for (ancestor, _) in project.ancestry(&Type::Class(id, Vec::new())).classes {
                if ancestor != id {
                    project.subclasses.entry(ancestor).or_default().push(id);
                }
            }
        }
        project
    }

    /// The project with new texts that differ only in comments, so that each written method's
    /// [`MethodId`] keeps its meaning. Only the files that change are read again.
    pub(crate) fn with_new_comments(&self, files: Vec<SourceFile>) -> Self {
        let mut project = self.clone();
        project.files = files;
        for (index, file) in project.files.iter().enumerate() {
            if *file != self.files[index] {
                project.units[index] = parse(&file.text).into();
                project.lines[index] = LineIndex::new(file.text.clone()).into();
            }
        }
        project
    }

    pub(crate) fn subclasses(&self, id: ClassId) -> &[ClassId] {
        self.subclasses.get(&id).map_or(&[], Vec::as_slice)
    }

    /// What a class extends, which is `Object` if it does not say.
    pub(crate) fn superclass(&self, id: ClassId) -> Type {
        match self.supertypes.get(&id).and_then(|all| all.first()) {
            Some(first) if self[id].has_superclass => first.clone(),
            _ => self.known("Object"),
        }
    }

    /// Whether a class directly extends the library's of this name, as an enum does `Enum`.
    pub(crate) fn extends_library(&self, id: ClassId, name: &str) -> bool {
        matches!(self.superclass(id), Type::Class(parent, _) if parent.is_library() && self[parent].name == name)
    }

    /// Whether JML lets a reference be null that is declared in `class` with these modifiers.
    pub(crate) fn is_nullable(&self, class: ClassId, modifiers: &Modifiers) -> bool {
        let default = self.enclosing(class).find_map(|id| {
            let has = |words: [&str; 2]| words.iter().any(|word| self[id].modifiers.has(word));
            if has(["nullable_by_default", "@NullableByDefault"]) {
                Some(true)
            } else if has(["non_null_by_default", "@NonNullByDefault"]) {
                Some(false)
            } else {
                None
            }
        });
        modifiers.nullability().or(default).unwrap_or(class.is_library())
    }

    /// Whether a file declares nothing, as when it is empty or has only comments.
    pub fn is_blank(&self, file: usize) -> bool {
        lexer::java(&self.files[file].text).0.is_empty()
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The line, from 1, of a file's first declaration that could not be read, and why.
    pub fn syntax_error(&self, file: usize) -> Option<(usize, &str)> {
        let error = self.units[file].error.as_ref()?;
        Some((self.line(file, error.span.start), &error.message))
    }

    /// The file and the line of each `requires` or `ensures` that stands ahead of no method.
    pub fn stray_clauses(&self) -> Vec<(usize, usize)> {
        let of = |file: usize| {
            self.units[file]
                .strays
                .iter()
                .map(move |stray| (file, self.line(file, stray.span.start)))
        };
        (0..self.files.len()).flat_map(of).collect()
    }

    /// From 1.
    pub fn line(&self, file: usize, offset: usize) -> usize {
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
        match LIBRARY_NAMES.get(name) {
            Some(id) => Type::Class(*id, Vec::new()),
            None => Type::Foreign(name.to_owned()),
        }
    }

    /// The type of `this` in a class.
    pub(crate) fn own_type(&self, id: ClassId) -> Type {
        let parameters = self[id].type_parameters.iter();
        Type::Class(
            id,
            parameters
                .map(|parameter| self.resolve(id, &[], &TypeName::new(&parameter.name)))
                .collect(),
        )
    }

    /// What a name means in a class, under a method's type parameters.
    pub(crate) fn resolve(&self, scope: ClassId, parameters: &[Variable], ty: &TypeName) -> Type {
        let of_classes = self.enclosing(scope).flat_map(|id| &self[id].type_parameters);
        let parameter =
            parameters.iter().chain(of_classes).find(|parameter| parameter.name == ty.name);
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
                ty.arguments
                    .iter()
                    .map(|argument| self.resolve(scope, parameters, argument))
                    .collect(),
            ),
        });
        (0..ty.dimensions).fold(element, |element, _| Type::Array(element.into()))
    }

    /// `path` may have dots.
    pub(crate) fn find_class(&self, scope: ClassId, path: &str) -> Option<ClassId> {
        if scope.is_library() {
            return LIBRARY_NAMES.get(path).copied();
        }
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match self.find_simple(scope, first) {
            // Which block a local class is in is not kept, so the name may mean its namesake.
            Some(id) if self[id].is_local && self.has_namesake(id) => None,
            Some(id) => self.descend(id, rest),
            None => self.find_qualified(path),
        }
    }

    fn has_namesake(&self, id: ClassId) -> bool {
        let files = [LIBRARY_FILE].into_iter().chain(0..self.files.len());
        let mut all = files.flat_map(|file| self.classes_of(file));
        all.any(|other| other != id && self[other].name == self[id].name)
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
        let imports = self.unit(scope.file).imports.iter().map(|import| import.path.as_str());
        if let Some(path) = imports.clone().find(|path| path.rsplit('.').next() == Some(name)) {
            return self.find_qualified(path);
        }
        let packages = imports.filter_map(|path| path.strip_suffix(".*"));
        let mut packages =
            [self[scope].package.as_str()].into_iter().chain(packages).chain(["java.lang"]);
        packages.find_map(|package| self.find_qualified(&qualified(package, name)))
    }

    pub(crate) fn find_qualified(&self, path: &str) -> Option<ClassId> {
        let mut ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
        ends.find_map(|end| {
            self.descend(*self.top_level.get(&path[..end])?, path[end..].trim_start_matches('.'))
        })
    }

    fn descend(&self, id: ClassId, path: &str) -> Option<ClassId> {
        path.split_terminator('.').try_fold(id, |id, name| self.member_class(id, name))
    }

    fn member_class(&self, id: ClassId, name: &str) -> Option<ClassId> {
        self.ancestry(&Type::Class(id, Vec::new())).classes.into_iter().find_map(|(owner, _)| {
            if owner.is_library() {
                return LIBRARY_NAMES.get(&*format!("{}${name}", self[owner].name)).copied();
            }
            let mut classes = self.unit(owner.file).classes.iter();
            let index =
                classes.position(|class| class.outer == Some(owner.index) && class.name == name)?;
            Some(ClassId { index, ..owner })
        })
    }

    pub(crate) fn ancestry(&self, ty: &Type) -> Ancestry {
        let mut ancestry = Ancestry { classes: Vec::new(), is_complete: true };
        let mut waiting = vec![self.known("Object"), ty.erased().clone()];
        while let Some(ty) = waiting.pop() {
            match ty {
                Type::Class(id, _) if ancestry.classes.iter().any(|(seen, _)| *seen == id) => {}
                Type::Class(id, arguments) => {
                    let (own, bound) = (self.supertypes.get(&id), self.bind(id, &arguments));
                    waiting
                        .extend(own.into_iter().flatten().rev().map(|ty| ty.substituted(&bound)));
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
        self[id]
            .type_parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .zip(arguments)
            .collect()
    }
}

fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
}
