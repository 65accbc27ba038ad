// What a new language server checks before its first query. One proof fails on purpose.

datatype Tree = Leaf | Fork(left: Tree, value: int, right: Tree)

function Labels(tree: Tree): seq<int> {
  match tree
  case Leaf => []
  case Fork(left, x, right) => Labels(left) + [x] + Labels(right)
}

lemma Collections(s: set<int>, m: map<int, int>, tree: Tree)
  requires forall x :: x in s ==> x in m && m[x] > 0
  ensures |s| == |Labels(tree)|
{
  assert multiset(Labels(tree)[..0]) == multiset{};
  calc {
    s + {};
    s;
  }
}

method Clear(a: array<int>)
  modifies a
  ensures forall k :: 0 <= k < a.Length ==> a[k] == 0
{
  var i := 0;
  while i < a.Length
    invariant 0 <= i <= a.Length
    invariant forall k :: 0 <= k < i ==> a[k] == 0
  {
    if a[i] != 0 {
      a[i] := 0;
    }
    i := i + 1;
  }
}
