use std::sync::mpsc;

use axum::http::{HeaderMap, StatusCode};
use axum::response::Redirect;
use axum::{Json, Router};
use reqwest::RequestBuilder;
use serde_json::json;

use crate::support::{KEY, Server, assert_refused, from_xtask, json_of, laurel, mock};

fn ask(server: &Server, text: &str, count: usize, code: Option<&str>) -> RequestBuilder {
    let prompt =
        json!({ "system": "Be brief.", "messages": [{ "role": "user", "content": text }] });
    server.post("api/sample").json(&json!({ "prompt": prompt, "count": count, "class_code": code }))
}

#[tokio::test]
async fn needs_ollama_a_local_user_gets_samples_without_a_code() {
    let url = from_xtask("LAUREL_TEST_OLLAMA");
    let model = ["--model=ollama:smollm2", "--model-url", &url, "--model-timeout=280"];
    let server =
        Server::start(&[&model[..], &["--max-reply-tokens=8", "--temperature=0"]].concat());
    let info = json!({ "name": "ollama:smollm2", "hosted_at": null, "needs_class_code": false });
    assert_eq!(json_of(server.get("api/info")).await["model"], info);
    let samples = json_of(ask(&server, "Name one colour.", 2, None)).await;
    assert_eq!(samples["replies"].as_array().unwrap().len(), 2);
    let relayed = ask(&server, "Name one colour.", 2, None).header("x-forwarded-for", "192.0.2.1");
    assert_refused(relayed, 403, "needs the class code").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_public_model_needs_the_code_and_keeps_to_its_caps_and_budget() {
    let choices = [json!({ "message": { "content": "assert p;" } })];
    let reply = Json(json!({ "choices": choices, "usage": { "total_tokens": 950 } }));
    let url = mock(Router::new().fallback(reply)).await;
    let public = ["--behind-proxy", "--no-sandbox", "--model=openai:m", "--model-url", &url];
    let caps = ["--max-prompt-bytes=200", "--max-reply-tokens=100", "--daily-tokens=1000"];
    let mut server = Server::start(&[&public[..], &caps].concat());
    let code = server.last_word_of_next_line().to_uppercase();
    let code = Some(code.as_str());

    assert_eq!(json_of(server.get("api/info")).await["model"]["needs_class_code"], true);
    assert_refused(ask(&server, "Hi", 1, None), 403, "needs the class code").await;
    assert_refused(ask(&server, "Hi", 1, Some("guess")), 403, "not the class code").await;
    assert_refused(ask(&server, "Hi", 21, code), 422, "1 to 20 samples").await;
    assert_refused(ask(&server, &"x".repeat(201), 1, code), 413, "limit is 200").await;
    assert_eq!(json_of(ask(&server, "Hi", 1, code)).await["replies"], json!(["assert p;"]));
    assert!(server.has_metric("laurel_model_tokens_today 950").await);
    assert_refused(ask(&server, "Hi", 1, code), 429, "today's budget").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_that_echoes_the_key_gets_it_to_neither_the_page_nor_the_log() {
    let echo = async |headers: HeaderMap| {
        let message = format!("bad header {}", headers["authorization"].to_str().unwrap());
        (StatusCode::BAD_REQUEST, Json(json!({ "error": { "message": message } })))
    };
    let url = mock(Router::new().fallback(echo)).await;
    let server = Server::start(&["--model=openai:m", "--model-url", &url]);
    assert_refused(ask(&server, "Unpublished", 1, None), 502, "bad header Bearer [key]").await;
    let log = server.log();
    assert!(log.contains("502") && !log.contains(KEY) && !log.contains("Unpublished"), "{log}");
}

/// Every command takes its model from the same flags, so one of them stands for all.
#[tokio::test(flavor = "multi_thread")]
async fn each_key_reaches_only_its_own_server_and_follows_no_redirect() {
    let (sender, keys) = mpsc::channel();
    let stray = sender.clone();
    let elsewhere = async move || stray.send("a redirect was followed".to_owned()).unwrap();
    let elsewhere = mock(Router::new().fallback(elsewhere)).await;
    let record = async move |headers: HeaderMap| {
        let key = headers.get("authorization").or(headers.get("x-api-key"));
        sender.send(key.map_or("none", |key| key.to_str().unwrap()).to_owned()).unwrap();
        Redirect::temporary(&elsewhere)
    };
    let url = mock(Router::new().fallback(record)).await;
    for (flags, own_key, expected) in [
        (&["--model=openai:m", "--model-url", &url][..], "", "none"),
        (&["--model=anthropic:m", "--model-url", &url], "own", "own"),
        (&["--model=openai:m"], "own", "Bearer openai's"),
        (&["--model=anthropic:m"], "own", "anthropic's"),
    ] {
        let mut command = laurel();
        command.env("LAUREL_MODEL_KEY", own_key);
        command.env("OPENAI_API_KEY", "openai's").env("OPENAI_BASE_URL", &url);
        command.env("ANTHROPIC_API_KEY", "anthropic's").env("ANTHROPIC_BASE_URL", &url);
        let server = Server::start_from(command, flags);
        assert_refused(ask(&server, "Hi", 1, None), 502, "HTTP 307").await;
        assert_eq!(keys.try_iter().collect::<Vec<_>>(), [expected], "{flags:?}");
    }
}
