function Reverse(word: string): string {
  if word == [] then [] else Reverse(word[1..]) + [word[0]]
}

// The letter that is added last comes out first. Only the missing `else` needs help.
lemma ReverseOfLonger(word: string, letter: char)
  ensures Reverse(word + [letter]) == [letter] + Reverse(word)
{
  if word == [] {
    assert word + [letter] == [letter];
  }
}
