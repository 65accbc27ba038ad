//! Reading what a model's server sends back.
//!
//! Servers that claim one API differ in what they leave out and how they nest it, so a response
//! is read by its shape, and whatever is not needed is passed over.

use reqwest::StatusCode;
use serde_json::Value;

/// A server's account of a failure.
pub(super) struct Complaint {
    /// Empty if it gave none.
    pub(super) words: String,
    /// The HTTP status that the body names.
    pub(super) status: Option<StatusCode>,
    /// Whether no retry can mend it, whatever the status suggests.
    pub(super) is_lasting: bool,
}

/// The replies that are not empty, or `None` if this is no completion.
pub(super) fn replies(body: &Value) -> Option<Vec<String>> {
    let messages: Vec<&Value> = if let Some(choices) = body["choices"].as_array() {
        // A choice that failed may hold the start of a reply.
        let whole = choices.iter().filter(|choice| choice["finish_reason"] != "error");
        whole.map(|choice| &choice["message"]).collect()
    } else if body["message"]["content"].is_string() {
        // Ollama's API.
        vec![&body["message"]]
    } else if body["content"].is_array() {
        // Anthropic's.
        vec![body]
    } else {
        return None;
    };
    let texts = messages.into_iter().map(|message| text(&message["content"]));
    Some(texts.filter(|text| !text.trim().is_empty()).collect())
}

/// Content is a string or, from Anthropic and Mistral, a list of blocks. Those that hold a
/// model's thinking have no `text`.
fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        _ => String::new(),
    }
}

/// The tokens billed, prompt and replies together, if the server says.
pub(super) fn tokens(body: &Value) -> Option<u64> {
    let sum = |prompt: &Value, reply: &Value| prompt.as_u64()?.checked_add(reply.as_u64()?);
    let usage = &body["usage"];
    usage["total_tokens"]
        .as_u64()
        .or_else(|| sum(&usage["input_tokens"], &usage["output_tokens"]))
        .or_else(|| sum(&body["prompt_eval_count"], &body["eval_count"]))
}

pub(super) fn complaint(body: &Value) -> Option<Complaint> {
    // Gemini wraps its error in a list, and OpenRouter may put one in a choice.
    let body = body.get(0).unwrap_or(body);
    let choice = &body["choices"][0];
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let error = [&body["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
    let words = match error {
        Some(error) => error["message"].as_str().or(error.as_str()).unwrap_or_default(),
        None if reason.starts_with("content_filter") => "a content filter withheld it",
        None => body["message"].as_str().or(body["detail"].as_str())?,
    };
    let code = error.map_or(&Value::Null, |error| &error["code"]);
    let status = code.as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
    let is_lasting = code == "insufficient_quota";
    Some(Complaint { words: words.to_owned(), status, is_lasting })
}
