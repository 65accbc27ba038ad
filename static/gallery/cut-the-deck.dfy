// Cutting a deck moves the top cards to the bottom, and loses none.
lemma CutKeepsCards(deck: seq<int>, at: nat)
  requires at <= |deck|
  ensures multiset(deck[at..] + deck[..at]) == multiset(deck)
{
}
