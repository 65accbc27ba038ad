use super::to_dafny;

const PROBLEM: &str = "; Stacks (of anything).
(declare-sort Token 0)
(declare-datatype stack (par (a) ((bare) (push (top a) (below-top (stack a))))))
(declare-datatypes ((Even 0) (Odd 0)) (((Zero) (Up (odd Odd))) ((One (even Even)))))
(define-fun limit () Int (- 3))
(define-fun-rec map
  (par (a b) (((f (=> a b)) (s (stack a))) (stack b)))
  (match s ((_ (_ bare b)) ((push x rest) (push (@ f x) ((_ map a b) f rest))))))
(define-funs-rec ((|<=2| ((e Even)) Bool) (++ ((o Odd)) Bool))
  ((match e ((Zero true) ((Up o) (match o (((One d) (not (++ o))))))))
   (let ((e (even o)) (n limit)) (ite (distinct n 1 2) (|<=2| e) false))))
(assert (forall ((o Odd)) (++ o)))
(prove (par (a) (forall ((s (stack a)))
  (=> (exists ((n Int)) (< (mod n 2) limit))
    (forall ((t Token)) (= (map (lambda ((x a)) x) s) (below-top s)))))))
";

const PROGRAM: &str = "type Token(!new, 00)

datatype stack<a> = bare | push(top: a, below_top: stack<a>)

datatype Even = Zero | Up(odd: Odd)

datatype Odd = One(even: Even)

ghost function limit(): int {
  -3
}

ghost function map_<a(!new), b(!new)>(f: (a) -> b, s: stack<a>): stack<b> {
  match s {
    case push(x, rest) => push(f(x), map_<a, b>(f, rest))
    case _ => stack<b>.bare
  }
}

ghost function le2(e: Even): bool {
  match e {
    case Zero => true
    case Up(o) => (match o {
      case One(d) => (!append(o))
    })
  }
}

ghost function append(o: Odd): bool {
  var e, n := o.even, limit(); (if (n != 1 && n != 2 && 1 != 2) then le2(e) else false)
}

lemma Goal<a(!new)>(s: stack<a>, t: Token)
  requires exists n: int :: ((n % 2) < limit())
  ensures map_(((x: a) => x), s) == s.below_top
{
}
";

#[test]
fn every_form_is_translated_however_the_file_was_saved() {
    assert_eq!(to_dafny(PROBLEM).unwrap(), PROGRAM);
    assert_eq!(to_dafny(&PROBLEM.replace('\n', "\r\n").replace("  ", "\t")).unwrap(), PROGRAM);
}

#[test]
fn a_bad_problem_is_refused_with_its_cause() {
    for (problem, cause) in [
        ("", "nothing to `prove`"),
        ("(prove true", "a `(` is not closed"),
        ("(prove true))", "a `)` closes nothing"),
        ("(prove |x)", "a `|` is not closed"),
        ("(prove (match x))", "`(match x)` is not a term"),
        ("(prove (forall (x) true))", "expected a list, and found `x`"),
        ("(declare-fun f () Int) (prove true)", "`declare-fun` cannot be translated"),
        (&"(".repeat(100_000), "nest more than"),
    ] {
        let error = to_dafny(problem).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
