//! The arguments of `cargo xtask test`.

use anyhow::{Result, bail};

/// Which checks to run.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Plan<'a> {
    /// Whether to add the checks that are slow, or need more to be installed.
    pub(super) all: bool,
    pub(super) lint: bool,
    pub(super) rust: bool,
    pub(super) browser: bool,
    /// Only tests with this in their name run.
    pub(super) filter: &'a str,
}

impl<'a> Plan<'a> {
    pub(super) fn parse(arguments: &[&'a str]) -> Result<Self> {
        let mut plan = Self::default();
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match argument {
                "--all" => plan.all = true,
                "lint" => plan.lint = true,
                "rust" => plan.rust = true,
                "browser" => plan.browser = true,
                "--only" => match arguments.next() {
                    Some(filter) => plan.filter = filter,
                    None => bail!("--only needs a part of a test's name"),
                },
                _ => bail!(
                    "`test` does not take `{argument}`; it takes lint, rust, browser, --all and \
                     --only NAME"
                ),
            }
        }
        if !(plan.lint || plan.rust || plan.browser) {
            (plan.lint, plan.rust, plan.browser) = (plan.filter.is_empty(), true, true);
        }
        Ok(plan)
    }

    /// Whether nothing narrows the run down.
    pub(super) fn is_whole(&self) -> bool {
        self.lint && self.rust && self.browser && self.filter.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_whole_unless_a_part_or_a_name_is_given() {
        assert!(Plan::parse(&[]).unwrap().is_whole());
        assert!(Plan::parse(&["--all"]).unwrap().is_whole());
        let named = Plan { rust: true, filter: "browser", ..Plan::default() };
        assert_eq!(Plan::parse(&["rust", "--only", "browser"]).unwrap(), named);
        assert_eq!(Plan::parse(&["--only", "browser"]).unwrap(), Plan { browser: true, ..named });
    }

    #[test]
    fn a_mistake_is_named() {
        let mistake = |argument| Plan::parse(&[argument]).unwrap_err().to_string();
        assert!(mistake("rsut").contains("does not take `rsut`"));
        assert!(mistake("--only").contains("--only needs"));
    }
}
