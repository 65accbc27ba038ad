// Sums with variables. A member that is wrong says what it should be told, on the line above it.
datatype Term = Number(value: int) | Variable(name: string) | Minus(left: Term, right: Term)
datatype Step = Load(term: Term) | Subtract

function Value(term: Term, scope: map<string, int>): int {
  match term
  case Number(value) => value
  case Variable(name) => if name in scope then scope[name] else 0
  case Minus(left, right) => Value(left, scope) - Value(right, scope)
}

function Simplify(term: Term): Term {
  if term.Minus? && term.left == Number(0) then term.right else term
}

// FalseClaim: `term == Minus(Number(0), 
lemma SimplifyKeepsValue(term: Term, scope: map<string, int>)
  ensures Value(Simplify(term), scope) == Value(term, scope)
{
}

// MissingPrecondition: Add `requires name in scope`
function Lookup(scope: map<string, int>, name: string): int {
  scope[name]
}

// FalseClaim: `term.Number? || term.Minus?`
function Height(term: Term): nat {
  match term
  case Number(_) => 0
  case Minus(left, _) => 1 + Height(left)
}

// MissingPrecondition: Add `requires 1 < |stack|`
function Difference(stack: seq<int>): seq<int> {
  [stack[1] - stack[0]] + stack[2..]
}

// MissingPrecondition: `at requires 0 <= at && at < |terms| =>
function Values(terms: seq<Term>, scope: map<string, int>): seq<int> {
  seq(|terms|, at => Value(terms[at], scope))
}

// InvariantNotPreserved: Change `0 <= at < |steps|` to `0 <= at <= |steps|`
method CountLoads(steps: seq<Step>) returns (loads: nat)
  requires steps != []
  ensures loads <= |steps|
{
  loads := 0;
  var at := 0;
  while at < |steps|
    invariant 0 <= at < |steps|
    invariant loads <= at
  {
    if steps[at].Load? {
      loads := loads + 1;
    }
    at := at + 1;
  }
}

// WrongMeasure: `at`
method Skip(steps: seq<Step>) {
  var at := 0;
  while at < |steps|
    decreases at
  {
    at := at + 1;
  }
}

// IllFormedContract: Add `ensures |copy| == |steps|`
method Copy(steps: seq<Step>) returns (copy: seq<Step>)
  ensures forall at :: 0 <= at < |steps| ==> copy[at] == steps[at]
{
  copy := steps;
}
