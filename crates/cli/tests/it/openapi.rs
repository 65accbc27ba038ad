//! `docs/openapi.yaml` against the server: each answer fits it, and each that it lists is given.

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::replicas::services::free_port;
use crate::support::{COURSE, Server, from_xtask};

/// An operation, as a pointer into the file, and a status.
type Outcome = (String, String);

struct Spec {
    document: Value,
    unseen: BTreeSet<Outcome>,
}

impl Spec {
    fn read() -> Self {
        let text = include_str!("../../../../docs/openapi.yaml");
        let mut document: Value = serde_norway::from_str(text).unwrap();
        forbid_other_fields(&mut document);
        let mut unseen = BTreeSet::new();
        for (path, methods) in document["paths"].as_object().unwrap() {
            for (method, described) in methods.as_object().unwrap() {
                let statuses = described["responses"].as_object().unwrap().keys();
                unseen.extend(statuses.map(|it| (operation(path, method), it.clone())));
            }
        }
        Self { document, unseen }
    }

    async fn expect(&mut self, status: u16, request: RequestBuilder) -> Vec<Value> {
        let (client, request) = request.build_split();
        let request = request.unwrap();
        let operation = operation(request.url().path(), request.method().as_str());
        if let Some(body) = request.body().filter(|_| matches!(status, 200 | 400)) {
            let body = serde_json::from_slice(body.as_bytes().unwrap()).unwrap();
            let schema = format!("{operation}/requestBody/content/application~1json/schema");
            let fit = self.validate(&schema, &body);
            assert_eq!(fit.is_ok(), status == 200, "{body}: {fit:?}");
        }
        let response = client.execute(request).await.unwrap();
        let (got, headers) = (response.status(), response.headers().clone());
        let text = response.text().await.unwrap();
        assert_eq!(got, status, "{operation}: {text}");

        let mut place = format!("{operation}/responses/{status}");
        if let Some(Value::String(shared)) = self.document.pointer(&format!("{place}/$ref")) {
            place = shared[1..].to_owned();
        }
        let described = self.document.pointer(&place).unwrap_or_else(|| panic!("no {place}"));
        assert_eq!(
            described["headers"]["Retry-After"].is_object(),
            headers.contains_key("retry-after")
        );
        let media_type = headers["content-type"].to_str().unwrap().split(';').next().unwrap();
        let values: Vec<Value> = if media_type.ends_with("json") {
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        } else {
            vec![text.into()]
        };
        let schema = format!("{place}/content/{}/schema", media_type.replace('/', "~1"));
        for value in &values {
            assert_eq!(self.validate(&schema, value), Ok(()), "{value}");
        }
        self.unseen.remove(&(operation, status.to_string()));
        values
    }

    fn validate(&self, pointer: &str, value: &Value) -> Result<(), String> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.add_resource("urn:laurel", self.document.clone()).unwrap();
        let schema = compiler.compile(&format!("urn:laurel#{pointer}"), &mut schemas).unwrap();
        schemas.validate(value, schema).map_err(|error| format!("{error:#}"))
    }
}

fn operation(path: &str, method: &str) -> String {
    format!("/paths/{}/{}", path.replace('/', "~1"), method.to_lowercase())
}

/// Clients must allow for new fields, but the file must name all of today's.
fn forbid_other_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(forbid_other_fields),
        Value::Object(fields) => {
            fields.values_mut().for_each(forbid_other_fields);
            if fields.contains_key("properties") {
                fields.insert("additionalProperties".into(), false.into());
            }
        }
        _ => {}
    }
}

fn sample(server: &Server, count: usize) -> RequestBuilder {
    let prompt =
        json!({ "system": "", "messages": [{ "role": "user", "content": "Name a colour." }] });
    server.post("api/sample").json(&json!({ "prompt": prompt, "count": count, "class_code": null }))
}

fn convert(server: &Server, text: &str) -> RequestBuilder {
    let files = json!([{ "name": "a.dfy", "text": text }]);
    server.post(laurel_api::CONVERT).json(&json!({ "files": files, "into": "main" }))
}

#[tokio::test]
async fn needs_dafny_4_needs_ollama_the_openapi_file_describes_every_answer() {
    let mut spec = Spec::read();
    let ollama = from_xtask("LAUREL_TEST_OLLAMA");
    let model = [
        "--model=ollama:smollm2",
        "--model-timeout=280",
        "--max-reply-tokens=8",
        "--temperature=0",
    ];
    let rest = ["--model-url", &ollama, "--course", COURSE, "--max-body-bytes=4000"];
    let full = Server::start(&[&model[..], &rest].concat());
    for route in [laurel_api::INFO, laurel_api::COURSE, laurel_api::QUEUE, "healthz", "metrics"] {
        spec.expect(200, full.get(route)).await;
        spec.expect(403, full.get(route).header("host", "rebound.example")).await;
    }
    for route in [laurel_api::TOKEN, laurel_api::CHECK, laurel_api::CONVERT, laurel_api::SAMPLE] {
        spec.expect(403, full.post(route).header("host", "rebound.example")).await;
    }
    for route in [laurel_api::CHECK, laurel_api::CONVERT, laurel_api::SAMPLE] {
        spec.expect(400, full.post(route).json(&json!({}))).await;
        spec.expect(413, full.post(route).json(&"x".repeat(4000))).await;
        spec.expect(415, full.post(route).body("{}")).await;
    }
    spec.expect(200, full.post(laurel_api::TOKEN)).await;
    spec.expect(200, sample(&full, 1)).await;
    spec.expect(422, sample(&full, 99)).await;
    spec.expect(422, full.check("include \"/etc/hosts\"")).await;
    spec.expect(200, full.check("lemma {")).await;
    spec.expect(200, convert(&full, "method Main() {}")).await;
    spec.expect(422, convert(&full, "method {:extern} Main()")).await;
    let dafny = spec.expect(200, full.get(laurel_api::INFO)).await[0]["dafny"][0].clone();
    let query = json!({
        "files": [{ "name": "a.dfy", "text": "lemma L(x: int) ensures x > 0 {}" }],
        "scope": { "members": ["L"] },
        "options": laurel_core::verify::Options::default(),
        "budget": { "resources": 1_000_000, "seconds": null, "every_error": true, "seed": 1 },
        "priority": "search",
    });
    let every_field = full.post(laurel_api::CHECK).json(&json!({ "dafny": dafny, "query": query }));
    assert!(spec.expect(200, every_field).await[1]["report"]["members"][0]["resources"].is_u64());
    drop(full);

    let bare = Server::start(&["--queue=0", "--checks-per-address=1", "--tokens-per-address=0"]);
    spec.expect(200, bare.get(laurel_api::INFO)).await;
    spec.expect(404, bare.get(laurel_api::COURSE)).await;
    spec.expect(404, sample(&bare, 1)).await;
    spec.expect(429, bare.post(laurel_api::TOKEN)).await;
    spec.expect(503, bare.check("")).await;
    spec.expect(429, bare.check("")).await;
    spec.expect(429, convert(&bare, "")).await;
    drop(bare);
    spec.expect(503, convert(&Server::start(&["--queue=0"]), "")).await;

    let nobody = format!("127.0.0.1:{}", free_port());
    let deaf =
        ["--model=ollama:m", "--model-url", &format!("http://{nobody}"), "--max-output-bytes=9"];
    let faulty = Server::start(&deaf);
    spec.expect(502, sample(&faulty, 1)).await;
    assert!(spec.expect(200, faulty.check("lemma L() {}")).await[0]["failure"].is_object());
    drop(faulty);

    let alone = [&format!("--valkey=redis://{nobody}"), "--prompts-per-address=1"];
    let cut_off = Server::start(&[&deaf[..], &alone].concat());
    spec.expect(503, sample(&cut_off, 1)).await;
    spec.expect(429, sample(&cut_off, 1)).await;

    // A body has a minute to arrive, which this test does not wait out.
    spec.unseen.retain(|(_, status)| status != "408");
    assert_eq!(spec.unseen, BTreeSet::new());
}
