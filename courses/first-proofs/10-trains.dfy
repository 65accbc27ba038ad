// Induction on a datatype has one case for each constructor.
// Tasks: prove both lemmas. The second can use the first.

datatype Train = Engine | Wagon(seats: nat, rest: Train)

function Seats(train: Train): nat {
  match train
  case Engine => 0
  case Wagon(seats, rest) => seats + Seats(rest)
}

function Couple(back: Train, front: Train): Train {
  match back
  case Engine => front
  case Wagon(seats, rest) => Wagon(seats, Couple(rest, front))
}

lemma {:induction false} SeatsAddUp(back: Train, front: Train)
  ensures Seats(Couple(back, front)) == Seats(back) + Seats(front)
{
  // FIXME
  if back.Wagon? {
    SeatsAddUp(back.rest, front);
  }
  // END
}

lemma {:induction false} OrderDoesNotMatter(a: Train, b: Train)
  ensures Seats(Couple(a, b)) == Seats(Couple(b, a))
{
  // FIXME
  SeatsAddUp(a, b);
  SeatsAddUp(b, a);
  // END
}
