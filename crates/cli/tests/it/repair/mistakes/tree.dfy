// Search trees. A member that is wrong says what it should be told, on the line above it.
datatype Tree = Leaf | Node(left: Tree, key: int, right: Tree)

function Keys(tree: Tree): set<int> {
  if tree.Leaf? then {} else Keys(tree.left) + {tree.key} + Keys(tree.right)
}

predicate Ordered(tree: Tree) {
  tree.Node? ==>
    && Ordered(tree.left) && Ordered(tree.right)
    && (forall key | key in Keys(tree.left) :: key < tree.key)
    && (forall key | key in Keys(tree.right) :: tree.key < key)
}

function Mirror(tree: Tree): Tree {
  if tree.Leaf? then Leaf else Node(Mirror(tree.right), tree.key, Mirror(tree.left))
}

// FalseClaim: `Ordered(Mirror(tree))`
lemma MirrorIsOrdered(tree: Tree)
  requires Ordered(tree)
  ensures Ordered(Mirror(tree))
{
}

// FalseClaim: `key < tree.key`
function Has(tree: Tree, key: int): (found: bool)
  requires Ordered(tree)
  ensures found <==> key in Keys(tree)
{
  if tree.Leaf? then false
  else if key == tree.key then true
  else if key > tree.key then Has(tree.left, key)
  else Has(tree.right, key)
}

// MissingPrecondition: Add `requires tree.Node?`
function Least(tree: Tree): int {
  if tree.left.Leaf? then tree.key else Least(tree.left)
}

// Endless: the same arguments
function Size(tree: Tree): nat {
  match tree
  case Leaf => 0
  case Node(left, _, right) => Size(left) + 1 + Size(tree)
}

// Endless: stays true for ever
method Depth(leaves: nat) returns (depth: nat) {
  depth := 0;
  var width := 0;
  while width < leaves {
    width, depth := 2 * width, depth + 1;
  }
}

// SmallEdit: Chain(length - 1)
function Chain(length: nat): Tree {
  if length == 0 then Leaf else Node(Chain(length + 1), 0, Leaf)
}

datatype Path = Here | Down(rest: Path) {
  // MissingPrecondition: Add `requires this.Down?`
  function Up(): Path { rest }
}
