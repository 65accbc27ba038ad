use laurel_syntax::{Program, Scope, Symbol, parse_expression};

const PROGRAM: &str = "
    module Base {
      datatype Option<T> = None | Some(value: T) { function Or(other: T): T }
      type Name = string
      function First<T>(items: seq<T>): Option<T>
      lemma Fact()
    }
    module Other { lemma Fact() }
    module Main {
      import B = Base
      import opened Other
      method M(names: seq<B.Name>, ages: map<B.Name, nat>, a: array<real>) {
        var first := B.First(names);
        match first
        case Some(name) => { var age :| age in ages.Values; B.Fact(); /*inner*/ }
        case None => /*outer*/ return;
      }
    }";

fn type_at(marker: &str, text: &str) -> String {
    let program = Program::new([PROGRAM]);
    let scope = Scope::at(&program, program.find("Main.M").unwrap(), PROGRAM.find(marker).unwrap());
    scope.context.type_of(&parse_expression(text).unwrap()).to_string()
}

#[test]
fn types_follow_imports_synonyms_and_type_arguments() {
    for (text, ty) in [
        ("first", "Base.Option<seq<char>>"),
        ("first.Or(name)[0]", "char"),
        ("age", "int"),
        ("a[1..]", "seq<real>"),
        ("{} + ages.Keys", "set<seq<char>>"),
        ("set n | n in names :: |n|", "set<int>"),
        ("B.Some(1.0).value", "real"),
    ] {
        assert_eq!(type_at("/*inner*/", text), ty, "{text}");
    }
}

#[test]
fn variables_of_another_branch_are_out_of_scope() {
    assert_eq!([type_at("/*outer*/", "name"), type_at("/*outer*/", "None")], ["?", "?"]);
}

#[test]
fn a_name_is_written_as_the_place_requires() {
    let program = Program::new([PROGRAM]);
    let path = |name| {
        let symbol = Symbol::Decl(program.find(name).unwrap());
        program.path_to(program.find("Main.M").unwrap(), symbol).unwrap().to_string()
    };
    assert_eq!([path("Base.Fact"), path("Other.Fact")], ["B.Fact", "Fact"]);
}

#[test]
fn uses_tell_namesakes_apart() {
    let program = Program::new([PROGRAM]);
    let used = program.uses().all(program.find("Main.M").unwrap());
    assert!(used.contains(&program.find("Base.Fact").unwrap()));
    assert!(!used.contains(&program.find("Other.Fact").unwrap()));
}
