//! Who may use the server: the checks on `Host` and `Origin` that keep other sites out.

use std::net::IpAddr;
use std::str::FromStr;

use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN, RETRY_AFTER};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method};
use reqwest::Url;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::error::StartError;
use super::refusal::Refusal;

/// Endings that nobody can register in public DNS, and so nobody outside can point at this server.
const LOCAL_DOMAINS: [&str; 4] = [".local", ".lan", ".internal", ".home.arpa"];

/// The frame in which the page runs a translated program: static/runner.html.
pub(super) const RUNNER: &str = "/runner.html";
/// It belongs to no site, so it has no storage, and it can load nothing but what it was handed.
pub(super) const RUNNER_POLICY: HeaderValue = HeaderValue::from_static(
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' blob:; worker-src blob:",
);

#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Whether other machines can reach the server, directly or through a reverse proxy.
    pub public: bool,
    /// Whether to believe `X-Forwarded-For`.
    pub behind_proxy: bool,
    /// Names that the server answers to, beyond addresses and local names.
    pub hosts: Vec<String>,
    /// Other sites whose pages may call the API.
    pub origins: Vec<Origin>,
    /// Other sites whose pages may show the playground in a frame, as a content security policy
    /// writes them.
    pub frame_ancestors: Vec<String>,
}

/// A site as browsers name it: scheme, host and port.
#[derive(Clone, Debug)]
pub struct Origin(Url);

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.filter(|url| !url.authority().contains('*'));
        url.map(Self).ok_or("expected one site, such as https://example.org")
    }
}

impl Origin {
    fn matches(&self, header: &HeaderValue) -> bool {
        header == &self.0.origin().ascii_serialization()
    }
}

impl Access {
    pub(super) fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = host(headers).ok_or_else(|| Refusal::forbidden("The request names no host."))?;
        let name = name(&host);
        if !self.answers_to(&name) {
            return Err(Refusal::forbidden(format!(
                "This server does not answer to the name {name}. Use its IP address, or start it \
                 with --allow-host {name}."
            )));
        }
        match headers.get(ORIGIN) {
            Some(origin) if !self.may_call(origin, &host) => {
                let origin = origin.to_str().unwrap_or("that site");
                Err(Refusal::forbidden(format!(
                    "Pages from {origin} may not use this server. To let them, start it with \
                     --allow-origin {origin}."
                )))
            }
            _ => Ok(()),
        }
    }

    /// Whether the request can only have come from the server's own machine.
    pub(super) fn is_local(&self, headers: &HeaderMap) -> bool {
        let relayed = headers.contains_key("x-forwarded-for") || headers.contains_key("forwarded");
        !self.public && !relayed && host(headers).is_some_and(|host| is_loopback(&name(&host)))
    }

    /// The content security policy: nothing inline, and nothing from or to another site.
    pub(super) fn policy(&self) -> Result<HeaderValue, StartError> {
        let mut policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
            style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; \
            worker-src 'self'; frame-src 'self'; manifest-src 'self'; base-uri 'none'; \
            form-action 'none'; frame-ancestors 'self'"
            .to_owned();
        for source in self.frame_ancestors.iter().flat_map(|list| list.split_whitespace()) {
            if !source.chars().all(|c| c.is_ascii_alphanumeric() || "*:/.-_[]".contains(c)) {
                return Err(StartError::FrameAncestor(source.to_owned()));
            }
            policy.extend([" ", source]);
        }
        HeaderValue::try_from(&policy).map_err(|_| StartError::FrameAncestor(policy))
    }

    pub(super) fn cors(&self) -> CorsLayer {
        let origins = self.origins.clone();
        let named = move |header: &HeaderValue, _: &_| origins.iter().any(|o| o.matches(header));
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(named))
            .allow_methods([Method::GET, Method::POST])
            .allow_headers([CONTENT_TYPE, HeaderName::from_static(laurel_api::TOKEN_HEADER)])
            .expose_headers([RETRY_AFTER])
            .allow_private_network(true)
            .max_age(std::time::Duration::from_secs(3600))
    }

    /// DNS rebinding needs a name that the attacker controls, which an address is not.
    fn answers_to(&self, name: &str) -> bool {
        let on_this_network =
            !name.contains('.') || LOCAL_DOMAINS.iter().any(|domain| name.ends_with(domain));
        is_loopback(name)
            || name.parse::<IpAddr>().is_ok()
            || (self.public && on_this_network)
            || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
            || self.origins.iter().any(|origin| origin.0.host_str() == Some(name))
    }

    fn may_call(&self, origin: &HeaderValue, host: &Authority) -> bool {
        let authority = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
        authority.is_some_and(|(_, authority)| host == authority)
            || self.origins.iter().any(|allowed| allowed.matches(origin))
    }
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(HOST)?.to_str().ok()?.parse().ok()
}

fn name(host: &Authority) -> String {
    host.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

fn is_loopback(name: &str) -> bool {
    name == "localhost"
        || name.ends_with(".localhost")
        || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(access: &Access, host: &str, origin: Option<&str>) -> bool {
        let mut headers = HeaderMap::from_iter([(HOST, host.parse().unwrap())]);
        headers.extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
        access.check(&headers).is_ok()
    }

    #[test]
    fn a_name_that_an_outsider_could_rebind_is_refused() {
        let private = Access::default();
        let hall = Access { public: true, hosts: vec!["Lab.example".into()], ..Access::default() };
        for (host, by_private, by_hall) in [
            ("localhost:8080", true, true),
            ("127.0.0.1:8080", true, true),
            ("[::1]:8080", true, true),
            ("192.168.1.20:8080", true, true),
            ("podium:8080", false, true),
            ("Podium.local:8080", false, true),
            ("lab.example.", false, true),
            ("rebound.example:8080", false, false),
            ("localhost.rebound.example", false, false),
            ("127.0.0.1.rebound.example", false, false),
            ("podium.local.rebound.example", false, false),
        ] {
            let allowed = (allows(&private, host, None), allows(&hall, host, None));
            assert_eq!(allowed, (by_private, by_hall), "{host}");
        }
    }

    #[test]
    fn only_the_servers_own_pages_and_named_sites_may_call() {
        let origins = vec!["https://Notes.example:443/course/".parse().unwrap()];
        let access = Access { origins, ..Access::default() };
        for (origin, allowed) in [
            ("http://localhost:8080", true),
            ("https://notes.example", true),
            ("http://notes.example", false),
            ("http://localhost:3000", false),
            ("https://other.example", false),
            ("null", false),
        ] {
            assert_eq!(allows(&access, "localhost:8080", Some(origin)), allowed, "{origin}");
        }
    }
}
