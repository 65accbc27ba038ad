// Small finished proofs, shown to a student who needs a hint of the same kind.

method Fill(cells: array<int>, value: int)
  modifies cells
  ensures forall k :: 0 <= k < cells.Length ==> cells[k] == value
{
  var i := 0;
  while i < cells.Length
    invariant 0 <= i <= cells.Length
    invariant forall k :: 0 <= k < i ==> cells[k] == value
  {
    cells[i] := value;
    i := i + 1;
  }
}

method Legs(chairs: nat) returns (legs: nat)
  ensures legs == 4 * chairs
{
  legs := 0;
  var i := 0;
  while i < chairs
    invariant i <= chairs
    invariant legs == 4 * i
  {
    legs := legs + 4;
    i := i + 1;
  }
}

function Doubled(times: nat): nat {
  if times == 0 then 1 else 2 * Doubled(times - 1)
}

method Fold(times: nat) returns (layers: nat)
  ensures layers == Doubled(times)
{
  layers := 1;
  var i := 0;
  while i < times
    invariant i <= times
    invariant layers == Doubled(i)
  {
    layers := 2 * layers;
    i := i + 1;
  }
}

method HasGap(row: seq<int>) returns (found: bool)
  ensures !found ==> forall k :: 0 <= k < |row| ==> row[k] != 0
{
  var i := 0;
  while i < |row|
    invariant 0 <= i <= |row|
    invariant forall k :: 0 <= k < i ==> row[k] != 0
  {
    if row[i] == 0 {
      return true;
    }
    i := i + 1;
  }
  return false;
}

lemma {:induction false} DoubledGrows(times: nat)
  ensures Doubled(times) > times
{
  if times > 0 {
    DoubledGrows(times - 1);
  }
}

function Climb(floor: int, top: int): nat
  decreases top - floor
{
  if floor >= top then 0 else 1 + Climb(floor + 1, top)
}

function {:opaque} Tip(bill: nat): nat {
  bill / 10
}

lemma TipIsSmall(bill: nat)
  ensures Tip(bill) <= bill
{
  reveal Tip();
}

lemma Rejoin(row: seq<int>, at: nat)
  requires at <= |row|
  ensures multiset(row[..at]) + multiset(row[at..]) == multiset(row)
{
  assert row[..at] + row[at..] == row;
}
