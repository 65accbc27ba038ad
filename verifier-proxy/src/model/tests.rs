//! The real path against Ollama, and faults against a mock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use laurel_core::model::{Message, Model, ModelError, Prompt, Role};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket};

use super::*;

const KEY: &str = "sk-test-0123456789";

type Requests = Arc<Mutex<Vec<(Uri, HeaderMap, Value)>>>;

fn prompt() -> Prompt {
    let question = Message { role: Role::User, content: "Name one colour.".into() };
    Prompt { system: "Be brief.".into(), messages: vec![question] }
}

fn config(choice: &str, url: &str) -> Config {
    let choice: Choice = choice.parse().unwrap();
    Config {
        server: Server::choose(choice.provider, Some(url), |_| Some(KEY.into())).unwrap(),
        choice,
        reply_tokens: 12,
        temperature: None,
        timeout: Duration::from_secs(300),
    }
}

/// A server that answers the request numbered `n` with `answer(n, body)`, or never if that is `None`.
async fn mock(choice: &str, answer: fn(usize, &Value) -> Option<Response>) -> (Config, Requests) {
    let requests = Requests::default();
    let seen = Arc::clone(&requests);
    let handler = move |uri, headers, Json(body): Json<Value>| async move {
        let response = {
            let mut seen = seen.lock().unwrap();
            seen.push((uri, headers, body.clone()));
            answer(seen.len() - 1, &body)
        };
        match response {
            Some(response) => response,
            None => std::future::pending().await,
        }
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
    (config(choice, &url), requests)
}

fn chat(choices: u64) -> Option<Response> {
    let choices = vec![json!({ "message": { "content": "assert true;" } }); choices as usize];
    Some(Json(json!({ "choices": choices, "usage": { "total_tokens": 7 } })).into_response())
}

fn answer(body: Value) -> Option<Response> {
    Some(([("retry-after-ms", "1")], Json(body)).into_response())
}

fn refuse(status: u16, error: Value) -> Option<Response> {
    let status = StatusCode::from_u16(status).unwrap();
    Some((status, [("retry-after-ms", "1")], Json(json!({ "error": error }))).into_response())
}

async fn sample(config: Config, count: usize) -> Result<Vec<String>, ModelError> {
    Client::new(config)?.sample(&prompt(), count).await
}

#[tokio::test]
async fn needs_ollama_gives_every_sample_through_each_api() {
    let url = std::env::var("LAUREL_TEST_OLLAMA").expect("run this with `cargo xtask test`");
    for choice in ["ollama:smollm2", "openai:smollm2", "anthropic:smollm2"] {
        let client =
            Client::new(Config { temperature: Some(0.0), ..config(choice, &url) }).unwrap();
        let meter = Meter::default();
        let replies = client.sample_metered(&prompt(), 3, &meter).await.unwrap();
        assert_eq!(replies.len(), 3, "{choice}");
        assert!(replies.iter().all(|reply| reply.split_whitespace().count() <= 12), "{replies:?}");
        assert!(meter.tokens() > 0 && client.hosted_at().is_none());
    }
    let error = sample(config("ollama:absent", &url), 3).await.unwrap_err();
    assert!(error.0.contains("404") && error.0.contains("not found"), "{error}");
}

#[tokio::test]
async fn needs_ollama_refuses_a_prompt_that_it_would_have_to_cut() {
    let url = std::env::var("LAUREL_TEST_OLLAMA").expect("run this with `cargo xtask test --all`");
    let client = Client::new(config("ollama:smollm2", &url)).unwrap();
    // The model takes 8,192 tokens, and each word is one.
    let too_long = Prompt { system: "red ".repeat(9000), ..prompt() };
    let error = client.sample(&too_long, 1).await.unwrap_err();
    assert!(error.0.contains("exceeds the context length"), "{error}");
}

#[tokio::test]
async fn ollama_is_given_room_for_the_prompt_and_no_temperature_of_ours() {
    let (config, requests) = mock("ollama:m", |_, _| {
        let message = json!({ "content": "assert p;", "thinking": "hm" });
        answer(json!({ "message": message, "prompt_eval_count": 5, "eval_count": 2 }))
    })
    .await;
    let (long, meter) = (Prompt { system: "x".repeat(40_000), ..prompt() }, Meter::default());
    let replies = Client::new(config.clone()).unwrap().sample_metered(&long, 1, &meter).await;
    assert_eq!((replies.unwrap(), meter.tokens()), (vec!["assert p;".to_owned()], 7));
    sample(Config { temperature: Some(0.5), ..config }, 1).await.unwrap();

    let [(uri, _, long), (_, _, short)] = &requests.lock().unwrap()[..] else { panic!("not two") };
    assert_eq!((uri.path(), &long["truncate"]), ("/api/chat", &json!(false)));
    assert_eq!(long["options"], json!({ "num_ctx": 32768, "num_predict": 12 }));
    assert_eq!(short["options"], json!({ "num_ctx": 8192, "num_predict": 12, "temperature": 0.5 }));
}

#[tokio::test]
async fn a_former_default_address_is_used_only_if_nothing_listens_at_the_new_one() {
    // Holds a port without listening on it.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let nobody = config("llama.cpp", &format!("http://{}", closed.local_addr().unwrap()));
    let (model, requests) = mock("llama.cpp", |_, _| chat(1)).await;
    let (stranger, strangers_requests) = mock("llama.cpp", |_, _| refuse(404, json!("no"))).await;
    let either = |new: &Config, former: &Config| {
        let mut config = new.clone();
        config.server.former_endpoint = Some(former.server.endpoint.clone());
        sample(config, 1)
    };
    either(&model, &stranger).await.unwrap();
    either(&nobody, &model).await.unwrap();
    assert_eq!((requests.lock().unwrap().len(), strangers_requests.lock().unwrap().len()), (2, 0));
    let error = either(&nobody, &stranger).await.unwrap_err();
    assert!(error.0.contains("cannot be reached"), "{error}");
}

#[tokio::test]
async fn a_choice_that_is_missing_failed_or_in_blocks_does_not_spoil_the_others() {
    let (config, _) = mock("openai:m", |number, _| {
        let thinking =
            json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "hm" }] });
        let blocks = json!([thinking, { "type": "text", "text": "assert p;" }]);
        let choices = json!([
            { "finish_reason": "content_filter" },
            { "finish_reason": "error", "error": { "code": 502 }, "message": { "content": "ass" } },
            { "message": { "content": null } },
            { "message": { "content": blocks } },
            { "message": { "content": "assert q;" } },
        ]);
        if number == 0 { answer(json!({ "choices": choices })) } else { chat(0) }
    })
    .await;
    assert_eq!(sample(config, 5).await.unwrap(), ["assert p;", "assert q;"]);
}

#[tokio::test]
async fn a_server_with_n_is_asked_once_and_metered_by_its_own_count() {
    let (config, requests) = mock("openai:m", |_, body| chat(body["n"].as_u64()?)).await;
    let meter = Meter::default();
    let replies = Client::new(config).unwrap().sample_metered(&prompt(), 10, &meter).await.unwrap();
    assert_eq!((replies.len(), meter.tokens()), (10, 7));
    let [(_, headers, body)] = &requests.lock().unwrap()[..] else { panic!("not one request") };
    assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(body["messages"][0], json!({ "role": "system", "content": "Be brief." }));
    assert_eq!(body.get("temperature"), None);
}

#[tokio::test]
async fn a_server_that_refuses_n_or_max_tokens_is_asked_in_its_own_way() {
    let (config, _) = mock("openai:m", |_, body| match (body.get("n"), body.get("max_tokens")) {
        (Some(_), _) => refuse(500, json!({ "message": "Only one completion choice is allowed" })),
        (_, Some(_)) => refuse(400, json!({ "message": "Use 'max_completion_tokens' instead." })),
        _ => chat(u64::from(body["max_completion_tokens"] == 12)),
    })
    .await;
    assert_eq!(sample(config, 10).await.unwrap().len(), 10);
}

#[tokio::test]
async fn anthropic_is_retried_when_overloaded_and_its_text_blocks_are_joined() {
    let (config, requests) = mock("anthropic:m", |number, _| {
        let thinking = json!({ "type": "thinking", "thinking": "hm" });
        let text = |text| json!({ "type": "text", "text": text });
        let reply = Json(json!({ "content": [thinking, text("assert "), text("p;")] }));
        if number < 2 { refuse(529, json!("overloaded")) } else { Some(reply.into_response()) }
    })
    .await;
    assert_eq!(sample(config, 10).await.unwrap(), ["assert p;"; 10]);
    let (uri, headers, body) = &requests.lock().unwrap()[0];
    assert_eq!((uri.path(), &headers["x-api-key"]), ("/v1/messages", &KEY.parse().unwrap()));
    assert_eq!((&body["system"], &body["max_tokens"]), (&json!("Be brief."), &json!(12)));
}

#[tokio::test]
async fn each_fault_is_named_without_the_key_and_retried_only_if_it_may_pass() {
    type Answer = fn(usize, &Value) -> Option<Response>;
    let faults: [(Answer, &str, usize); 13] = [
        // OpenRouter's errors, with status 200.
        (|_, _| answer(json!({ "error": { "code": 429, "message": "slow" } })), "429: slow", 3),
        (|_, _| answer(json!({ "error": { "code": 401, "message": &KEY[..10] } })), "the key", 1),
        (|_, _| answer(json!({ "error": { "message": "no route" } })), "no reply: no route", 1),
        (
            |_, _| answer(json!({ "choices": [{ "error": { "code": 502, "message": "down" } }] })),
            "502: down",
            3,
        ),
        // Gemini's.
        (
            |_, _| {
                let errors = json!([{ "error": { "code": 404, "message": "no such model" } }]);
                Some((StatusCode::NOT_FOUND, Json(errors)).into_response())
            },
            "404: no such model",
            1,
        ),
        (|_, _| answer(json!({ "choices": [{ "finish_reason": "content_filter" }] })), "filter", 1),
        (
            |_, _| refuse(401, json!({ "message": &KEY[..10] })),
            "check the key in LAUREL_MODEL_KEY",
            1,
        ),
        (|_, _| refuse(404, json!({ "message": format!("no {KEY}") })), "404: no [key]", 1),
        (|_, _| refuse(429, json!({ "code": "insufficient_quota" })), "HTTP 429", 1),
        (|_, _| refuse(503, json!("queue is full")), "503: queue is full", 3),
        (|_, _| Some("<html>".into_response()), "other than a completion", 1),
        (|_, _| Some(axum::response::Redirect::temporary("/on").into_response()), "HTTP 307", 1),
        (|_, _| chat(0), "only empty replies", 1),
    ];
    for (answer, cause, attempts) in faults {
        let (config, requests) = mock("openai:m", answer).await;
        let message = sample(config, 10).await.unwrap_err().0;
        assert!(message.contains(cause) && !message.contains("sk-"), "{message}");
        assert_eq!(requests.lock().unwrap().len(), attempts, "{message}");
    }
}

#[tokio::test]
async fn the_replies_so_far_outlive_a_failure_of_the_rest() {
    let (config, _) =
        mock("llama.cpp", |number, _| if number < 3 { chat(1) } else { refuse(400, json!("no")) })
            .await;
    assert_eq!(sample(config, 10).await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_silent_server_times_out_and_is_charged_for() {
    let (config, _) = mock("ollama:m", |_, _| None).await;
    let client = Client::new(Config { timeout: Duration::from_millis(50), ..config }).unwrap();
    let meter = Meter::default();
    let error = client.sample_metered(&prompt(), 2, &meter).await.unwrap_err();
    assert!(error.0.contains("no reply within 50ms"), "{error}");
    assert_eq!(meter.tokens(), client.worst_case(&prompt(), 2));
}

#[test]
fn a_hosted_model_says_where_prompts_go() {
    let client = Client::new(config("anthropic:m", "https://models.example/v1")).unwrap();
    assert_eq!(client.hosted_at(), Some("models.example"));
}
