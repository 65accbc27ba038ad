//! The release archive.

use std::env::consts::{ARCH, OS};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use laurel_provision::{output, run};

use crate::background::Background;
use crate::laurel::Laurel;
use crate::page::Finish;
use crate::workspace::{archives, root, step, target};
use crate::{extension, page, tools};

const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "laurel.bash"), ("fish", "laurel.fish"), ("zsh", "_laurel")];

/// Fails on every supported Dafny until it is told how the two prefixes are related.
const FAILING_PROOF: &str = "\
function Total(xs: seq<int>): int {
  if |xs| == 0 then 0 else Total(xs[..|xs| - 1]) + xs[|xs| - 1]
}

lemma TotalOfPrefix(xs: seq<int>, i: int)
  requires 0 <= i < |xs|
  ensures Total(xs[..i + 1]) == Total(xs[..i]) + xs[i]
{
}
";

/// Makes the archive: the binary, completions and the licence, in one folder. The extension for VS
/// Code is put beside it.
pub(crate) fn build() -> Result<PathBuf> {
    extension::build()?;
    let laurel = Laurel::build_release()?;
    step("Packing the archive");
    let packages = target()?.join("package");
    let folder = packages.join(name());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("completions"))?;
    fs::copy(&laurel.path, folder.join("laurel"))?;
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    for (shell, file) in COMPLETIONS {
        let script = output(Command::new(&laurel.path).args(["completions", shell]))?;
        fs::write(folder.join("completions").join(file), script + "\n")?;
    }
    let archive = packages.join(name() + ".tar.gz");
    run(Command::new("tar").arg("-czf").arg(&archive).arg(name()).current_dir(packages))?;
    Ok(archive)
}

/// Does as a new user would, outside the checkout and with an empty data folder: unpacks the
/// archive, sets up Dafny, opens the page and repairs a proof.
pub(crate) fn check(archive: &Path) -> Result<()> {
    step("Trying the archive outside the checkout");
    let folder = env::temp_dir().join(format!("laurel-package-{}", process::id()));
    fs::create_dir(&folder)?;
    let result = check_in(&folder, archive);
    fs::remove_dir_all(folder)?;
    result.inspect(|()| step(&format!("{} serves the page and repairs a proof", archive.display())))
}

fn name() -> String {
    format!("laurel-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"))
}

fn check_in(folder: &Path, archive: &Path) -> Result<()> {
    run(Command::new("tar").arg("-xzf").arg(archive).current_dir(folder))?;
    let laurel = || {
        let mut laurel = Command::new(folder.join(name()).join("laurel"));
        laurel
            .current_dir(folder)
            .env("LAUREL_HOME", folder.join("data"))
            .env_remove("LAUREL_DAFNY");
        laurel
    };
    run(laurel()
        .arg("setup")
        .args(archives().map(|folder| format!("--archives={}", folder.display()))))?;
    run(laurel().arg("doctor"))?;
    check_page(laurel().args(["serve", "--port", "0"]), &folder.join("download"))?;

    let proof = folder.join("total.dfy");
    fs::write(&proof, FAILING_PROOF)?;
    run(laurel().args(["fix", "total.dfy", "--model", "none", "--write"]))?;
    ensure!(
        fs::read_to_string(proof)? != FAILING_PROOF,
        "`laurel fix --write` left the failing proof as it was"
    );
    Ok(())
}

/// Sees that the server sends each file of the page, byte for byte.
fn check_page(serve: &mut Command, download: &Path) -> Result<()> {
    let mut server = Background::start(serve.stdout(Stdio::piped()))?;
    let mut lines =
        BufReader::new(server.take_stdout().context("the server has no output")?).lines();
    let address_in = |line: String| {
        line.split_whitespace().find(|word| word.starts_with("http://")).map(str::to_owned)
    };
    let address = lines
        .by_ref()
        .map_while(Result::ok)
        .find_map(address_in)
        .context("`laurel serve` printed no address")?;
    for entry in fs::read_dir(page::build(Finish::Final)?)? {
        let entry = entry?;
        if entry.path().is_file() {
            let url = format!("{}/{}", address.trim_end_matches('/'), entry.file_name().display());
            tools::download(&url, download)?;
            ensure!(
                fs::read(download)? == fs::read(entry.path())?,
                "{url} is not the file that was built"
            );
        }
    }
    Ok(())
}
