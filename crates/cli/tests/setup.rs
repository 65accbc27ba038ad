//! `laurel setup`, `doctor` and `completions`, as a new user runs them.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use tempfile::TempDir;
use tokio::net::TcpSocket;
use zip::write::{SimpleFileOptions, ZipWriter};

/// A user with an empty home, and no way to the makers' release.
struct User {
    home: TempDir,
    releases: String,
    path: OsString,
    /// Holds a port without listening on it, so that no other test's server can take it.
    _closed: TcpSocket,
}

impl User {
    fn new() -> Self {
        let home = tempfile::Builder::new().prefix("Zoë's home").tempdir().unwrap();
        let closed = TcpSocket::new_v4().unwrap();
        closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let releases = format!("http://{}", closed.local_addr().unwrap());
        let path = env::join_paths([home.path().join("bin")]).unwrap();
        Self { home, releases, path, _closed: closed }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut laurel = Command::new(env!("CARGO_BIN_EXE_laurel"));
        laurel.args(arguments).current_dir(self.home.path()).env_clear();
        laurel
            .env("HOME", self.home.path())
            .env("PATH", &self.path)
            .env("LAUREL_DAFNY_RELEASES", &self.releases);
        laurel
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let file = self.home.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
        file
    }
}

/// Checks the exit code and that the output holds each phrase, and returns standard output.
#[track_caller]
fn check(output: Output, code: i32, phrases: &[&str]) -> String {
    let stdout = String::from_utf8(output.stdout).unwrap();
    let all = format!("{stdout}{}", String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(code), "{all}");
    for phrase in phrases {
        assert!(all.contains(phrase), "no {phrase:?} in:\n{all}");
    }
    stdout.trim_end().to_owned()
}

/// A script that starts the Dafny which this variable names.
fn wrapper(variable: &str) -> String {
    let dafny = env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; run `cargo xtask test`"));
    format!("#!/bin/sh\nexport PATH=/usr/bin:/bin\nexec \"{dafny}\" \"$@\"\n")
}

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The Z3 that `laurel setup` put beside the launcher which this variable names.
fn z3_beside(variable: &str) -> PathBuf {
    PathBuf::from(env::var_os(variable).expect("run `cargo xtask test`")).with_file_name("z3")
}

/// An archive laid out as the makers' is, around a real Dafny.
fn release(variable: &str) -> Vec<u8> {
    let z3 = format!("#!/bin/sh\nexec \"{}\" \"$@\"\n", z3_beside(variable).display());
    archive(&[("dafny/dafny", &wrapper(variable)), ("dafny/z3/bin/z3-4.12.1", &z3)])
}

fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Answers every request with `body`, announced as `length` bytes. Returns its address and the requests.
fn serve(body: Vec<u8>, length: usize) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let _ = sender.send(head[0].clone());
            write!(
                stream,
                "HTTP/1.1 200 OK\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    (url, requests)
}

fn version_of(launcher: impl AsRef<Path>) -> String {
    String::from_utf8(Command::new(launcher.as_ref()).arg("--version").output().unwrap().stdout)
        .unwrap()
}

#[test]
fn with_no_route_open_each_one_is_named() {
    let phrases = [
        "the makers' release: ",
        "--archives FOLDER",
        "cannot get an older Dafny",
        "apt-get is not on",
    ];
    check(User::new().run(&["setup"]), 2, &phrases);
}

#[test]
fn a_bad_folder_of_archives_is_an_error_and_no_reason_to_fall_back() {
    let user = User::new();
    let setup = || user.run(&["setup", "--archives", "archives"]);
    check(setup(), 2, &["archives is not a folder"]);

    user.write("archives/SHA256SUMS", format!("\u{feff}{}  dafny-4.11.0.zip\r\n", "0".repeat(64)));
    check(setup(), 2, &["archives holds no ", "dafny-4.11.0.zip"]);

    user.write("archives/dafny-4.11.0.zip", archive(&[("dafny/dafny", "")]));
    check(setup(), 2, &["dafny-4.11.0.zip does not match its checksum"]);
}

#[test]
fn a_bad_archive_installs_nothing() {
    let cases = [
        (b"<html>".to_vec(), "the archive is damaged"),
        (archive(&[("README", "")]), "holds neither dafny/dafny nor"),
        (archive(&[("../outside", "")]), "../outside lies outside the archive"),
        (archive(&[("dafny/Dafny.dll", "")]), "Install the .NET 8 runtime"),
        (
            archive(&[
                ("dafny/dafny", "#!/bin/sh\necho no libc"),
                ("dafny/z3/bin/z3-4.12.1", "#!/bin/sh\necho Z3 version 4.12.1"),
            ]),
            "printed: no libc",
        ),
    ];
    for (bytes, cause) in cases {
        let user = User::new();
        user.write("dafny-4.11.0.zip", bytes);
        check(user.run(&["setup", "--archives", ".", "--dafny-version", "4.11"]), 2, &[cause]);
        check(user.run(&["doctor"]), 2, &["no Dafny was found"]);
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn an_archive_that_is_not_the_makers_is_never_run() {
    let mut user = User::new();
    let bytes = archive(&[
        ("dafny/dafny", "#!/bin/sh\n: > \"$HOME/ran\""),
        ("dafny/z3/bin/z3-4.12.1", "#!/bin/sh\n: > \"$HOME/ran\""),
    ]);
    let phrases = ["does not match its checksum", &sha256(&bytes)];
    (user.releases, _) = serve(bytes.clone(), bytes.len());
    for version in ["4.11.0", "4.3.0"] {
        check(user.run(&["setup", "--dafny-version", version]), 2, &phrases);
    }
    user.write("dafny-4.11.0-x64-ubuntu-22.04.zip", &bytes);
    check(user.run(&["setup", "--archives", "."]), 2, &phrases[..1]);
    assert!(!user.home.path().join("ran").exists());
}

#[test]
fn a_version_that_cannot_be_installed_is_refused() {
    check(User::new().run(&["setup", "--dafny-version", "4.9.0"]), 2, &["only 4.11.0 and 4.3.0"]);
}

#[test]
fn doctor_says_why_a_chosen_dafny_will_not_do() {
    let user = User::new();
    user.write("greeter", "#!/bin/sh\necho hello");
    check(
        user.run(&["doctor", "--dafny", "absent"]),
        2,
        &["absent as Dafny: there is no such file"],
    );
    check(user.run(&["doctor", "--dafny", "."]), 2, &["it is a folder"]);
    check(user.run(&["doctor", "--dafny", "greeter"]), 2, &["it printed: hello"]);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "fish", "zsh"] {
        check(User::new().run(&["completions", shell]), 0, &["doctor", "dafny-version"]);
    }
}

mod needs_dafny_4 {
    use super::*;

    #[test]
    #[cfg(any(target_arch = "x86_64", target_os = "macos"))]
    fn a_download_that_breaks_off_is_repeated_once_however_many_ask() {
        let mut user = User::new();
        let bytes = release("LAUREL_TEST_DAFNY");
        (user.releases, _) = serve(bytes[..100].to_vec(), bytes.len());
        check(user.run(&["setup", "--dafny-version", "4.11.0"]), 2, &["the download broke off"]);

        let requests;
        (user.releases, requests) = serve(bytes.clone(), bytes.len());
        let start = |_| {
            let mut setup = user.command(&["setup"]);
            setup.env("LAUREL_DAFNY_SHA256", sha256(&bytes).to_uppercase());
            setup.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let launchers = [(); 3]
            .map(start)
            .map(|setup| check(setup.wait_with_output().unwrap(), 0, &["is ready"]));

        let requests: Vec<_> = requests.try_iter().collect();
        assert!(
            matches!(&requests[..], [only] if only.starts_with("GET /v4.11.0/dafny-4.11.0-")),
            "{requests:?}"
        );
        assert!(version_of(&launchers[0]).starts_with("4.11.0"));
    }

    #[test]
    fn a_bundled_z3_that_does_not_start_gives_way_to_another() {
        let user = User::new();
        let broken = "#!/bin/sh\necho 'version GLIBC_2.34 not found' >&2\nexit 1";
        let dafny = wrapper("LAUREL_TEST_DAFNY");
        let files = [("dafny/dafny", &*dafny), ("dafny/z3/bin/z3-4.12.1", broken)];
        user.write("dafny-4.11.0.zip", archive(&files));
        let setup = || user.run(&["setup", "--archives", ".", "--dafny-version", "4.11.0"]);
        check(setup(), 2, &["GLIBC_2.34 not found", "cannot get Z3 4.12.1"]);

        let z3 = user.write("bin/z3", fs::read(z3_beside("LAUREL_TEST_DAFNY")).unwrap());
        let launcher = PathBuf::from(check(setup(), 0, &["does not run here", "is ready"]));
        // With one core, .NET has nowhere to compile ahead, and records nothing.
        let expected = if thread::available_parallelism().unwrap().get() > 1 { 2 } else { 0 };
        let profiles = fs::read_dir(launcher.with_file_name("../dafny/jit-profiles")).unwrap();
        assert_eq!(profiles.count(), expected, "one for the server, and one for a cold run");
        check(user.run(&["doctor"]), 0, &["/bin/z3", "proves a true lemma"]);

        // The Z3 that `doctor` killed may not be gone yet, and until then its file cannot be written.
        fs::remove_file(z3).unwrap();
        user.write("bin/z3", broken);
        check(setup(), 2, &["cannot get Z3 4.12.1"]);
    }

    #[test]
    fn the_chosen_dafny_comes_first_then_ours_then_the_paths_needs_dafny_4_3() {
        let user = User::new();
        let used = |arguments: &[&str], phrase| {
            let output = String::from_utf8(user.run(arguments).stdout).unwrap();
            assert!(output.lines().next().unwrap().contains(phrase), "{output}");
        };
        user.write("bin/dafny", wrapper("LAUREL_TEST_DAFNY"));
        assert_eq!(check(user.run(&["setup", "--if-needed"]), 0, &[]), "");
        check(user.run(&["doctor"]), 0, &["4.11.0", "proves a true lemma and rejects a false one"]);

        user.write("dafny-4.3.0.zip", release("LAUREL_TEST_DAFNY_4_3"));
        let launcher =
            check(user.run(&["setup", "--archives", ".", "--dafny-version", "4.3.0"]), 0, &[]);
        used(&["doctor"], "4.3.0");
        used(&["doctor", "--dafny", "dafny"], "4.11.0");

        fs::remove_file(Path::new(&launcher).with_file_name("../dafny/dafny")).unwrap();
        check(
            user.run(&["setup", "--archives", ".", "--dafny-version", "4.3.0"]),
            0,
            &["Unpacking"],
        );
    }
}

mod needs_dafny_2 {
    use super::*;

    #[test]
    fn with_the_release_out_of_reach_the_older_dafny_serves_with_a_notice() {
        let mut user = User::new();
        // The launcher's folder holds both `dafny` and the `z3` that it needs.
        let launcher =
            PathBuf::from(env::var_os("LAUREL_TEST_DAFNY_2_3").expect("run `cargo xtask test`"));
        user.path = env::join_paths([launcher.parent().unwrap(), Path::new("/usr/bin")]).unwrap();
        check(user.run(&["setup"]), 0, &["cannot get Dafny 4.11.0", "a last resort"]);
        check(
            user.run(&["doctor"]),
            0,
            &["a last resort", "proves a true lemma and rejects a false one"],
        );
    }
}
