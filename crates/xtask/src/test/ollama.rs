//! A real model server with a very small model. It proves the wiring, not the quality.

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, ensure};
use laurel_provision::{install_once, output};

use crate::background::Background;
use crate::tools;
use crate::workspace::{step, target};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const MODEL_NAME: &str = "smollm2";
const MODEL_FILES: [&str; 6] = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
];
const START_DEADLINE: Duration = Duration::from_secs(120);

/// A server on a free loopback port, with a home of its own: the user's models are never touched.
pub(super) struct Ollama {
    client: Client,
    _server: Background,
}

impl Ollama {
    pub(super) fn start() -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let client =
            Client { program: tools::ollama()?, home: tools::folder("ollama-home")?, address };
        let model = download_model()?;

        step("Starting Ollama");
        fs::create_dir_all(&client.home)?;
        let log = target()?.join("ollama.log");
        let file = File::create(&log)?;
        let mut server = Background::start(
            client.command().arg("serve").stdout(file.try_clone()?).stderr(file),
        )?;
        let started = Instant::now();
        while output(client.command().arg("list")).is_err() {
            let may_yet = server.is_running() && started.elapsed() < START_DEADLINE;
            ensure!(may_yet, "Ollama did not start; see {}", log.display());
            thread::sleep(Duration::from_millis(100));
        }
        if output(client.command().args(["show", MODEL_NAME])).is_err() {
            output(client.command().args(["create", MODEL_NAME]).current_dir(model))?;
        }
        Ok(Self { client, _server: server })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.client.address)
    }
}

struct Client {
    program: PathBuf,
    home: PathBuf,
    address: SocketAddr,
}

impl Client {
    fn command(&self) -> Command {
        let mut ollama = Command::new(&self.program);
        ollama.env("HOME", &self.home).env("OLLAMA_MODELS", self.home.join("models"));
        ollama.env("OLLAMA_HOST", self.address.to_string()).env("OLLAMA_NO_CLOUD", "1");
        ollama
    }
}

fn download_model() -> Result<PathBuf> {
    let folder = tools::folder(MODEL_NAME)?;
    install_once(&folder, || true, || fill_model(&folder))?;
    Ok(folder)
}

fn fill_model(folder: &Path) -> Result<()> {
    step(&format!("Downloading {MODEL} (270 MB)"));
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
    fs::create_dir_all(folder)?;
    for file in MODEL_FILES {
        tools::download(&format!("{hub}/{MODEL}/resolve/main/{file}"), &folder.join(file))?;
    }
    Ok(fs::write(folder.join("Modelfile"), "FROM .\n")?)
}
