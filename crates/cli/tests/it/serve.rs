use std::fs;
use std::io::Read;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    Server, assert_refused, eventually, from_xtask, json_of, laurel, lines_of, refusal_to_start,
    slow_program,
};

const TWO_LEMMAS: &str = "lemma Good(x: int) ensures x + 0 == x {}\n\
                          lemma Unpublished(x: int) ensures x > 0 {}\n";

#[tokio::test]
async fn verdicts_come_before_the_report_and_no_source_reaches_the_log() {
    let server = Server::start(&[]);
    let info = json_of(server.get("api/info")).await;
    assert_eq!(info["model"], Value::Null, "a key in the environment turns no model on");
    for _ in 0..2 {
        let lines = lines_of(server.check(TWO_LEMMAS).send().await.unwrap()).await;
        let [first, second, report] = &lines[..] else { panic!("{lines:?}") };
        let members = report["report"]["members"].as_array().unwrap();
        assert!(members.contains(&first["verdict"]) && members.contains(&second["verdict"]));
        assert_eq!([&members[0]["verdict"], &members[1]["verdict"]], ["proved", "not_proved"]);
        assert_eq!(report["report"]["dafny"], info["dafny"][0]);
    }
    assert!(server.has_metric(r#"laurel_checks_total{outcome="cached"} 1"#).await);
    assert_refused(server.post("api/check").json(&json!("Unpublished")), 400, "malformed").await;
    assert_refused(server.get("Unpublished"), 404, "nothing at").await;

    let log = server.log();
    let mut records = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    assert!(records.any(|record| record["outcome"] == "reported"), "{log}");
    assert!(!log.contains("Unpublished"), "{log}");
}

#[tokio::test]
async fn needs_dafny_4_a_long_check_streams_holds_nobody_up_and_ends_when_its_client_leaves() {
    let server = Server::start(&["--workers", "2", "--queue-per-client", "1"]);
    let token = server.token().await;
    let own = |text: &str| server.check(text).header("laurel-token", &token);
    let mut slow = own(&slow_program()).send().await.unwrap();
    let first = slow.chunk().await.unwrap().unwrap();
    assert!(first.starts_with(br#"{"verdict""#), "{first:?}");

    assert_refused(own(TWO_LEMMAS), 429, "too many checks under way").await;
    assert_eq!(lines_of(server.check(TWO_LEMMAS).send().await.unwrap()).await.len(), 3);
    drop(slow);
    let cancelled = r#"laurel_checks_total{outcome="cancelled"} 1"#;
    eventually("the check is cancelled", async || server.has_metric(cancelled).await).await;
    assert!(server.has_metric("laurel_checks_running 0").await);
}

#[tokio::test]
async fn each_limit_gives_a_refusal_that_names_it() {
    let limits = ["--max-body-bytes=2000", "--max-source-bytes=100", "--checks-per-client=1"];
    let server = Server::start(&limits);
    let long = format!("// {}", "x".repeat(200));
    assert_refused(server.check(&"x".repeat(3 << 20)), 413, "2000 bytes").await;
    assert_refused(server.post("api/check").body("{}"), 415, "application/json").await;
    assert_refused(server.get("api/check"), 405, "method").await;
    let query = json!({ "files": [], "scope": "resolve" });
    let other = json!({ "dafny": { "major": 1, "minor": 2, "patch": 3 }, "query": query });
    assert_refused(server.post("api/check").json(&other), 422, "no Dafny 1.2.3").await;

    let (hasty, classmate) = (server.token().await, server.token().await);
    let from = |token| server.check(&long).header("laurel-token", token);
    assert_refused(from(&hasty), 422, "100").await;
    assert_refused(from(&hasty), 429, "Too many checks from you").await;
    assert_refused(from(&classmate), 422, "100").await;
}

#[tokio::test]
async fn other_sites_are_kept_out_unless_named() {
    let (named, other) = ("https://notes.example", "https://other.example");
    let server = Server::start(&["--allow-origin", named]);
    assert_refused(server.get("api/info").header("host", "rebound.example"), 403, "--allow-host")
        .await;
    assert_refused(server.check("").header("origin", other), 403, "--allow-origin").await;
    let own = server.url.trim_end_matches('/');
    assert!(json_of(server.post("api/token").header("origin", own)).await["token"].is_string());

    let preflight = server.request(Method::OPTIONS, "api/check").header("origin", named);
    let allowed = preflight.header("access-control-request-method", "POST").send().await.unwrap();
    assert_eq!(allowed.headers()["access-control-allow-origin"], named);
    assert_eq!(allowed.headers()["access-control-allow-headers"], "content-type,laurel-token");
    let refused = server.post("api/check").header("origin", named).send().await.unwrap();
    assert_eq!(refused.headers()["access-control-allow-origin"], named, "the page can read why");
}

#[tokio::test]
async fn the_page_is_compressed_revalidated_and_under_a_policy() {
    let folder = tempfile::tempdir().unwrap();
    let html = "<p>Laurel</p>".repeat(100);
    fs::write(folder.path().join("index.html"), &html).unwrap();
    fs::write(folder.path().join("page.wasm"), b"\0asm").unwrap();
    let page = folder.path().to_str().unwrap();
    let server = Server::start(&["--page", page, "--frame-ancestors", "https://notes.example"]);

    let response = server.get("").header("accept-encoding", "gzip, br").send().await.unwrap();
    let headers = response.headers().clone();
    let mut unpacked = String::new();
    let packed = response.bytes().await.unwrap();
    flate2::read::GzDecoder::new(&*packed).read_to_string(&mut unpacked).unwrap();
    assert_eq!(unpacked, html);
    assert_eq!(headers["content-type"], "text/html; charset=utf-8");
    let policy = headers["content-security-policy"].to_str().unwrap();
    assert!(policy.ends_with("frame-ancestors 'self' https://notes.example"), "{policy}");
    assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe-inline"));

    let again = server.get("").header("if-none-match", &headers["etag"]).send().await.unwrap();
    assert_eq!(again.status(), 304);
    assert_eq!(server.get("").send().await.unwrap().text().await.unwrap(), html);
    let wasm = server.get("page.wasm").send().await.unwrap();
    assert_eq!(wasm.headers()["content-type"], "application/wasm");
    assert_eq!(server.get("healthz").send().await.unwrap().text().await.unwrap(), "ok\n");
}

#[cfg(unix)]
#[tokio::test]
async fn needs_dafny_4_shutdown_turns_a_waiting_check_away_and_exits_cleanly() {
    let mut server = Server::start(&["--workers", "1"]);
    let running = server.check(&slow_program()).send().await.unwrap();
    let waiting = tokio::spawn(assert_refused(server.check(TWO_LEMMAS), 503, "shutting down"));
    eventually("one waits", async || server.has_metric("laurel_checks_waiting 1").await).await;
    let queued = server.get(laurel_api::QUEUE).send().await.unwrap().text().await.unwrap();
    assert_eq!(queued, r#"{"place":1}"#);
    crate::support::signal(&server.child, "TERM");
    waiting.await.unwrap();
    drop(running);
    eventually("it exits", async || server.child.try_wait().unwrap().is_some()).await;
    assert!(server.child.wait().unwrap().success());
}

#[tokio::test]
async fn needs_dafny_4_3_several_versions_are_offered_and_each_answers_for_itself() {
    let (newer, older) = (from_xtask("LAUREL_TEST_DAFNY"), from_xtask("LAUREL_TEST_DAFNY_4_3"));
    let server = Server::start(&["--dafny", &newer, "--dafny", &older]);
    let version = json!({ "major": 4, "minor": 3, "patch": 0 });
    assert_eq!(json_of(server.get("api/info")).await["dafny"][1], version);
    let query = json!({ "files": [{ "name": "a.dfy", "text": TWO_LEMMAS }], "scope": "resolve" });
    let request = server.post("api/check").json(&json!({ "dafny": version, "query": query }));
    assert_eq!(lines_of(request.send().await.unwrap()).await[0]["report"]["dafny"], version);

    let public = ["--port=0", "--behind-proxy", "--no-sandbox", "--dafny", &older];
    assert!(refusal_to_start(laurel().arg("serve").args(public)).contains("--allow-unsafe-dafny"));
}

#[test]
fn a_taken_port_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let message = refusal_to_start(laurel().args(["serve", "--port", &port]));
    assert!(message.contains(&format!("port {port} is taken")), "{message}");
}

#[test]
fn with_no_sandbox_to_be_had_other_machines_are_not_let_in() {
    let nothing = tempfile::tempdir().unwrap();
    let mut serve = laurel();
    serve.args(["serve", "--port=0", "--behind-proxy"]).env("PATH", nothing.path());
    assert!(refusal_to_start(&mut serve).contains("insist with --no-sandbox"));
}
