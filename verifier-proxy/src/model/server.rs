//! Where prompts go, and which key goes with them.
//!
//! The two are chosen together, here and nowhere else, so that a key reaches only the server that
//! it was issued for.

use std::net::IpAddr;

use reqwest::Url;

use super::choice::Provider;

/// The key for every server but a maker's.
const OWN_KEY: &str = "LAUREL_MODEL_KEY";

/// It holds a key, and so has no `Debug`.
#[derive(Clone)]
pub struct Server {
    pub(super) endpoint: Url,
    /// Where older releases of this server listen by default, if the user named no address.
    pub(super) former_endpoint: Option<Url>,
    pub(super) key: Option<String>,
    /// The variable that the key is read from, for messages.
    pub(super) key_variable: &'static str,
}

impl Server {
    /// The server at `named_url`, or else the provider's usual one. `variable` reads the
    /// environment.
    pub fn choose(
        provider: Provider,
        named_url: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let read = |name| {
            let value = variable(name)?.trim().to_owned();
            if value.is_empty() { None } else { Some(value) }
        };
        let (base, key_variable) = match (named_url, provider.variables()) {
            (Some(url), _) => (url.to_owned(), OWN_KEY),
            (None, None) => (provider.default_url().to_owned(), OWN_KEY),
            (None, Some(maker)) => match read(maker.url) {
                Some(gateway) => (gateway, maker.key),
                None if read(maker.key).is_some() => (provider.default_url().to_owned(), maker.key),
                None => return Err(format!("needs a key in {}", maker.key)),
            },
        };
        let former_endpoint = match (named_url, provider.former_default_url()) {
            (None, Some(former)) => Some(endpoint(provider, former, key_variable)?),
            _ => None,
        };
        let endpoint = endpoint(provider, &base, key_variable)?;
        Ok(Self { endpoint, former_endpoint, key: read(key_variable), key_variable })
    }

    /// The host and port, for messages.
    pub(super) fn address(&self) -> String {
        match &self.former_endpoint {
            Some(former) => format!("{} or {}", self.endpoint.authority(), former.authority()),
            None => self.endpoint.authority().to_owned(),
        }
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        let host = self.endpoint.host_str().unwrap_or_default();
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// Whether OpenAI's own models are behind it. This decides how a request is worded, and never
    /// which key is sent.
    pub(super) fn is_openai(&self) -> bool {
        let host = self.endpoint.host_str().unwrap_or_default();
        host.ends_with(".openai.com") || host.ends_with(".openai.azure.com")
    }
}

/// The address to post to. No message repeats `base`, which may hold a password.
fn endpoint(provider: Provider, base: &str, key_variable: &str) -> Result<Url, String> {
    let mut url = match Url::parse(base) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => return Err("needs an address that starts with http:// or https://".to_owned()),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(format!("has a password in its address; put a key in {key_variable} instead"));
    }
    let path = match (provider, url.path().trim_end_matches('/')) {
        (Provider::Anthropic, base) => format!("{}/v1/messages", base.trim_end_matches("/v1")),
        (Provider::Ollama, base) => format!("{}/api/chat", base.trim_end_matches("/v1")),
        (_, "") => "/v1/chat/completions".to_owned(),
        (_, base) => format!("{base}/chat/completions"),
    };
    url.set_path(&path);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: [(&str, &str); 3] =
        [("OPENAI_API_KEY", "openai's"), ("ANTHROPIC_API_KEY", "anthropic's"), (OWN_KEY, "own")];

    fn choose(
        provider: Provider,
        url: Option<&str>,
        environment: &[(&str, &str)],
    ) -> Result<Server, String> {
        Server::choose(provider, url, |wanted| {
            let found = environment.iter().find(|(name, _)| *name == wanted);
            found.map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn a_makers_key_goes_to_the_maker_or_to_the_gateway_in_its_own_variable() {
        let with = |variable, value| [&KEYS[..], &[(variable, value)]].concat();
        let (openai, anthropic) = (Provider::OpenAi, Provider::Anthropic);
        for (provider, environment, host, key) in [
            (openai, with("OPENAI_BASE_URL", " "), "api.openai.com", "openai's"),
            (openai, with("OPENAI_BASE_URL", "https://gate/v1"), "gate", "openai's"),
            (openai, with("ANTHROPIC_BASE_URL", "https://gate"), "api.openai.com", "openai's"),
            (anthropic, with("ANTHROPIC_BASE_URL", "https://gate"), "gate", "anthropic's"),
            (
                anthropic,
                with("OPENAI_BASE_URL", "https://gate"),
                "api.anthropic.com",
                "anthropic's",
            ),
            (Provider::Ollama, with("OPENAI_BASE_URL", "https://gate"), "127.0.0.1", "own"),
            (Provider::LlamaCpp, with("OPENAI_BASE_URL", "https://gate"), "127.0.0.1", "own"),
        ] {
            let server = choose(provider, None, &environment).unwrap();
            assert_eq!(
                (server.endpoint.host_str(), server.key.as_deref()),
                (Some(host), Some(key))
            );
        }
    }

    #[test]
    fn a_named_server_gets_our_own_key_or_none_whatever_it_looks_like() {
        let urls = [
            "http://box:8000",
            "https://api.openai.com",
            "https://api.openai.com.example/v1",
            "https://gate/api.anthropic.com",
        ];
        for provider in Provider::ALL {
            for url in urls {
                let gateways = [("OPENAI_BASE_URL", url), ("ANTHROPIC_BASE_URL", url)];
                let key = |keys| choose(provider, Some(url), &[keys, &gateways[..]].concat());
                assert_eq!(key(&KEYS[..]).unwrap().key.as_deref(), Some("own"));
                assert_eq!(key(&KEYS[..2]).unwrap().key, None);
            }
        }
    }

    #[test]
    fn our_own_key_does_not_stand_in_for_a_makers() {
        let error = choose(Provider::Anthropic, None, &KEYS[2..]).err();
        assert_eq!(error.as_deref(), Some("needs a key in ANTHROPIC_API_KEY"));
    }

    #[test]
    fn a_base_address_works_with_or_without_its_version() {
        for (provider, base, endpoint) in [
            (Provider::LlamaCpp, "http://box:1", "http://box:1/v1/chat/completions"),
            (Provider::LlamaCpp, "http://box:1/v1/", "http://box:1/v1/chat/completions"),
            (Provider::Ollama, "http://box:1", "http://box:1/api/chat"),
            (Provider::Ollama, "http://box:1/ollama/v1/", "http://box:1/ollama/api/chat"),
            (Provider::OpenAi, "https://gate/ai?v=2", "https://gate/ai/chat/completions?v=2"),
            (Provider::Anthropic, "https://gate/ai", "https://gate/ai/v1/messages"),
            (Provider::Anthropic, "https://gate/v1", "https://gate/v1/messages"),
        ] {
            assert_eq!(choose(provider, Some(base), &[]).unwrap().endpoint.as_str(), endpoint);
        }
    }

    #[test]
    fn llama_cpp_is_looked_for_at_both_its_ports_unless_an_address_is_named() {
        let address = |url| choose(Provider::LlamaCpp, url, &[]).unwrap().address();
        assert_eq!(address(None), "127.0.0.1:9931 or 127.0.0.1:8080");
        assert_eq!(address(Some("http://box:1")), "box:1");
    }

    #[test]
    fn a_bad_address_is_refused_without_being_repeated() {
        for base in ["box:1/hunter2", "http://me:hunter2@box", "https://api.openai.com@hunter2"] {
            let error = choose(Provider::OpenAi, Some(base), &KEYS).err().unwrap();
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
