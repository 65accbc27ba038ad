// A lemma that calls itself on a smaller argument is a proof by induction.
// Task: prove the lemma. Dafny's automatic induction is switched off, and must stay so.

function Rabbits(years: nat): nat {
  if years == 0 then 1 else 3 * Rabbits(years - 1)
}

lemma {:induction false} AlwaysOdd(years: nat)
  ensures Rabbits(years) % 2 == 1
{
  // FIXME
  if years > 0 {
    AlwaysOdd(years - 1);
  }
  // END
}
