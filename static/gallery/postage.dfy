// `opaque` hides the definition from every proof that does not ask for it.
opaque function Postage(grams: nat): nat {
  100 + grams / 20
}

lemma HeavierCostsMore(light: nat, heavy: nat)
  requires light <= heavy
  ensures Postage(light) <= Postage(heavy)
{
}
