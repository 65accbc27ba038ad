// A stack in an array. A member that is wrong says what it should be told, on the line above it.
class Stack<T(0)> {
  ghost var Items: seq<T>
  ghost var Repr: set<object>
  var slots: array<T>
  var top: nat

  ghost predicate Valid()
    reads this, Repr
    ensures Valid() ==> this in Repr
  {
    this in Repr && slots in Repr && top <= slots.Length && Items == slots[..top]
  }

  constructor (room: nat)
    ensures Valid() && fresh(Repr) && Items == [] && slots.Length == room
  {
    slots, top, Items := new T[room], 0, [];
    Repr := {this, slots};
  }

  constructor Shy(room: nat)
    ensures Valid() && Items == [] && slots.Length == room
  {
    slots, top, Items := new T[room], 0, [];
    Repr := {this, slots};
  }

  // FalseClaim: `slots in Repr`
  constructor Careless(room: nat)
    ensures Valid()
  {
    slots, top, Items := new T[room], 0, [];
    Repr := {this};
  }

  method Push(item: T)
    requires Valid() && top < slots.Length
    modifies Repr
    ensures Valid() && Repr == old(Repr) && slots == old(slots) && Items == old(Items) + [item]
  {
    slots[top], top, Items := item, top + 1, Items + [item];
  }

  // MissingPrecondition: Add `requires top < slots.Length`
  method PushAnyway(item: T)
    requires Valid()
    modifies Repr
    ensures Valid() && Items == old(Items) + [item]
  {
    slots[top] := item;
    top, Items := top + 1, Items + [item];
  }

  // FalseClaim: Add `Items := slots[..top];`
  method PushUnlogged(item: T)
    requires Valid() && top < slots.Length
    modifies Repr
    ensures Valid()
  {
    slots[top] := item;
    top := top + 1;
  }

  // FalseClaim: `slots[top - 1]`
  function Peek(): (item: T)
    requires Valid() && Items != []
    reads Repr
    ensures item == Items[|Items| - 1]
  {
    slots[top]
  }

  // MissingFrame: `modifies this`
  method Clear()
    requires Valid()
    ensures Valid()
  {
    top, Items := 0, [];
  }

  method Drop()
    requires Valid() && Items != []
    modifies Repr
    ensures Valid() && Repr == old(Repr)
  {
    top, Items := top - 1, Items[..top - 1];
  }
}

// CalleeTooWeak: Add `ensures fresh(Repr)`
method PushOnShy() {
  var stack := new Stack<int>.Shy(1);
  stack.Push(7);
}

// CalleeTooWeak: `Drop`
method PushAndDrop() {
  var stack := new Stack<int>(1);
  stack.Push(7);
  stack.Drop();
  assert stack.Items == [];
}
