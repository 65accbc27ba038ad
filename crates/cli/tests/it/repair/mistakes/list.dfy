// A linked list. A member that is wrong says what it should be told, on the line above it.
class Link {
  ghost var Values: seq<int>
  ghost var Repr: set<object>
  var value: int
  var next: Link?

  ghost predicate Valid()
    reads this, Repr
    ensures Valid() ==> this in Repr
  {
    && this in Repr
    && (next == null ==> Values == [value])
    && (next != null ==>
          && next in Repr && next.Repr <= Repr && this !in next.Repr && next.Valid()
          && Values == [value] + next.Values)
  }

  constructor (first: int)
    ensures Valid() && fresh(Repr) && Values == [first]
  {
    value, next, Values, Repr := first, null, [first], {this};
  }

  constructor Before(first: int, rest: Link)
    requires rest.Valid()
    ensures Valid() && Repr == {this} + rest.Repr && Values == [first] + rest.Values
  {
    value, next, Values, Repr := first, rest, [first] + rest.Values, {this} + rest.Repr;
  }

  // FalseClaim: `Values == [value] + next.Values` fails
  constructor Backwards(first: int, rest: Link)
    requires rest.Valid()
    ensures Valid()
  {
    value, next, Repr := first, rest, {this} + rest.Repr;
    Values := rest.Values + [first];
  }

  // MissingPrecondition: Add `requires next != null`
  method Second() returns (second: int)
    requires Valid()
  {
    second := next.value;
  }

  // FalseClaim: `Values == [value]` fails
  method SetFirst(first: int)
    requires Valid()
    modifies this
    ensures Valid()
  {
    value := first;
  }

  // FalseClaim: to `if next == null then 1 else
  function Length(): (length: nat)
    requires Valid()
    reads Repr
    ensures length == |Values|
  {
    if next == null then 0 else 1 + next.Length()
  }
}

// Aliasing: Add `requires left != right`
method Number(left: Link, right: Link)
  modifies left, right
  ensures left.value < right.value
{
  left.value := 1;
  right.value := 2;
}
