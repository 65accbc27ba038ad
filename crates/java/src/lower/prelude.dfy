// What Java's types, operators and library mean. A program gets the paragraphs that it names.
// A comment at the end of a line says what is wrong when that line is not proved.

type int8 = x: int | -128 <= x <= 127

type int16 = x: int | -32768 <= x <= 32767

type char16 = x: int | 0 <= x <= 65535

type int32 = x: int | -2147483648 <= x <= 2147483647

type int64 = x: int | -9223372036854775808 <= x <= 9223372036854775807

type Array'<T> = a: array<T> | a.Length <= 2147483647 witness *

type NullableArray'<T> = a: array?<T> | a == null || a.Length <= 2147483647 witness *

type String' = s: seq<char16> | |s| <= 2147483647

datatype NullableText' = Null' | Text'(identity: int, units: String')

type TextObject' = t: NullableText' | t != Null' witness Text'(0, [])

method NewText'(units: String') returns (text: TextObject')
  ensures text.units == units
{ text := Text'(1, units); }

function Joined'(a: String', b: String'): String'
{ if |a| + |b| <= 2147483647 then a + b else a }

function Letter'(c: char16): String'
{ [c] }

function Digits'(n: nat, room: nat): (digits: seq<char16>)
  ensures 1 <= |digits| <= room + 1
{ if n < 10 || room == 0 then [48 + n % 10] else Digits'(n / 10, room - 1) + [48 + n % 10] }

function Decimal'(n: int64): String'
{ if n < 0 then [45] + Digits'(0 - n, 18) else Digits'(n, 18) }

function Part'(s: String', from: int, to: int): String'
  requires 0 <= from <= to <= |s| // The ends of the substring may be out of range.
{ s[from..to] }

function Starts'(s: String', start: String'): bool
{ |start| <= |s| && s[..|start|] == start }

function Ends'(s: String', end: String'): bool
{ |end| <= |s| && s[|s| - |end|..] == end }

function Find'(s: String', c: char16): (at: int)
  ensures -1 <= at < |s| && (at >= 0 ==> s[at] == c)
  ensures forall k :: 0 <= k < |s| && (at < 0 || k < at) ==> s[k] != c
{ if |s| == 0 then -1 else if s[0] == c then 0 else var rest := Find'(s[1..], c); if rest < 0 then -1 else rest + 1 }

function Div'(a: int, b: int): int
  requires b != 0 // The divisor may be 0.
{ if a >= 0 then a / b else -(-a / b) }

function Quotient'(a: int, b: int): (quotient: int)
  requires b != 0 // The divisor may be 0.
  ensures a >= 0 ==> -a <= quotient <= a
  ensures a < 0 ==> a <= quotient <= -a && (b != -1 ==> quotient < -a)
  ensures a >= 0 && b > 0 ==> quotient >= 0
{ if a >= 0 then Shrinks'(a, b); a / b else Shrinks'(-a, b); -(-a / b) }

lemma Shrinks'(a: nat, b: int)
  requires b != 0
  ensures b > 0 ==> 0 <= a / b <= a
  ensures b < 0 ==> -(a as int) <= a / b <= 0
  ensures b < -1 && a > 0 ==> -(a as int) < a / b
{
  var quotient := a / b;
  if b > 0 { Multiple'(a, quotient, b, a % b); } else { Multiple'(a, -quotient, -b, a % b); }
}

lemma Multiple'(a: int, times: int, b: int, rest: int)
  requires a >= 0 && 0 <= rest < b && a == times * b + rest
  ensures 0 <= times <= a && (b > 1 && a > 0 ==> times < a)
  decreases a
{ if a >= b { Multiple'(a - b, times - 1, b, rest); } }

function Rem'(a: int, b: int): int
  requires b != 0 // The divisor may be 0.
{ if a >= 0 then a % b else -(-a % b) }

function Abs'(a: int): int
{ if a < 0 then -a else a }

function Min'(a: int, b: int): int
{ if a <= b then a else b }

function Max'(a: int, b: int): int
{ if a >= b then a else b }

function ToByte'(a: int): int8
{ (a + 128) % 256 - 128 }

function ToShort'(a: int): int16
{ (a + 32768) % 65536 - 32768 }

function ToChar'(a: int): char16
{ a % 65536 }

function ToInt'(a: int): int32
{ (a + 2147483648) % 4294967296 - 2147483648 }

function ToLong'(a: int): int64
{ (a + 9223372036854775808) % 18446744073709551616 - 9223372036854775808 }

function Power'(exponent: nat): (power: int)
  ensures power >= 1
{ if exponent == 0 then 1 else 2 * Power'(exponent - 1) }

function LowBits'(a: int, power: int): int
  requires power > 0
{ a % power }

function Bits'(a: int, b: int): int
  decreases if a < 0 then -a else a
{ if a == 0 then 0 else if a == -1 then b else 2 * Bits'(a / 2, b / 2) + (if a % 2 == 1 then b % 2 else 0) }

function IntAnd'(a: int32, b: int32): int32
{ ToInt'(Bits'(a, b)) }

function IntOr'(a: int32, b: int32): int32
{ ToInt'(a + b - Bits'(a, b)) }

function IntXor'(a: int32, b: int32): int32
{ ToInt'(a + b - 2 * Bits'(a, b)) }

function IntLeft'(a: int32, distance: int): int32
{ ToInt'(a * Power'(distance % 32)) }

function IntRight'(a: int32, distance: int): int32
{ ToInt'(a / Power'(distance % 32)) }

function IntUnsigned'(a: int32, distance: int): int32
{ ToInt'(a % 4294967296 / Power'(distance % 32)) }

function LongAnd'(a: int64, b: int64): int64
{ ToLong'(Bits'(a, b)) }

function LongOr'(a: int64, b: int64): int64
{ ToLong'(a + b - Bits'(a, b)) }

function LongXor'(a: int64, b: int64): int64
{ ToLong'(a + b - 2 * Bits'(a, b)) }

function LongLeft'(a: int64, distance: int): int64
{ ToLong'(a * Power'(distance % 64)) }

function LongRight'(a: int64, distance: int): int64
{ ToLong'(a / Power'(distance % 64)) }

function LongUnsigned'(a: int64, distance: int): int64
{ ToLong'(a % 18446744073709551616 / Power'(distance % 64)) }

method Grid'<T>(rows: int32, columns: int32, zero: T) returns (grid: Array'<Array'<T>>)
  requires rows >= 0 && columns >= 0 // The length of the new array may be negative.
  ensures fresh(grid) && grid.Length == rows
  ensures forall i :: 0 <= i < rows ==> fresh(grid[i]) && grid[i].Length == columns
  ensures forall i, j :: 0 <= i < j < rows ==> grid[i] != grid[j]
  ensures forall i, j :: 0 <= i < rows && 0 <= j < columns ==> grid[i][j] == zero
{
  var all: seq<Array'<T>> := [];
  while |all| < rows
    invariant |all| <= rows
    invariant forall i :: 0 <= i < |all| ==> fresh(all[i]) && all[i].Length == columns
    invariant forall i, j :: 0 <= i < j < |all| ==> all[i] != all[j]
    invariant forall i, j :: 0 <= i < |all| && 0 <= j < columns ==> all[i][j] == zero
    modifies {}
  {
    var row: Array'<T> := new T[columns](_ => zero);
    all := all + [row];
  }
  grid := new Array'<T>[rows](i requires 0 <= i < rows => all[i]);
}

method Clone'<T>(a: Array'<T>) returns (copy: Array'<T>)
  ensures fresh(copy) && copy.Length == a.Length
  ensures forall k :: 0 <= k < a.Length ==> copy[k] == a[k]
{ copy := new T[a.Length](k requires 0 <= k < a.Length reads a => a[k]); }

method Characters'(s: String') returns (all: Array'<char16>)
  ensures fresh(all) && all.Length == |s|
  ensures forall k :: 0 <= k < |s| ==> all[k] == s[k]
{ all := new char16[|s|](k requires 0 <= k < |s| => s[k]); }

method Fill'<T>(a: Array'<T>, value: T)
  modifies a
  ensures forall k :: 0 <= k < a.Length ==> a[k] == value
{ forall k | 0 <= k < a.Length { a[k] := value; } }

method Copy'<T>(source: Array'<T>, from: int, target: Array'<T>, to: int, count: int)
  requires 0 <= from && 0 <= to && 0 <= count && from + count <= source.Length && to + count <= target.Length // The elements to copy may be out of range.
  modifies target
  ensures forall k :: to <= k < to + count ==> target[k] == old(source[k - to + from])
  ensures forall k :: 0 <= k < target.Length && !(to <= k < to + count) ==> target[k] == old(target[k])
{ forall k | to <= k < to + count { target[k] := source[k - to + from]; } }

method Sort'(a: Array'<int32>)
  modifies a
  ensures forall i, j :: 0 <= i < j < a.Length ==> a[i] <= a[j]
  ensures multiset(a[..]) == old(multiset(a[..]))
