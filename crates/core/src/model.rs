//! What is asked of a language model.

use serde::{Deserialize, Serialize};

/// A language model. Dropping the future cancels the requests.
pub trait Model {
    /// Draws up to `count` independent replies. Fails only if none could be had.
    fn sample(
        &self,
        prompt: &Prompt,
        count: usize,
    ) -> impl Future<Output = Result<Vec<String>, ModelError>>;

    /// Why the latest request failed, if it did and this has not been asked since. A search can end
    /// while a failing model is still being retried.
    fn take_fault(&self) -> Option<ModelError> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub system: String,
    /// User and assistant in turn, starting and ending with the user.
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

/// The six prompts that the Laurel paper compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    Baseline,
    Error,
    Placeholder,
    PlaceholderError,
    RandomExamples,
    #[default]
    SimilarExamples,
}

impl Variant {
    pub const ALL: [Self; 6] = [
        Self::Baseline,
        Self::Error,
        Self::Placeholder,
        Self::PlaceholderError,
        Self::RandomExamples,
        Self::SimilarExamples,
    ];

    /// The name used on the command line and in files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Error => "error",
            Self::Placeholder => "placeholder",
            Self::PlaceholderError => "placeholder-error",
            Self::RandomExamples => "random-examples",
            Self::SimilarExamples => "similar-examples",
        }
    }
}

/// Why a model gave no reply, in words for the user. It never holds a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(pub String);
