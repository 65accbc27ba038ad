//! Seeded random Java that compiles and ends. It mixes what a generator could get wrong.

use std::fmt::Write;

use fastrand::Rng;

const METHODS: usize = 10;
const FIELDS: &str = "int a, b; long c; byte d; double e; boolean f; Integer g; int[] h = {1, 2}; $ next; static int s;
    public String toString() { b++; return \"\"; }";
const PARAMETERS: &str = "int x, long y, $ o, int[] v, double z";

/// In a template, `$` is the class. `#i`, `#l`, `#d`, `#b` and `#o` are an `int`, a `long`, a `double`, a
/// `boolean` and an object, `#s` is a statement, `#r` a value to return, and `#m` a call.
#[rustfmt::skip]
mod templates {
    pub(super) const INT_LEAVES: &[&str] = &["x", "x", "a", "a", "b", "t", "s", "d", "0", "1", "2", "-1", "o.a", "v[0]", "v.length", "h[1]", "Integer.MAX_VALUE", "'a'"];
    pub(super) const INTS: &[&str] = &["(#i + #i)", "(#i - #i)", "(#i * #i)", "(#i / #i)", "(#i % #i)", "(- #i)", "(#i & #i)", "(#i >> 1)", "(#i << #i)", "((int) #l)", "((byte) #i)", "((int) #d)", "(#b ? #i : #i)", "a++", "(--x)", "(t = #i)", "(a += #i)", "v[#i]", "#o.b", "(+g)", "Math.abs(#i)", "Math.max(#i, #i)", "#m", "#m"];
    pub(super) const LONG_LEAVES: &[&str] = &["y", "c", "1L", "o.c"];
    pub(super) const LONGS: &[&str] = &["#i", "(#l + #i)", "(#l * #l)", "((long) #i)", "(#l / #i)", "(#b ? #l : #i)"];
    pub(super) const DOUBLE_LEAVES: &[&str] = &["z", "e", "0.0", "0.1f"];
    pub(super) const DOUBLES: &[&str] = &["#i", "#l", "(- #d)", "(#d / 2)", "(#b ? #d : #i)"];
    pub(super) const BOOLEAN_LEAVES: &[&str] = &["f", "(x > 0)", "(a < x)", "(o == null)", "(o == this)", "(v != null)", "(next != null)", "(g == null)"];
    pub(super) const BOOLEANS: &[&str] = &["(#i < #i)", "(#i == #i)", "(#l >= #l)", "(#d < #d)", "(#d != #d)", "(#b && #b)", "(#b || #b)", "(#b ^ #b)", "(!#b)", "(#o == #o)", "(g == #i)"];
    pub(super) const OBJECT_LEAVES: &[&str] = &["this", "o", "o", "next", "p"];
    pub(super) const OBJECTS: &[&str] = &["#o.next", "(#b ? #o : #o)", "new $()", "(#b ? #o : null)"];
    pub(super) const STATEMENT_LEAVES: &[&str] = &["a = #i;", "b += #i;", "t = #i;", "x = #i;", "c = #l;", "d += #i;", "e = #d;", "f = #b;", "g = +#i;", "s++;", "#o.a = #i;", "v[#i] = #i;", "h[0] = #i;", "h = v;", "next = #o;", "p = #o;", "if (#b) return #r;", "if (#b) return #r;", "if (#b) throw new Error();", "t = #m;"];
    pub(super) const STATEMENTS: &[&str] = &["if (#b) { #s }", "if (#b) { #s } else { #s }", "if (#b) { #s #s }", "if (#b) { #s return #r; }", "while (fuel-- > 0 && #b) { #s if (#b) break; #s }", "try { #s #s } catch (RuntimeException | Error caught#n) { #s }", "try { #s } finally { #s }", "switch (x) { case 0: #s case 1: #s break; default: #s }", "((Runnable) () -> a++).run();", "(\"\" + #o).length();"];
}

struct Author {
    rng: Rng,
    /// The earlier methods that return an `int`. Calling only these rules out recursion.
    callable: Vec<usize>,
    /// The letter of the result's type.
    result: char,
    names: usize,
}

/// A class of this name, with a subclass that overrides some of its methods.
pub(crate) fn class(name: &str, seed: u64) -> String {
    let mut author =
        Author { rng: Rng::with_seed(seed), callable: Vec::new(), result: 'i', names: 0 };
    let (mut methods, mut overrides) = (String::new(), String::new());
    for index in 0..METHODS {
        let results = [
            ('i', "int"),
            ('i', "int"),
            ('i', "int"),
            ('l', "long"),
            ('d', "double"),
            ('b', "boolean"),
            ('o', "$"),
        ];
        let (letter, ty) = results[author.rng.usize(..results.len())];
        author.result = letter;
        let modifier = if author.rng.usize(..3) == 0 { "public" } else { "final" };
        let header = format!("{modifier} {ty} m{index}({PARAMETERS})");
        writeln!(methods, "{header} {}", author.body()).unwrap();
        if modifier == "public" && author.rng.bool() {
            writeln!(overrides, "{header} {}", author.body()).unwrap();
        }
        if letter == 'i' {
            author.callable.push(index);
        }
    }
    format!("class $ {{ {FIELDS}\n{methods}}}\nclass $Heir extends $ {{\n{overrides}}}\n")
        .replace('$', name)
}

impl Author {
    fn body(&mut self) -> String {
        let statements = "#s ".repeat(self.rng.usize(..4));
        self.fill(&format!("{{ int t = 0, fuel = 2; $ p = this; {statements}return #r; }}"), 3)
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        let mut pieces = template.split('#');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &self.part(piece.chars().next().unwrap(), depth);
            text += &piece[1..];
        }
        text
    }

    fn part(&mut self, letter: char, depth: usize) -> String {
        use templates::*;
        let (leaves, compounds) = match letter {
            'i' => (INT_LEAVES, INTS),
            'l' => (LONG_LEAVES, LONGS),
            'd' => (DOUBLE_LEAVES, DOUBLES),
            'b' => (BOOLEAN_LEAVES, BOOLEANS),
            'o' => (OBJECT_LEAVES, OBJECTS),
            's' => (STATEMENT_LEAVES, STATEMENTS),
            'r' => return self.part(self.result, depth),
            'n' => {
                self.names += 1;
                return self.names.to_string();
            }
            _ => {
                return match self.rng.choice(&self.callable) {
                    Some(index) => self.fill(&format!("#o.m{index}(#i, #l, #o, v, #d)"), 0),
                    None => "x".to_owned(),
                };
            }
        };
        let choices = if depth == 0 || self.rng.usize(..5) < 3 { leaves } else { compounds };
        let template = choices[self.rng.usize(..choices.len())];
        self.fill(template, depth.saturating_sub(1))
    }
}
