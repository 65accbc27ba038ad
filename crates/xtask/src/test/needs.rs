//! What a test may say that it needs, in its name or a tag.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Dafny4,
    /// The version of the paper's benchmark.
    Dafny4_3,
    Dafny2,
    Java,
    Sandbox,
    Ollama,
    Valkey,
    Nginx,
    Neovim,
    PreCommit,
    Firefox,
    /// The page as it is released, at its final size.
    Release,
    /// Half a minute or more for one test.
    Soak,
}

impl Need {
    pub(super) fn rust_name(self) -> &'static str {
        match self {
            Self::Dafny4 => "needs_dafny_4",
            Self::Dafny4_3 => "needs_dafny_4_3",
            Self::Dafny2 => "needs_dafny_2",
            Self::Java => "needs_java",
            Self::Sandbox => "needs_sandbox",
            Self::Ollama => "needs_ollama",
            Self::Valkey => "needs_valkey",
            Self::Nginx => "needs_nginx",
            Self::Neovim => "needs_neovim",
            Self::PreCommit => "needs_pre_commit",
            Self::Firefox => "needs_firefox",
            Self::Release => "needs_release",
            Self::Soak => "needs_soak",
        }
    }

    pub(super) fn browser_tag(self) -> String {
        format!("@{}", self.rust_name().replace('_', "-"))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dafny4 => "Dafny 4",
            Self::Dafny4_3 => "Dafny 4.3",
            Self::Dafny2 => "Dafny 2",
            Self::Java => "a JDK",
            Self::Sandbox => "a sandbox",
            Self::Ollama => "Ollama",
            Self::Valkey => "Valkey",
            Self::Nginx => "nginx",
            Self::Neovim => "Neovim",
            Self::PreCommit => "pre-commit",
            Self::Firefox => "Firefox",
            Self::Release => "a release build",
            Self::Soak => "a soak",
        })
    }
}
