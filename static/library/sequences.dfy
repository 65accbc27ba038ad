// Dafny does not take two sequences with the same elements to be the same sequence until
// something asks. Each lemma here asks with an assertion.

function Trues(flags: seq<bool>): nat {
  if flags == [] then 0 else (if flags[0] then 1 else 0) + Trues(flags[1..])
}

lemma TruesOfJoin(xs: seq<bool>, ys: seq<bool>)
  ensures Trues(xs + ys) == Trues(xs) + Trues(ys)
{
  if xs == [] {
    assert xs + ys == ys;
  } else {
    TruesOfJoin(xs[1..], ys);
    assert (xs + ys)[1..] == xs[1..] + ys;
  }
}

function Product(factors: seq<int>): int {
  if |factors| == 0 then 1 else Product(factors[..|factors| - 1]) * factors[|factors| - 1]
}

lemma ProductOfOneMore(xs: seq<int>, x: int)
  ensures Product(xs + [x]) == Product(xs) * x
{
  assert (xs + [x])[..|xs|] == xs;
}

lemma ProductOfLongerPrefix(xs: seq<int>, n: nat)
  requires n < |xs|
  ensures Product(xs[..n + 1]) == Product(xs[..n]) * xs[n]
{
  assert xs[..n + 1][..n] == xs[..n];
}

method Multiply(xs: seq<int>) returns (result: int)
  ensures result == Product(xs)
{
  result := 1;
  var i := 0;
  while i < |xs|
    invariant 0 <= i <= |xs|
    invariant result == Product(xs[..i])
  {
    result := result * xs[i];
    i := i + 1;
    assert xs[..i][..i - 1] == xs[..i - 1];
  }
  assert xs[..|xs|] == xs;
}

function Hash(bytes: seq<int>): int

lemma HashOfRegrouped(xs: seq<int>, ys: seq<int>, zs: seq<int>)
  ensures Hash(xs + ys + zs) == Hash(xs + (ys + zs))
{
  assert xs + ys + zs == xs + (ys + zs);
}

lemma HashOfHeadAndTail(xs: seq<int>)
  requires |xs| > 0
  ensures Hash([xs[0]] + xs[1..]) == Hash(xs)
{
  assert xs == [xs[0]] + xs[1..];
}

lemma BagOfSplit<T>(xs: seq<T>, n: nat)
  requires n <= |xs|
  ensures multiset(xs) == multiset(xs[..n]) + multiset(xs[n..])
{
  assert xs == xs[..n] + xs[n..];
}

lemma BagWithoutOne<T>(xs: seq<T>, n: nat)
  requires n < |xs|
  ensures multiset(xs[..n] + xs[n + 1..]) + multiset{xs[n]} == multiset(xs)
{
  assert xs == xs[..n] + [xs[n]] + xs[n + 1..];
}

lemma BagOfLongerPrefix<T>(xs: seq<T>, n: nat)
  requires n < |xs|
  ensures multiset(xs[..n + 1]) == multiset(xs[..n]) + multiset{xs[n]}
{
  assert xs[..n + 1] == xs[..n] + [xs[n]];
}

method HashOfArray(a: array<int>)
  ensures Hash(a[..a.Length]) == Hash(a[..])
{
  assert a[..a.Length] == a[..];
}
