use axum::{Json, Router};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::support::{from_xtask, mock};

const SHELF: &str = include_str!("../../../../static/contracts/Shelf.java");

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn class(contract: &str) -> String {
    format!(
        "class A {{\n  int n;\n  {contract}\n  int f(int x, int[] a) {{ n++; return x / 2; }}\n}}\n"
    )
}

#[test]
fn a_project_is_annotated_checked_and_mended() {
    let folder = Folder::with(&[("src/Shelf.java", SHELF)]);
    let shown = folder.run("contracts src --no-proof", 0);
    assert!(shown.says("not proved").stdout.contains("\n+    //@ requires room > 0;"));
    assert_eq!(folder.read("src/Shelf.java"), SHELF);

    folder.run("contracts src --write --no-proof", 0).says("Contracts proposed for 3 of 4 methods");
    let code = |text: &str| text.lines().filter(|line| !line.contains("//@")).collect::<String>();
    assert_eq!(code(&folder.read("src/Shelf.java")), code(SHELF));
    assert_eq!(folder.run("contracts src --no-proof", 0).stdout, "");

    let verdicts = lines(&folder.run("contracts check src --json --no-openjml", 1).stdout);
    let errors: Vec<&Value> = verdicts.iter().filter(|clause| clause["verdict"] != "ok").collect();
    assert_eq!(
        (errors.len(), &errors[0]["file"], &errors[0]["class"]),
        (1, &json!("src/Shelf.java"), &json!("omitted_symbol"))
    );
    let line = errors[0]["line"].as_u64().unwrap() as usize;
    assert!(folder.read("src/Shelf.java").lines().nth(line - 1).unwrap().contains("counts"));
    folder.run("contracts check src --write --no-openjml", 0).says("0 with an error");
}

#[test]
fn a_file_that_is_not_java_is_named_and_the_rest_are_done() {
    let folder =
        Folder::with(&[("A.java", &class("")), ("B.java", "class B {\n int; }"), ("c.dfy", "")]);
    folder
        .run("contracts A.java B.java --write --no-proof", 2)
        .says("B.java:2: this is not Java")
        .says("Wrote A.java.");
    folder.run("contracts A.java c.dfy", 2).says("c.dfy is not a .java file");
    folder.run("contracts A.java --member g", 2).says("there is no method g");
    folder.run("contracts check missing", 2).says("there is no missing");
}

#[test]
fn a_file_with_no_code_is_named_unless_others_have_some() {
    let folder =
        Folder::with(&[("Empty.java", ""), ("Note.java", "// Later.\n"), ("A.java", &class(""))]);
    folder.run("contracts Empty.java", 2).says("there is no Java code in Empty.java");
    folder.run("contracts check Note.java", 2).says("there is no Java code in Note.java");
    folder.run("contracts A.java Empty.java --no-proof", 0).says("Contracts proposed for 1 of 1");
}

#[test]
fn needs_dafny_4_proving_exits_with_0_only_if_every_contract_is_proved() {
    let half = |claim: &str| {
        format!("class A {{\n  //@ ensures {claim};\n  int half(int x) {{ return x / 2; }}\n}}\n")
    };
    let real = "class B {\n  //@ ensures true;\n  double f() { return 1; }\n}";
    let folder = Folder::with(&[
        ("Right.java", &half("x >= 0 ==> \\result <= x")),
        ("Wrong.java", &half("\\result < x")),
        ("Real.java", real),
        ("Bare.java", "class C {\n  int next(int x) { return x + 1; }\n}"),
        ("Broken.java", "class D { int; }"),
    ]);
    folder.run("contracts prove Right.java", 0).says("Right.java:3: A.half(int): proved");
    let wrong = folder.run("contracts prove Wrong.java --json", 1).json();
    let proof = &wrong["files"][0]["members"][0];
    assert_eq!(proof["status"], "refuted");
    assert_eq!(proof["counterexample"]["inputs"][0]["name"], "x");
    folder.run("contracts prove Real.java", 1).says("Real.java:3: The type `double` is not");
    folder.run("contracts prove Broken.java", 2).says("this is not Java");
    folder.run("contracts prove Bare.java", 0).says("nothing was proved");

    folder.run("contracts Bare.java --write", 0).says("C.next(int): proved");
    assert!(folder.read("Bare.java").contains("requires x + 1 <= Integer.MAX_VALUE;"));
    folder.run("contracts prove Bare.java", 0).says("1 of 1 methods");
}

#[test]
fn needs_dafny_4_contracts_are_classified_by_proof() {
    let cases = [
        (
            "requires x < a.length;",
            "requires x + 1 <= a.length && x <= Integer.MAX_VALUE;",
            "precondition",
            "equivalent",
        ),
        ("requires a != null;", "", "precondition", "equivalent"),
        ("ensures n > \\old(n);", "ensures n == \\old(n) + 1;", "postcondition", "weaker"),
        (
            "ensures \\result == x / 2;",
            "requires x >= 0; ensures \\result == x / 2; also requires x < 0; ensures \\result == -(-x / 2);",
            "postcondition",
            "equivalent",
        ),
        (
            "requires (\\forall int i; 0 <= i < a.length; a[i] > 0);",
            "requires a.length > 0;",
            "precondition",
            "unrelated",
        ),
    ];
    let all = |pick: fn(&(&'static str, &'static str, &str, &str)) -> &'static str| -> String {
        let one = |(index, case)| {
            class(&format!("//@ {} ensures true;", pick(case)))
                .replace("class A", &format!("class A{index}"))
        };
        cases.iter().enumerate().map(one).collect()
    };
    let outside = class("//@ ensures \\result == x >> 1;");
    let nullable = |mark: &str, claim: &str| {
        format!(
            "class N {{ String s;\n//@ ensures {claim};\n{mark} String f({mark} int[] a) {{ return s; }} }}"
        )
    };
    let with_default = |claim: &str| nullable("", claim).replace("class N", "class D");
    let own = [
        all(|case| case.0),
        nullable("", "true"),
        with_default("\\result != null && s != null"),
        outside.clone(),
    ];
    let reference =
        [all(|case| case.1), nullable("/*@ nullable @*/", "true"), with_default("true"), outside];
    let folder = Folder::with(&[("A.java", &own.concat()), ("B.java", &reference.concat())]);
    let ran = folder.run("contracts A.java --reference B.java --json --no-proof", 0);
    for (index, (own, _, half, relation)) in cases.iter().enumerate() {
        assert_eq!(
            ran.json()["files"][0]["members"][index]["comparison"][half]["relation"],
            *relation,
            "{own}"
        );
    }
    let relation = |index: usize, half: &str| {
        ran.json()["files"][0]["members"][cases.len() + index]["comparison"][half]["relation"]
            .clone()
    };
    assert_eq!(
        [relation(0, "precondition"), relation(0, "postcondition")],
        ["stronger", "stronger"]
    );
    assert_eq!(relation(1, "postcondition"), "equivalent");
    ran.says("It rules out `a == null`")
        .says("`\\old(n) == ")
        .says("has `>>`, which is not translated");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_faulty_clauses_are_counted_and_mended_or_dropped() {
    let content = "//@ requires (x > 0; //@ requires y > 0;\n//@ ensures \\result != null;\n//@ ensures n > 0;";
    let reply = json!({ "choices": [{ "message": { "role": "assistant", "content": content } }] });
    let model =
        format!("--model openai:m --model-url {}", mock(Router::new().fallback(Json(reply))).await);
    let folder = Folder::with(&[("A.java", &class(""))]);
    let ran = folder.run(&format!("contracts A.java --no-proof {model}"), 0);
    assert!(
        ran.says("There is no variable `y`. It was dropped.")
            .stdout
            .contains("+  //@ requires (x > 0);")
    );
    assert!(!ran.stdout.contains("null"));

    let tables = folder.run(&format!("bench java A.java {model}"), 0).stdout;
    let row =
        |name| tables.lines().find_map(|line| line.strip_prefix(name)).unwrap().split_whitespace();
    assert!(row("As the model wrote").eq(["1", "4", "3", "0", "25.0%"]));
    assert!(row("As written back").eq(["1", "2", "0", "0", "100.0%"]));
    assert!(row("Invented name").eq(["1", "33.3%"]));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_a_silent_model_holds_up_ends_at_its_time_limit_or_at_ctrl_c() {
    use std::process::Stdio;

    let (hangs, mut hung) = tokio::sync::mpsc::unbounded_channel();
    let answer_only_for_first = move |prompt: String| async move {
        if !prompt.contains("x / 2") {
            hangs.send(()).unwrap();
            std::future::pending::<()>().await;
        }
        Json(json!({ "choices": [{ "message": { "content": "" } }] }))
    };
    let url = mock(Router::new().fallback(answer_only_for_first)).await;
    let model = format!("--model openai:m --model-url {url}");
    let [first, second] = [class(""), "class B { int g() { return 1; } }".to_owned()];
    let folder = Folder::with(&[("A.java", &first), ("B.java", &second)]);

    let mut command =
        folder.command(&format!("contracts A.java B.java --write --no-proof {model}"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hung.recv().await.unwrap();
    crate::support::signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(output.stdout.starts_with(b"--- a/A.java"));
    assert_eq!(folder.read("A.java"), first);

    let run =
        folder.run(&format!("contracts B.java --json --time-limit 1 --no-proof {model}"), 1).json();
    assert_eq!(run["files"][0]["members"][0]["status"], "out_of_time");
}

#[test]
fn needs_ollama_a_real_model_is_asked() {
    let url = from_xtask("LAUREL_TEST_OLLAMA");
    let model = format!(
        "--model ollama:smollm2 --max-reply-tokens 16 --model-timeout 100 --model-url {url}"
    );
    let run = Folder::with(&[("A.java", &class(""))])
        .run(&format!("contracts A.java --json --no-proof {model}"), 0)
        .json();
    let found = &run["files"][0]["members"][0];
    assert_eq!((&found["model_failure"], &found["status"]), (&Value::Null, &json!("well_formed")));
}

#[cfg(unix)]
#[test]
fn an_error_that_only_openjml_finds_is_reported() {
    let folder = Folder::with(&[("A.java", &class("//@ requires Elsewhere.ON;"))]);
    let script = "#!/bin/sh\necho \"$2:3: error: cannot find symbol\"\nexit 1\n";
    let mut install = std::process::Command::new("sh");
    install.args(["-c", "printf %s \"$0\" > openjml && chmod +x openjml", script]);
    assert!(install.current_dir(&folder.0).status().unwrap().success());
    let output =
        folder.command("contracts check A.java").env("PATH", folder.0.path()).output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "A.java:3: error: OpenJML says: cannot find symbol\n"
    );
    assert!(
        folder
            .run("contracts check A.java --no-openjml", 0)
            .stdout
            .starts_with("A.java:3: unknown: ")
    );
}

#[test]
fn a_dataset_has_no_copies_and_splits_no_repository() {
    let first = class("//@ requires x > 0;");
    let [copy, second, third] = [
        first.replace("n++;", "n++; /* again */"),
        first.replace("2", "3"),
        first.replace("2", "4"),
    ];
    let folder = Folder::with(&[
        ("d/one/A.java", &first),
        ("d/one/B.java", &second),
        ("d/two/A.java", &copy),
        ("d/two/B.java", &third),
    ]);
    let ran = folder.run("contracts dataset d --folds 2", 0);
    let pairs = lines(&ran.says("after 1 copies").says("2 repositories").stdout);
    let places: Vec<String> =
        pairs.iter().map(|pair| format!("{} {}", pair["repository"], pair["fold"])).collect();
    assert_eq!(places, ["\"one\" 0", "\"one\" 0", "\"two\" 1"]);
    assert_eq!(pairs[0]["contract"], "//@ requires x > 0;");
    assert_eq!(pairs[0]["method"], "int f(int x, int[] a) { n++; return x / 2; }");
    assert_eq!(lines(&folder.run("contracts dataset d --leave-out one", 0).stdout).len(), 2);
    folder.run("contracts dataset d --leave-out three", 2).says("there is no repository three");
}

#[test]
fn needs_dafny_4_the_benchmark_of_java_contracts_judges_each_program_once() {
    let half = "class Half { int of(int x) { return x / 2; } }";
    let real = "class Real { double one() { return 1; } }";
    let folder = Folder::with(&[
        ("list.tsv", "program\thalf\nHalf\tfirst\nReal\tsecond\n"),
        ("common/Half/Half.java", half),
        ("oracle/Half/Half.java", half),
        ("common/Real/Real.java", real),
        ("oracle/Real/Real.java", real),
    ]);
    let command = "bench java-contracts list.tsv . --out results.jsonl --time-limit 300";
    folder.run(&format!("{command} --only second"), 0);
    folder.run(command, 0);
    let records = lines(&folder.read("results.jsonl"));
    let outcomes: Vec<&Value> = records.iter().map(|record| &record["outcome"]).collect();
    assert_eq!(outcomes, ["not_translated", "meaningful"]);
    assert_eq!(records[1]["methods"][0]["rejected"], 400);
}
