// Two ways to count the people in a family tree. The second carries a running
// count, so the claim has to be made more general before induction can prove it.

datatype Family = Nobody | Person(mother: Family, father: Family)

function People(family: Family): nat {
  match family
  case Nobody => 0
  case Person(mother, father) => 1 + People(mother) + People(father)
}

function CountOn(family: Family, counted: nat): nat {
  match family
  case Nobody => counted
  case Person(mother, father) => CountOn(father, CountOn(mother, counted + 1))
}

lemma BothCountsAgree(family: Family)
  ensures CountOn(family, 0) == People(family)
{
}
