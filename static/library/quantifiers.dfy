// The solver uses a quantifier only at terms that it has already seen, and unfolds a recursive
// function only once or twice. These assertions show it the term that it lacks.

predicate Between(low: int, x: int, high: int) {
  low < x < high
}

lemma RoomBetween(low: int, high: int)
  requires low + 1 < high
  ensures exists x :: Between(low, x, high)
{
  assert Between(low, low + 1, high);
}

predicate Marked(n: int)

function Label(n: int): int

lemma LabelledIsPositive(n: int)
  requires forall m {:trigger Label(m)} :: Label(m) > 0 && (Label(m) > 0 ==> Marked(m))
  ensures Marked(n)
{
  assert Label(n) > 0;
}

lemma FirstIsPositive(xs: seq<int>)
  requires |xs| > 0
  requires forall x :: x in xs ==> x > 0
  ensures xs[0] > 0
{
  assert xs[0] in xs;
}

lemma EveryIndexIsMarked(xs: seq<int>)
  requires forall x :: x in xs ==> Marked(x)
  ensures forall i :: 0 <= i < |xs| ==> Marked(xs[i])
{
  assert forall i :: 0 <= i < |xs| ==> xs[i] in xs;
}

function Power(base: int, n: nat): int {
  if n == 0 then 1 else base * Power(base, n - 1)
}

lemma Cube(x: int)
  ensures Power(x, 3) == x * (x * x)
{
  assert Power(x, 1) == x;
}

lemma OneMoreRow(rows: int, width: int)
  ensures (rows + 1) * width - width == rows * width
{
  assert (rows + 1) * width == rows * width + width;
}
