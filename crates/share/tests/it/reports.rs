use laurel_core::source::SourceFile;
use laurel_share::{Snapshot, link, markdown};

use crate::support::everything;

fn report(snapshot: &Snapshot, address: &str) -> String {
    markdown::report(snapshot, &[], &address.parse().unwrap())
}

#[test]
fn a_report_has_the_program_the_command_the_error_and_the_link() {
    let fragment = link::encode(&everything()).unwrap();
    assert_eq!(
        report(&everything(), "https://example.org").replace(&fragment, "…"),
        "### `L` in Dafny 4.11.0

`a.dfy`

```dafny
// café
lemma L(x: int)
\tensures x == x
{
}
```

`lib/b.dfy`

```dafny
// 😀
```

To reproduce:

```sh
dafny verify --function-syntax:3 --unicode-char:false a.dfy lib/b.dfy
```

In the recorded run, Dafny 4.11.0 reports:

```text
a.dfy:4: Error: a postcondition could not be proved
a.dfy:3: Related: this one
```

A recorded search found this repair:

```dafny
// a.dfy:5
assert x == x;
// Conditional: leans on an `assume` in `L` (a.dfy:2)
```

[Open in Laurel Playground](<https://example.org/#…>)
"
    );
    assert!(report(&everything(), "http://localhost:8080").contains("points at localhost"));
}

#[test]
fn the_users_text_cannot_leave_its_code_block_or_run_in_a_shell() {
    let file = SourceFile::new("-`$(date)` it's <b>.dfy", "/*\n````\n# Heading\n*/");
    let snapshot = Snapshot { target: Some("`*x*".into()), ..Snapshot::new(vec![file]) };
    let report = report(&snapshot, "https://example.org");
    assert!(report.starts_with("### `` `*x* `` in Dafny\n\n`` -`$(date)` it's <b>.dfy ``\n"));
    assert!(report.contains("\n`````dafny\n/*\n````\n# Heading\n*/\n`````\n"));
    assert!(report.contains(r"dafny verify './-`$(date)` it'\''s <b>.dfy'"));
}

#[test]
fn a_report_of_java_has_the_command_that_proves_it() {
    let java = Snapshot::new(vec![SourceFile::new("A.java", "class A {}")]);
    let report = report(&java, "http://localhost");
    assert!(report.contains("```java\nclass A {}\n```"), "{report}");
    assert!(report.contains("\nlaurel contracts prove A.java\n"), "{report}");
    assert!(!report.contains("laurel fix"), "{report}");
}
