lemma Order'(s: seq<int>, up: int, gap: int)
  requires (up == 1 || up == -1) && gap >= 0
  ensures (forall i, j :: 0 <= i && j == i + 1 && j < |s| ==> (if up == 1 then s[i] + gap <= s[j] else s[i] >= s[j] + gap))
      ==> (forall i, j :: 0 <= i < j < |s| ==> (if up == 1 then s[i] + gap <= s[j] else s[i] >= s[j] + gap))
{
  if |s| > 1 && forall i, j :: 0 <= i && j == i + 1 && j < |s| ==> (if up == 1 then s[i] + gap <= s[j] else s[i] >= s[j] + gap) {
    Order'(s[1..], up, gap);
    forall i, j | 0 <= i < j < |s|
      ensures if up == 1 then s[i] + gap <= s[j] else s[i] >= s[j] + gap
    {
      assert s[j] == s[1..][j - 1];
      assert if i > 0 then s[i] == s[1..][i - 1] else s[1] == s[1..][0];
    }
  }
}
