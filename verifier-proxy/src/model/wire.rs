//! The JSON of the two APIs: OpenAI's chat completions and Anthropic's messages.

use laurel_core::model::Prompt;
use reqwest::header::{HeaderMap, HeaderValue, InvalidHeaderValue};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Config, Provider};

/// What one request brought.
pub(super) struct Completion {
    pub(super) replies: Vec<String>,
    /// The tokens billed, prompt and replies together, if the server says.
    pub(super) tokens: Option<u64>,
}

pub(super) fn headers(config: &Config) -> Result<HeaderMap, InvalidHeaderValue> {
    let anthropic = config.choice.provider == Provider::Anthropic;
    let mut headers = HeaderMap::new();
    if anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = &config.server.key {
        let (name, value) = match anthropic {
            true => ("x-api-key", key.clone()),
            false => ("authorization", format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

pub(super) fn request(config: &Config, prompt: &Prompt, count: usize) -> Value {
    let provider = config.choice.provider;
    let mut body = json!({ "model": config.choice.name });
    let mut messages: Vec<Value> = prompt.messages.iter().map(|message| json!(message)).collect();
    if provider == Provider::Anthropic {
        body["system"] = json!(prompt.system);
    } else {
        messages.insert(0, json!({ "role": "system", "content": prompt.system }));
    }
    body["messages"] = json!(messages);
    // OpenAI's reasoning models refuse `max_tokens`, and other servers may know nothing else.
    let to_openai = provider == Provider::OpenAi && config.server.is_openai();
    let limit = if to_openai { "max_completion_tokens" } else { "max_tokens" };
    body[limit] = json!(config.reply_tokens);
    if count > 1 {
        body["n"] = json!(count);
    }
    if let Some(temperature) = config.temperature {
        body["temperature"] = json!(temperature);
    }
    body
}

/// The same request with the newer name for its limit, if that is what the `complaint` asks for.
pub(super) fn with_newer_limit(request: &Value, complaint: &str) -> Option<Value> {
    let mut request = request.clone();
    let limit = request.as_object_mut()?.remove("max_tokens")?;
    request["max_completion_tokens"] = limit;
    complaint.contains("max_completion_tokens").then_some(request)
}

pub(super) fn completion(provider: Provider, body: &[u8]) -> Option<Completion> {
    if provider == Provider::Anthropic {
        let message: AnthropicMessage = serde_json::from_slice(body).ok()?;
        let text = message.content.into_iter().filter_map(|block| block.text).collect();
        let tokens = message.usage.map(|used| used.input_tokens.saturating_add(used.output_tokens));
        return Some(Completion { replies: vec![text], tokens });
    }
    let chat: Chat = serde_json::from_slice(body).ok()?;
    let replies = chat.choices.into_iter().filter_map(|choice| choice.message.content).collect();
    Some(Completion { replies, tokens: chat.usage.and_then(|used| used.total_tokens) })
}

/// The server's own words in an error body.
pub(super) fn complaint(body: &[u8]) -> Option<String> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let places = [&body["error"]["message"], &body["error"], &body["message"]];
    places.into_iter().find_map(Value::as_str).map(str::to_owned)
}

/// Whether an error body says that the account has run dry, which no retry will mend.
pub(super) fn is_out_of_quota(body: &[u8]) -> bool {
    serde_json::from_slice::<Value>(body).is_ok_and(|b| b["error"]["code"] == "insufficient_quota")
}

#[derive(Deserialize)]
struct Chat {
    choices: Vec<ChatChoice>,
    usage: Option<ChatUsage>,
}

#[derive(Deserialize)]
struct ChatChoice {
    message: ChatMessage,
}

#[derive(Deserialize)]
struct ChatMessage {
    content: Option<String>,
}

#[derive(Deserialize)]
struct ChatUsage {
    total_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct AnthropicMessage {
    content: Vec<AnthropicBlock>,
    usage: Option<AnthropicUsage>,
}

/// Blocks of other kinds, such as `thinking`, have no `text`.
#[derive(Deserialize)]
struct AnthropicBlock {
    text: Option<String>,
}

#[derive(Deserialize)]
struct AnthropicUsage {
    input_tokens: u64,
    output_tokens: u64,
}
