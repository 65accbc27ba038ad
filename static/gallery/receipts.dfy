predicate Balanced(entries: seq<int>)

method Archive(entries: seq<int>)
  requires Balanced(entries)
{
}

// The call's precondition is the same fact about a sequence that is grouped differently.
method CloseTheYear(spring: seq<int>, summer: seq<int>, autumn: seq<int>)
  requires Balanced(spring + (summer + autumn))
{
  Archive(spring + summer + autumn);
}
