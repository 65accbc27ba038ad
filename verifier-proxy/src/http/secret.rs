//! The key that a server signs with. Replicas that share it recognise each other's signatures.

use ring::error::Unspecified;
use ring::hmac;
use ring::rand::SystemRandom;

#[derive(Clone)]
pub(super) struct Secret(hmac::Key);

impl Secret {
    pub(super) fn random() -> Result<Self, Unspecified> {
        hmac::Key::generate(hmac::HMAC_SHA256, &SystemRandom::new()).map(Self)
    }

    pub(super) fn shared(text: &str) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, text.as_bytes()))
    }

    /// A secret whose signatures are good for nothing but `purpose`.
    pub(super) fn only_for(&self, purpose: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, self.sign(purpose).as_ref()))
    }

    pub(super) fn sign(&self, message: &[u8]) -> hmac::Tag {
        hmac::sign(&self.0, message)
    }

    /// `message`, followed by its signature.
    pub(super) fn seal(&self, message: &[u8]) -> Vec<u8> {
        [message, self.sign(message).as_ref()].concat()
    }

    /// The message, if this secret sealed it.
    pub(super) fn open<'a>(&self, sealed: &'a [u8]) -> Option<&'a [u8]> {
        let (message, signature) = sealed.split_last_chunk::<32>()?;
        hmac::verify(&self.0, message, signature).ok().map(|()| message)
    }
}
