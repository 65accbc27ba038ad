// Mistakes that small random inputs do not show, or that Dafny does not confirm at once.

// FalseClaim: `size == 4115227`
lemma NoSuchTotal(size: int) ensures 3 * size - 3 != 12345678 {}

// FalseClaim: is false
lemma NoSuchPair(prices: seq<int>) requires |prices| == 9 ensures prices[7] - prices[0] != 3 * 7919 {}

// FalseClaim: `n == 1`
lemma Fits(n: nat) ensures n * 0x1_0000_0000_0000_0000 * 0x1_0000_0000_0000_0000 < 0x1_0000_0000_0000_0000_0000_0000_0000_0000 {}

// Unassigned: `copy` needs a value
method First(source: array<int>) returns (copy: array<int>) requires source.Length > 0 {
  copy[0] := source[0];
}

// InvariantNotPreserved: is false after a pass
method Drain<T>(bag: set<T>) returns (list: seq<T>) {
  var rest := bag;
  list := [];
  while rest != {} invariant multiset(rest) + multiset(list) == multiset(bag) {
    var item :| item in rest;
    rest := rest - {item};
  }
}

// MissingPrecondition: `0 < |marks|`
method Top(marks: seq<int>) {
  var best;
  best := marks[0];
}

// FalseClaim: `mark == 0`
method Pick(marks: set<int>) {
  if mark :| mark in marks { assert mark > 0; }
}

datatype Turn = Left | Right
predicate Leads(from: int, to: int, turn: Turn) { to == from + if turn.Left? then -1 else 1 }

// FalseClaim: `from < to` is false
lemma Advances(from: int, to: int) requires exists turn :: Leads(from, to, turn) ensures from < to {}

// SmallEdit: `CountDown(n - 1);`
lemma CountDown(n: nat) {
  if n > 0 { CountDown(n + 1); }
}

class {:autocontracts} Tray {
  var slots: array<int>
  ghost predicate Valid() { slots.Length > 0 }

  // FalseClaim: `1 < slots.Length`
  method Second() returns (slot: int) { slot := slots[1]; }
}

// Unassigned: With `n == 0`, it ends without assigning `sign`
method Sign(n: int) returns (sign: int) {
  if n > 0 { sign := 1; } else if n < 0 { sign := -1; }
}

// SmallEdit: new int[3]
method Three() { var three := new int[2][1, 2, 3]; }

// MissingPrecondition: `0 <= code`
function Letter(code: int): char requires code < 128 { code as char }

// FalseClaim: `|marks| < |marks|`
lemma Last(marks: seq<int>) requires marks != [] { calc { marks[|marks| - 1]; marks[|marks|]; } }
