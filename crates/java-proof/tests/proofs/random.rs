//! Seeded methods that mix all of the subset's operators, conversions, effects and jumps.

use fastrand::Rng;

const VARIABLES: [&str; 6] = ["a", "b", "c", "d", "e", "s"];
const TYPES: [&str; 5] = ["byte", "short", "char", "int", "long"];
#[rustfmt::skip]
const OPERATORS: [&str; 13] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "+", "-"];
#[rustfmt::skip]
const LITERALS: [&str; 12] = ["1", "2", "3", "7", "-1", "-5", "33", "0xFFFFFFF0", "017", "5L", "'z'", "255"];

/// What the methods call. A box may be of either subclass.
const CLASSES: &str = "class Box {
    int held;
    Box(int held) { this.held = held; }
    int swap(int next) { int last = held; held = next; return last; }
    int swap(long next) { held = 9; return 1; }
    int peek() { return held; }
    //@ signals_only RuntimeException;
    int risk(int value) {
        held ^= 1;
        if (value < 0) throw new IllegalArgumentException();
        if (value == 1) throw new NumberFormatException();
        if (value == 2) throw new IllegalStateException();
        return value;
    }
}
class Crate extends Box {
    int spare = held ^ 5;
    Crate(int held) { super(held >> 1); spare ^= held; }
    int swap(int next) { spare ^= super.swap(next); return peek(); }
    int peek() { return spare; }
}
class Chest extends Crate {
    Chest() { super(6); }
    int peek() { return ~held; }
}
enum Hue { RED, GREEN, BLUE }";

struct Writer {
    random: Rng,
    /// How many loops are around the statement in hand.
    loops: usize,
}

/// The class `Made`, whose methods all have the parameters that `Compare.java` passes.
pub(crate) fn class(seeds: std::ops::Range<u64>) -> String {
    let method = |seed| {
        let body = Writer { random: Rng::with_seed(seed), loops: 0 }.block(2);
        format!(
            "public static long m{seed}(int a, int b, long c, byte d, char e) {{
                short s = 3; int[] v = {{a, b, 5, -7}}; int[] g = a > 1 ? v : new int[2]; Box o = new Box(b); Box p = a > 0 ? o : new Crate(1);
                if (b > 2) p = new Chest();
                shared = b; Hue h = Hue.GREEN; String t = \"ab\";
                {body}
                return a ^ (long) b << 9 ^ c ^ d << 3 ^ e ^ s << 5 ^ v[0] ^ v[1] << 1 ^ v[2] << 2 ^ v[3] ^ g[0] ^ g[1] << 4 ^ o.held ^ p.held << 6
                    ^ p.peek() << 7 ^ shared << 8 ^ h.ordinal() << 10 ^ t.length() << 12 ^ t.charAt(t.length() / 2) << 16;
            }}\n"
        )
    };
    format!(
        "public class Made {{\nstatic int shared;\n{}}}\n{CLASSES}\n",
        seeds.map(method).collect::<String>()
    )
}

impl Writer {
    fn pick(&mut self, all: &[&'static str]) -> &'static str {
        all[self.random.usize(..all.len())]
    }

    fn block(&mut self, depth: usize) -> String {
        let statements: String =
            (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect();
        format!("{{ {statements}}}\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 4 } else { 13 }) {
            0 if self.loops > 0 => {
                let (jump, outer) =
                    (self.pick(&["break", "continue"]), self.random.usize(..self.loops));
                let label =
                    if self.random.bool() { format!(" loop{outer}") } else { String::new() };
                format!("if ({}) {jump}{label};\n", self.condition(1))
            }
            0..=3 => format!("{};\n", self.effect(2)),
            4 => format!(
                "if ({}) {} else {}",
                self.condition(2),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            5 => format!("if ({}) return {};\n", self.condition(2), self.number(2)),
            6 => {
                let [first, second, third] = [(); 3].map(|()| self.block(depth - 1));
                let (subject, test) = (self.number(1), self.condition(0));
                format!(
                    "switch ((int) {subject} % 4) {{ case 0: case -1: {first} if ({test}) break; default: {second} case 2: {third} break; case 3: }}\n"
                )
            }
            7 => {
                let (first, second) = (self.block(depth - 1), self.block(depth - 1));
                let risk = self.number(1);
                let (first_caught, rest) = match self.random.bool() {
                    true => ("IllegalArgumentException", "IllegalStateException"),
                    false => (
                        "NumberFormatException | IllegalStateException",
                        "IllegalArgumentException",
                    ),
                };
                format!(
                    "try {{ {first} a ^= p.risk((int) {risk} % 4); }} catch ({first_caught} x{depth}) {second} catch ({rest} x{depth}) {{ b ^= 3; }}\n"
                )
            }
            8 => {
                let test = self.condition(1);
                format!(
                    "switch (h) {{ case RED: h = Hue.BLUE; break; case GREEN: h = {test} ? Hue.RED : h; default: b ^= h.compareTo(Hue.BLUE); }}\n"
                )
            }
            9 => match self.random.usize(..4) {
                0 => format!("t += {};\n", self.number(1)),
                1 => format!("t = t.substring(1) + ({}) + e;\n", self.condition(0)),
                2 => format!("t = {} + t.substring(0, 1) + \"b\";\n", self.number(1)),
                _ => "if (t.endsWith(\"b\") != t.startsWith(\"a\")) b ^= t.indexOf('b');\n"
                    .to_owned(),
            },
            _ => self.any_loop(depth),
        }
    }

    fn any_loop(&mut self, depth: usize) -> String {
        let (i, label) = (format!("i{}", self.loops), format!("loop{}", self.loops));
        self.loops += 1;
        let body = self.block(depth - 1);
        self.loops -= 1;
        match self.random.usize(..4) {
            0 => format!("{label}: for (int {i} = 0; {i} < 3; {i}++, a ^= {i}) {body}"),
            1 => format!("{{ int {i} = 3; {label}: while ({i}-- > 0) {body} b ^= {i}; }}\n"),
            2 => format!("{{ int {i} = 0; {label}: do {body} while (++{i} < 2); b ^= {i}; }}\n"),
            _ => format!("{label}: for (int {i} : v) {{ c ^= {i}; {body} }}\n"),
        }
    }

    /// Something that can be assigned, and its type.
    fn place(&mut self, depth: usize) -> (String, &'static str) {
        match self.random.usize(..10) {
            0 => (format!("v[(int) {} & 3]", self.number(depth.saturating_sub(1))), "int"),
            1 => (format!("g[{}]", self.pick(&["0", "1", "a & 1", "d % 2"])), "int"),
            2 => (format!("{}.held", self.pick(&["o", "p"])), "int"),
            9 => ("shared".to_owned(), "int"),
            index => (
                VARIABLES[index - 3].to_owned(),
                ["int", "int", "long", "byte", "char", "short"][index - 3],
            ),
        }
    }

    fn effect(&mut self, depth: usize) -> String {
        let (place, ty) = self.place(depth);
        match self.random.usize(..6) {
            0 => format!("{place}{}", self.pick(&["++", "--"])),
            1 => format!("{}{place}", self.pick(&["++", "--"])),
            2 => format!("{}.swap({})", self.pick(&["o", "p"]), self.number(depth)),
            3 => format!("{place} {}= {}", self.pick(&OPERATORS), self.number(depth)),
            _ => format!("{place} = ({ty}) {}", self.number(depth)),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(less) = depth.checked_sub(1) else {
            let all: &[&str] = if self.random.usize(..3) == 0 { &LITERALS } else { &VARIABLES };
            return format!("({})", self.pick(all));
        };
        let inner = match self.random.usize(..12) {
            0 => format!("({}) {}", self.pick(&TYPES), self.number(less)),
            1 => format!("{}{}", self.pick(&["-", "~", "+"]), self.number(less)),
            2 => {
                format!("{} ? {} : {}", self.condition(less), self.number(less), self.number(less))
            }
            3 | 4 => self.effect(less),
            5 => self.place(less).0,
            7 => self.pick(&["p.peek()", "p instanceof Crate ? ((Crate) p).spare : 2"]).to_owned(),
            6 => format!(
                "Math.{}({}, {})",
                self.pick(&["min", "max"]),
                self.number(less),
                self.number(less)
            ),
            _ => format!("{} {} {}", self.number(less), self.pick(&OPERATORS), self.number(less)),
        };
        format!("({inner})")
    }

    fn condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.random.bool() {
            let operator = self.pick(&["&&", "||", "&", "|", "^", "=="]);
            return format!(
                "(({}) {operator} !({}))",
                self.condition(depth - 1),
                self.condition(depth - 1)
            );
        }
        format!(
            "{} {} {}",
            self.number(depth),
            self.pick(&["<", "<=", "==", "!=", ">"]),
            self.number(depth)
        )
    }
}
