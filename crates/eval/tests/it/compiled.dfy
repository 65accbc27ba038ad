// Prints integers and truth values, one to a line. `compiled.txt` is what it prints once Dafny has compiled it.
datatype List<T> = Nil | Cons(head: T, tail: List<T>)
datatype Result<T> = Success(value: T) | Failure(code: int) {
  predicate IsFailure() { Failure? }
  function PropagateFailure<U>(): Result<U> requires Failure? { Failure(code) }
  function Extract(): T requires Success? { value }
}
newtype Digit = d: int | 0 <= d < 10

function Map<T, U>(f: T -> U, list: List<T>): List<U> {
  match list case Nil => Nil case Cons(x, rest) => Cons(f(x), Map(f, rest))
}
function Total(list: List<int>): int { if list.Nil? then 0 else list.head + Total(list.tail) }
function Half(n: int): Result<int> { if n % 2 == 0 then Success(n / 2) else Failure(n) }
function Quarter(n: int): Result<int> { var half :- Half(n); Half(half) }

trait Shape { function Area(): int reads this }
class Square extends Shape {
  var side: int
  constructor (side: int) { this.side := side; }
  constructor Unit() { side := 1; }
  function Area(): int reads this { side * side }
  method Grow(extra: int) returns (before: int) modifies this { before, side := side, side + extra; }
}

method Show<T>(value: T) { print value, "\n"; }

method Numbers() {
  Show(-7 / 2); Show(-7 % 2); Show(7 / -2); Show(7 % -2); Show(-7 / -2);
  Show(4294967296 * 4294967296 + 0x1F);
  Show(1.0 / 3.0 + 1.0 / 6.0 == 0.5); Show((-2.5).Floor); Show((7 as real / 2.0 * 4.0) as int);
  var huge := 0x1_0000_0000_0000_0000 * 0x1_0000_0000_0000_0000 * 1000003;
  Show(huge); Show(-huge / 7); Show(-huge % 7); Show(huge / -huge); Show(huge - huge + 1 == 1); Show(-huge < 0 < huge);
  Show(340282366920938463463374607431768211456 < huge); Show(|{huge / huge, 1}|); Show((huge as real / 7.0).Floor);
  var byte: bv8 := 250;
  Show((byte + 10) as int); Show((!byte) as int); Show((byte << 3) as int); Show((byte >> 4) as int);
  Show(((byte & 15) | 64) as int); Show((byte ^ 255) as int); Show((-byte) as int); Show((byte * byte) as int);
  Show(('c' - 'a') as int); Show((100 as char) == 'd'); Show('\n' as int); Show('a' < 'B');
  Show((4 as Digit + 5) as int);
}

method Collections() {
  var s := [3, 1, 4, 1, 5];
  Show(s[1..3] + s[4..] == [1, 4, 5]); Show(s[2 := 9][2]); Show([3, 1] < s); Show([1] <= s);
  Show(multiset(s)[1]); Show(|multiset(s) - multiset{1, 3, 7}|); Show(|multiset(s)[4 := 3]|);
  Show(|multiset(s) * multiset{1, 1, 1}|); Show(multiset{1} < multiset{1, 1});
  Show(|set x | x in s|); Show({1, 2} !! {3}); Show({1, 2} * {2, 3} == {2}); Show({1} < {1});
  var m := map[1 := 10, 2 := 20] + map[2 := 10];
  Show(m[2]); Show(|m.Values|); Show(|(m - {1}).Keys|); Show((1, 10) in m.Items);
  Show((map k | 0 <= k < 4 :: k * k)[3]); Show(seq(4, i => 2 * i)[3]);
  Show(exists i, j :: 0 <= i < j < |s| && s[i] == s[j]); Show(forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j]);
  Show(exists i, j :: 0 <= i < j < |s| && s[i] + s[j] == 10); Show(|"a\"b"|);
}

method Data() {
  var offset := 10;
  Show(Total(Map(x => x + offset, Cons(1, Cons(2, Nil)))));
  Show(Cons(1, Nil).(head := 5).head); Show((1, (2, 3)).1.0);
  Show(Quarter(12) == Success(3)); Show(Quarter(6) == Failure(3));
}

method Heap() {
  var square := new Square(3);
  var same: Shape := square;
  var before := square.Grow(2);
  var unit := new Square.Unit();
  Show(before); Show(same.Area()); Show(unit.Area()); Show(same is Square); Show(unit == square);
  var row := new int[4](i => i * i);
  var at := 1;
  at, row[at] := 3, 7;
  forall i | 0 <= i < 4 { row[i] := row[3 - i]; }
  Show(row[..] == [9, 4, 7, 0]);
  var grid := new int[2, 3]((i, j) => 10 * i + j);
  grid[0, 2] := grid[1, 1];
  Show(grid[0, 2] + grid[1, 0] + grid.Length1);
  var sum := 0;
  for i := 6 downto 1 {
    if i == 4 { continue; } else if i == 1 { break; }
    sum := 10 * sum + i;
  }
  Show(sum);
}

function Window(s: seq<int>, from: nat := 1, to: nat := from + 2): int {
  if from < to <= |s| then 10 * Window(s, from, to - 1) + s[to - 1] else 0
}

class Dial {
  var step: int
  constructor(first: int := 4) { step := first; }
  method Turn(from: int, times: int := 1, each: int := step) returns (to: int) { to := from + times * each; }
}

datatype Stall = Stall(row: int, seat: int := row + 1) | Standing(level: int := 9)

method Defaults() {
  var digits := [5, 6, 7, 8];
  Show(Window(digits)); Show(Window(digits, 2)); Show(Window(to := 4, s := digits));
  var dial := new Dial();
  var once := dial.Turn(100);
  var thrice := dial.Turn(times := 3, from := once);
  Show(once); Show(thrice);
  Show(Stall(3).seat); Show(Stall(seat := 1, row := 2).row); Show(Standing().level);
}

method Main() { Numbers(); Collections(); Data(); Heap(); Defaults(); }
