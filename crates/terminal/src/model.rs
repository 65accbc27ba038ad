//! The flags that choose a language model, the same for every command.

use std::env;
use std::time::Duration;

use anyhow::anyhow;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use laurel_core::model::Variant;
use laurel_proxy::model::{Choice, Client, Config, Server};

#[derive(clap::Args)]
#[command(next_help_heading = "Language model")]
pub struct ModelArguments {
    /// none, openai:NAME, anthropic:NAME, ollama:NAME or llama.cpp
    ///
    /// Keys are read from OPENAI_API_KEY, ANTHROPIC_API_KEY, or for the last two LAUREL_MODEL_KEY.
    /// Nothing is sent to a model unless this flag names one.
    #[arg(long, default_value = "none", value_parser = choice)]
    model: std::option::Option<Choice>,

    /// The model's server, if it is not in the provider's usual place
    ///
    /// It is sent the key in LAUREL_MODEL_KEY, if there is one, and never a provider's key.
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,

    /// The most tokens in one reply
    #[arg(long, value_name = "TOKENS", default_value_t = 2048)]
    max_reply_tokens: u32,

    /// The sampling temperature [default: the server's own]
    #[arg(long)]
    temperature: Option<f64>,

    /// The time for all the replies to one prompt, retries included
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = crate::units::seconds)]
    model_timeout: Duration,
}

impl ModelArguments {
    pub fn client(&self) -> anyhow::Result<Option<Client>> {
        let Some(choice) = self.model.clone() else { return Ok(None) };
        let variable = |name: &str| env::var(name).ok();
        let server = Server::choose(choice.provider, self.model_url.as_deref(), variable)
            .map_err(|fault| anyhow!("{choice} {fault}"))?;
        let config = Config {
            server,
            choice,
            reply_tokens: self.max_reply_tokens,
            temperature: self.temperature,
            timeout: self.model_timeout,
        };
        Ok(Some(Client::new(config)?))
    }
}

/// clap takes a field written as `Option<_>` for a flag that may be absent, hence the full path
/// above: here the flag is always present, and `none` is one of its values.
fn choice(text: &str) -> Result<Option<Choice>, String> {
    if text == "none" { Ok(None) } else { text.parse().map(Some) }
}

/// Reads the name of a prompt variant, or `all`.
pub fn variants() -> impl TypedValueParser<Value = &'static [Variant]> {
    let names = Variant::ALL.map(Variant::name).into_iter().chain(["all"]);
    PossibleValuesParser::new(names).map(|name| {
        let all: &'static [Variant] = &Variant::ALL;
        all.iter().find(|variant| variant.name() == name).map_or(all, std::slice::from_ref)
    })
}
