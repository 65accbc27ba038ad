// Sets and maps with the same members are only known to be equal, and so of equal size, once an
// assertion compares them.

lemma NothingInside<T>(s: set<T>)
  requires forall x :: x !in s
  ensures |s| == 0
{
  assert s == {};
}

lemma OnlyOneInside<T>(s: set<T>, x: T)
  requires x in s
  requires forall y :: y in s ==> y == x
  ensures |s| == 1
{
  assert s == {x};
}

lemma PartIsNoLarger<T>(part: set<T>, whole: set<T>)
  requires part <= whole
  ensures |part| <= |whole|
{
  assert whole == part + (whole - part);
}

function Weigh(items: set<int>): int

lemma PutBack(s: set<int>, x: int)
  requires x in s
  ensures Weigh(s - {x} + {x}) == Weigh(s)
{
  assert s - {x} + {x} == s;
}

function Members(xs: seq<int>): set<int> {
  set x | x in xs
}

lemma NoMoreMembersThanElements(xs: seq<int>)
  ensures |Members(xs)| <= |xs|
{
  if xs != [] {
    NoMoreMembersThanElements(xs[1..]);
    assert Members(xs) == Members(xs[1..]) + {xs[0]};
  }
}

function Render(settings: map<int, int>): int

lemma LastWriteWins(m: map<int, int>, k: int, v: int, w: int)
  ensures Render(m[k := v][k := w]) == Render(m[k := w])
{
  assert m[k := v][k := w] == m[k := w];
}

lemma KeysAfterWrite(m: map<int, int>, k: int, v: int)
  ensures Weigh(m[k := v].Keys) == Weigh(m.Keys + {k})
{
  assert m[k := v].Keys == m.Keys + {k};
}
