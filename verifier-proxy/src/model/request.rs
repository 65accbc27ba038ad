//! Requests in three APIs: OpenAI's chat completions, Anthropic's messages and Ollama's chat.

use laurel_core::model::Prompt;
use reqwest::header::{HeaderMap, HeaderValue, InvalidHeaderValue};
use serde_json::{Value, json};

use super::choice::Provider;
use super::config::Config;
use super::meter::prompt_tokens;

/// Ollama loads a model again whenever its context changes, so most prompts should share one size.
const SMALLEST_CONTEXT: u64 = 8192;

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

pub(super) fn body(config: &Config, prompt: &Prompt, count: usize) -> Value {
    let system = json!({ "role": "system", "content": prompt.system });
    let messages = prompt.messages.iter().map(|message| json!(message));
    let with_system: Vec<Value> = [system].into_iter().chain(messages).collect();
    let mut body = json!({ "model": config.choice.name, "messages": with_system });
    let sampling = match config.choice.provider {
        Provider::Anthropic => {
            body["system"] = json!(prompt.system);
            body["messages"] = json!(prompt.messages);
            body["max_tokens"] = json!(config.reply_tokens);
            &mut body
        }
        // Ollama has OpenAI's API too, but there it overrides the model's temperature with 1, and
        // drops the start of a long prompt in silence.
        Provider::Ollama => {
            let needed = prompt_tokens(prompt) + config.most_reply_tokens(1);
            let context = needed.next_power_of_two().max(SMALLEST_CONTEXT);
            body["stream"] = json!(false);
            body["truncate"] = json!(false);
            body["shift"] = json!(false);
            body["options"] = json!({ "num_ctx": context, "num_predict": config.reply_tokens });
            &mut body["options"]
        }
        Provider::OpenAi | Provider::LlamaCpp => {
            // OpenAI's reasoning models refuse `max_tokens`, and other servers may know nothing else.
            let limit =
                if config.server.is_openai() { "max_completion_tokens" } else { "max_tokens" };
            body[limit] = json!(config.reply_tokens);
            if count > 1 {
                body["n"] = json!(count);
            }
            &mut body
        }
    };
    if let Some(temperature) = config.temperature {
        sampling["temperature"] = json!(temperature);
    }
    body
}

/// The same request with the newer name for its limit, if that is what the `complaint` asks for.
pub(super) fn with_newer_limit(request: &Value, complaint: &str) -> Option<Value> {
    if !complaint.contains("max_completion_tokens") {
        return None;
    }
    let mut request = request.clone();
    let limit = request.as_object_mut()?.remove("max_tokens")?;
    request["max_completion_tokens"] = limit;
    Some(request)
}
