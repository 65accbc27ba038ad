//! Which model the user chose, and where it is.

use std::fmt;
use std::str::FromStr;

use reqwest::Url;

/// A model as the command line names it: `PROVIDER:NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub provider: Provider,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// OpenAI, or any server with its API.
    OpenAi,
    Anthropic,
    Ollama,
    LlamaCpp,
}

impl Provider {
    const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Ollama, Self::LlamaCpp];

    const fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Ollama => "ollama",
            Self::LlamaCpp => "llama.cpp",
        }
    }

    /// The variable in which users of this provider keep their key.
    pub const fn key_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::Ollama | Self::LlamaCpp => "LAUREL_MODEL_KEY",
        }
    }

    /// The variable by which the provider's own tools are pointed at a gateway. A key that comes
    /// with it is the gateway's, and must not go to the provider.
    pub const fn url_variable(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("OPENAI_BASE_URL"),
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::Ollama | Self::LlamaCpp => None,
        }
    }

    pub(super) const fn is_hosted(self) -> bool {
        matches!(self, Self::OpenAi | Self::Anthropic)
    }

    const fn default_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Ollama => "http://127.0.0.1:11434",
            Self::LlamaCpp => "http://127.0.0.1:8080",
        }
    }

    /// The address to post to, under `base` or else the provider's usual place.
    pub(super) fn endpoint(self, base: Option<&str>) -> Result<Url, String> {
        // The address is not repeated in these messages, because it may hold a password.
        let mut url = Url::parse(base.unwrap_or(self.default_url()))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("the model's address must be a URL that starts with http:// or https://")?;
        if !url.username().is_empty() || url.password().is_some() {
            let variable = self.key_variable();
            return Err(format!("the model's address holds a password; put a key in {variable}"));
        }
        let path = match (self, url.path().trim_end_matches('/')) {
            (Self::Anthropic, base) => format!("{}/v1/messages", base.trim_end_matches("/v1")),
            (_, "") => "/v1/chat/completions".to_owned(),
            (_, base) => format!("{base}/chat/completions"),
        };
        url.set_path(&path);
        Ok(url)
    }
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (provider, name) = text.split_once(':').unwrap_or((text, ""));
        let Some(provider) = Provider::ALL.into_iter().find(|known| known.name() == provider)
        else {
            return Err(
                "expected none, openai:NAME, anthropic:NAME, ollama:NAME or llama.cpp".to_owned()
            );
        };
        // A llama.cpp server usually holds one model, and then needs no name.
        if name.is_empty() && provider != Provider::LlamaCpp {
            return Err(format!("name the model too, as in {}:NAME", provider.name()));
        }
        Ok(Self { provider, name: name.to_owned() })
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.name.is_empty() { "" } else { ":" };
        write!(f, "{}{colon}{}", self.provider.name(), self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_colons_and_only_llama_cpp_needs_none() {
        let choice: Choice = "ollama:qwen2.5-coder:7b".parse().unwrap();
        assert_eq!((choice.provider, &*choice.name), (Provider::Ollama, "qwen2.5-coder:7b"));
        assert_eq!("llama.cpp".parse::<Choice>().unwrap().to_string(), "llama.cpp");
        assert!("openai".parse::<Choice>().unwrap_err().contains("openai:NAME"));
        assert!("gpt-4o".parse::<Choice>().unwrap_err().contains("expected none"));
    }

    #[test]
    fn a_base_address_works_with_or_without_its_version() {
        for (provider, base, endpoint) in [
            (Provider::Ollama, "http://box:1", "http://box:1/v1/chat/completions"),
            (Provider::Ollama, "http://box:1/v1/", "http://box:1/v1/chat/completions"),
            (Provider::OpenAi, "https://gate/ai?v=2", "https://gate/ai/chat/completions?v=2"),
            (Provider::Anthropic, "https://gate/ai", "https://gate/ai/v1/messages"),
            (Provider::Anthropic, "https://gate/v1", "https://gate/v1/messages"),
        ] {
            assert_eq!(provider.endpoint(Some(base)).unwrap().as_str(), endpoint);
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_being_repeated() {
        for base in ["box:1/hunter2", "http://me:hunter2@box"] {
            assert!(!Provider::OpenAi.endpoint(Some(base)).unwrap_err().contains("hunter2"));
        }
    }
}
