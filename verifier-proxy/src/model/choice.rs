//! Which model the user chose.

use std::fmt;
use std::str::FromStr;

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

/// The variables that a maker's own tools read.
pub(super) struct Variables {
    pub(super) key: &'static str,
    /// Points those tools at a gateway. A key that comes with it is the gateway's.
    pub(super) url: &'static str,
}

impl Provider {
    pub(super) const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Ollama, Self::LlamaCpp];

    const fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Ollama => "ollama",
            Self::LlamaCpp => "llama.cpp",
        }
    }

    /// `None` for a server that users run themselves.
    pub(super) const fn variables(self) -> Option<Variables> {
        match self {
            Self::OpenAi => Some(Variables { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL" }),
            Self::Anthropic => {
                Some(Variables { key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL" })
            }
            Self::Ollama | Self::LlamaCpp => None,
        }
    }

    pub(super) const fn default_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Ollama => "http://127.0.0.1:11434",
            Self::LlamaCpp => "http://127.0.0.1:9931",
        }
    }

    pub(super) const fn former_default_url(self) -> Option<&'static str> {
        match self {
            Self::LlamaCpp => Some("http://127.0.0.1:8080"),
            Self::OpenAi | Self::Anthropic | Self::Ollama => None,
        }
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
}
