//! Who is asking: an address, and among those who share it, a token that this server issued.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use super::secret::Secret;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Client {
    pub(super) address: IpAddr,
    /// The number in a valid token.
    pub(super) token: Option<u64>,
}

/// Issues tokens and recognises them. A token is a signed random number, so none is stored.
pub(super) struct Clients {
    secret: Secret,
    behind_proxy: bool,
}

impl Clients {
    pub(super) fn new(secret: &Secret, behind_proxy: bool) -> Self {
        Self { secret: secret.only_for(b"tokens"), behind_proxy }
    }

    pub(super) fn issue(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.secret.seal(&fastrand::u64(..).to_be_bytes()))
    }

    pub(super) fn identify(&self, peer: SocketAddr, headers: &HeaderMap) -> Client {
        let forwarded = if self.behind_proxy { forwarded_for(headers) } else { None };
        Client { address: network(forwarded.unwrap_or(peer.ip())), token: self.number(headers) }
    }

    fn number(&self, headers: &HeaderMap) -> Option<u64> {
        let token = BASE64_URL_SAFE_NO_PAD.decode(headers.get(laurel_api::TOKEN_HEADER)?).ok()?;
        Some(u64::from_be_bytes(self.secret.open(&token)?.try_into().ok()?))
    }
}

/// The last address is the one that the reverse proxy added. The client wrote any before it.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    list.rsplit(',').next()?.trim().parse().ok()
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identify(clients: &Clients, peer: &str, header: &'static str, value: &str) -> Client {
        let mut headers = HeaderMap::new();
        headers.insert(header, value.parse().unwrap());
        clients.identify(peer.parse().unwrap(), &headers)
    }

    #[test]
    fn only_tokens_signed_with_our_secret_count() {
        let [ours, replica, theirs] =
            ["a", "a", "b"].map(|secret| Clients::new(&Secret::shared(secret), false));
        let number =
            |token: &str| identify(&ours, "10.0.0.1:1", laurel_api::TOKEN_HEADER, token).token;
        assert_ne!(number(&ours.issue()).unwrap(), number(&replica.issue()).unwrap());
        assert_eq!([&*theirs.issue(), "", "made-up"].map(number), [None; 3]);
    }

    #[test]
    fn a_forwarded_address_is_believed_only_behind_a_proxy_and_only_the_last() {
        let address = |behind_proxy, peer| {
            let clients = Clients::new(&Secret::shared(""), behind_proxy);
            identify(&clients, peer, "x-forwarded-for", "192.0.2.1, 192.0.2.2").address.to_string()
        };
        assert_eq!(address(true, "127.0.0.1:1"), "192.0.2.2");
        assert_eq!(address(false, "[::ffff:10.0.0.1]:1"), "10.0.0.1");
        assert_eq!(address(false, "[2001:db8:0:1:2:3:4:5]:1"), "2001:db8:0:1::");
    }
}
