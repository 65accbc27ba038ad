// Playing a tape backwards twice gives the tape itself. The proof is missing
// altogether, and induction alone is not enough: it needs a lemma of its own.

function Rewind(tape: seq<int>): seq<int> {
  if tape == [] then [] else Rewind(tape[1..]) + [tape[0]]
}

lemma RewindTwice(tape: seq<int>)
  ensures Rewind(Rewind(tape)) == tape
{
}
