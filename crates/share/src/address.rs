//! Where a playground stands.

use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

/// That of `xhtml`.
const LONGEST_EXTENSION: usize = 5;

/// An `http` or `https` address with no query or fragment, and nothing in it that would end a link
/// in Markdown or an attribute in HTML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("An address starts with http:// or https:// and a host, and has no spaces or quotes.")]
pub struct BadAddress;

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let text = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = text.split_once("://").ok_or(BadAddress)?;
        let is_odd = |c: char| c.is_whitespace() || c.is_control() || "<>\"`\\".contains(c);
        let is_web = matches!(&*scheme.to_ascii_lowercase(), "http" | "https");
        let is_file = rest.rsplit_once('/').is_some_and(|(_, name)| is_page(name));
        let slash = if is_file || rest.ends_with('/') { "" } else { "/" };
        let address = Self(format!("{text}{slash}"));
        let is_valid = is_web && !rest.contains(is_odd) && !address.host().is_empty();
        is_valid.then_some(address).ok_or(BadAddress)
    }
}

/// Whether the last part of a path is a name such as `index.php`, and not one such as `v1.2`.
fn is_page(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= LONGEST_EXTENSION
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
    })
}

impl Address {
    /// The address that opens the fragment made by [`crate::link::encode`].
    pub fn link(&self, fragment: &str) -> String {
        format!("{self}#{fragment}")
    }

    /// The folder that the page stands in, with its `/`. A proxy's routes are relative to it.
    pub fn folder(&self) -> &str {
        self.0.trim_end_matches(|c| c != '/')
    }

    /// Whether, for whoever follows it, this is their own computer.
    pub fn is_localhost(&self) -> bool {
        let host = self.host().trim_end_matches('.').to_ascii_lowercase();
        matches!(&*host, "localhost" | "[::1]" | "[::]")
            || host.ends_with(".localhost")
            || host.parse().is_ok_and(|ip: Ipv4Addr| ip.is_loopback() || ip.is_unspecified())
    }

    fn host(&self) -> &str {
        let authority = self.0.split('/').nth(2).unwrap_or_default();
        let host = authority.rsplit('@').next().unwrap_or_default();
        let end = host.find(']').map(|bracket| bracket + 1).or_else(|| host.find(':'));
        &host[..end.unwrap_or(host.len())]
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
