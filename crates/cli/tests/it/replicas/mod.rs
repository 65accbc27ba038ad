//! Several servers as one, and what is left when a part of them dies.

pub(crate) mod services;

use std::cell::Cell;

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use self::services::{Nginx, Valkey};
use crate::support::{
    COURSE, SECRET, Server, assert_refused, eventually, from_xtask, json_of, laurel, lines_of,
    refusal_to_start, signal,
};

const TRUE: &str = "lemma L(x: int) ensures x + 0 == x {}";
const FALSE: &str = "lemma L(x: int) ensures x + 1 == x {}";
const REPORTED: &str = r#"laurel_checks_total{outcome="reported"}"#;

fn replica(valkey: &Valkey, flags: &[&str]) -> Server {
    let own = ["--behind-proxy", "--no-sandbox", "--workers=1", "--valkey", &valkey.url()];
    Server::start(&[&own, flags].concat())
}

async fn verdict(request: RequestBuilder) -> Value {
    let lines = lines_of(request.send().await.unwrap()).await;
    lines.last().unwrap()["report"]["members"][0]["verdict"].clone()
}

async fn verdict_keys(valkey: &Valkey, count: usize) -> Vec<String> {
    let keys = || valkey.ask::<Vec<String>>(&["KEYS", "laurel:verdict:*"]);
    eventually("the verdicts are stored", async || keys().len() == count).await;
    keys()
}

#[tokio::test]
async fn needs_valkey_a_verdict_is_shared_only_for_its_own_query_and_limits() {
    let valkey = Valkey::start().await;
    let [first, second] = [(); 2].map(|()| replica(&valkey, &[]));
    assert_eq!(verdict(first.check(TRUE)).await, "proved");
    let proved = verdict_keys(&valkey, 1).await.remove(0);
    assert_eq!(verdict(second.check(TRUE)).await, "proved");
    assert_eq!(second.metric(r#"laurel_checks_total{outcome="from_valkey"}"#).await, 1);
    assert_eq!(second.metric(REPORTED).await, 0);

    assert_eq!(verdict(first.check(FALSE)).await, "not_proved");
    let failed = verdict_keys(&valkey, 2).await.into_iter().find(|key| *key != proved).unwrap();
    assert!(valkey.ask::<bool>(&["COPY", &proved, &failed, "REPLACE"]));
    assert_eq!(verdict(second.check(FALSE)).await, "not_proved");
    drop((first, second));

    let stricter = replica(&valkey, &["--max-resources=50000000"]);
    assert_eq!(verdict(stricter.check(TRUE)).await, "proved");
    assert_eq!(stricter.metric(REPORTED).await, 1);
}

#[tokio::test]
async fn needs_valkey_a_rate_holds_across_replicas_and_on_each_when_valkey_hangs() {
    let valkey = Valkey::start().await;
    let flags = ["--checks-per-client=1", "--max-source-bytes=1"];
    let [first, second] = [(); 2].map(|()| replica(&valkey, &flags));
    let (hasty, classmate) = (first.token().await, second.token().await);
    let from = |server: &Server, token| server.check(TRUE).header("laurel-token", token);
    assert_refused(from(&first, &hasty), 422, "bytes").await;
    assert_refused(from(&second, &hasty), 429, "Too many checks from you").await;
    assert_refused(from(&first, &classmate), 422, "bytes").await;

    signal(&valkey.child, "STOP");
    assert_refused(from(&second, &hasty), 422, "bytes").await;
    assert_refused(from(&second, &hasty), 429, "Too many checks from you").await;
}

#[tokio::test]
async fn needs_valkey_needs_ollama_the_budget_is_shared_stops_without_valkey_and_outlives_it() {
    let mut valkey = Valkey::start().await;
    let ollama = from_xtask("LAUREL_TEST_OLLAMA");
    let model = ["--model=ollama:smollm2", "--model-url", &ollama, "--model-timeout=280"];
    // Enough for one prompt's worst case, and not for two prompts.
    let budget = ["--max-reply-tokens=8", "--temperature=0", "--daily-tokens=30"];
    let [mut first, mut second] =
        [(); 2].map(|()| replica(&valkey, &[&model[..], &budget].concat()));
    let code = first.last_word_of_next_line();
    assert_eq!(second.last_word_of_next_line(), code);
    let prompt =
        json!({ "system": "", "messages": [{ "role": "user", "content": "Name a colour." }] });
    let body = json!({ "prompt": prompt, "count": 1, "class_code": code });
    let ask = |server: &Server| server.post("api/sample").json(&body);

    valkey.kill();
    assert_refused(ask(&first), 503, "cannot reach the Valkey").await;
    valkey.restart();
    back(&first).await;
    assert!(json_of(ask(&first)).await["replies"][0].is_string());
    let spent = first.metric("laurel_model_tokens_today").await;
    back(&second).await;
    assert_refused(ask(&second), 429, "today's budget").await;

    valkey.kill();
    valkey.restart();
    back(&second).await;
    assert!(spent > 0 && second.metric("laurel_model_tokens_today").await > 0);
    assert_refused(ask(&second), 429, "today's budget").await;
}

async fn back(server: &Server) {
    eventually("it finds Valkey", async || server.metric("laurel_valkey_up").await == 1).await;
}

#[tokio::test]
async fn needs_valkey_needs_nginx_a_class_sees_no_failure_when_a_replica_dies_and_then_valkey() {
    let mut valkey = Valkey::start().await;
    let [mut doomed, survivor] = [(); 2].map(|()| replica(&valkey, &["--course", COURSE]));
    let nginx = Nginx::before([&doomed, &survivor]).await;
    let is_over = Cell::new(false);
    let lessons = async {
        for seed in (0..).take_while(|_| !is_over.get()) {
            let mut class = tokio::process::Command::from(laurel());
            class.args(["bench", "load", &nginx.url, "--json", "--cold-runs=0", "--students=4"]);
            class.args(["--pace=20", "--seconds=8", &format!("--seed={seed}")]);
            let output = class.kill_on_drop(true).output().await.unwrap();
            let summary: Value = serde_json::from_slice(&output.stdout).expect("a summary");
            assert!(output.status.success() && summary["failures"] == json!({}), "{summary}");
            assert!(summary["checks"]["count"].as_u64() >= Some(4), "{summary}");
        }
    };
    let faults = async {
        goes_on(&doomed).await;
        goes_on(&survivor).await;
        eventually("it is at work", async || doomed.metric("laurel_checks_running").await > 0)
            .await;
        doomed.child.kill().unwrap();
        goes_on(&survivor).await;
        assert_eq!(survivor.metric("laurel_valkey_up").await, 1);
        valkey.kill();
        goes_on(&survivor).await;
        assert_eq!(survivor.metric("laurel_valkey_up").await, 0);
        is_over.set(true);
    };
    tokio::join!(lessons, faults);
    let metrics =
        reqwest::Client::builder().no_proxy().build().unwrap().get(nginx.url.clone() + "metrics");
    assert_eq!(metrics.send().await.unwrap().status(), 404);
}

async fn goes_on(server: &Server) {
    let before = server.metric(REPORTED).await;
    eventually("more is checked", async || server.metric(REPORTED).await >= before + 3).await;
}

#[tokio::test]
async fn needs_valkey_a_replica_that_could_never_join_says_why() {
    let valkey = Valkey::start().await;
    let refusal = |url: &str, secret| {
        let mut serve = laurel();
        refusal_to_start(
            serve.args(["serve", "--port=0", "--valkey", url]).env("LAUREL_SECRET", secret),
        )
    };
    assert!(refusal(&valkey.url(), "short").contains("LAUREL_SECRET of at least 32"));
    assert!(refusal("localhost:6379", SECRET).contains("cannot use that Valkey"));
    let wrong = refusal(&valkey.url().replace("sesame", "barley"), SECRET);
    assert!(wrong.to_lowercase().contains("password") && !wrong.contains("barley"), "{wrong}");
}
