//! Real Valkey and real nginx on loopback, each with the configuration that `deploy/` ships.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::support::{Server, eventually, from_xtask, signal};

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy");

pub(crate) fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

async fn listening(child: &mut Child, port: u16) {
    eventually("it listens", async || {
        assert_eq!(child.try_wait().unwrap(), None);
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    })
    .await;
}

pub(super) struct Valkey {
    pub(super) child: Child,
    port: u16,
    folder: TempDir,
}

impl Valkey {
    pub(super) async fn start() -> Self {
        let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
        let mut valkey = Self { child: Self::spawn(port, &folder), port, folder };
        listening(&mut valkey.child, port).await;
        valkey
    }

    pub(super) fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub(super) fn restart(&mut self) {
        self.child = Self::spawn(self.port, &self.folder);
    }

    pub(super) fn url(&self) -> String {
        format!("redis://:sesame@127.0.0.1:{}", self.port)
    }

    pub(super) fn ask<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection).unwrap()
    }

    fn spawn(port: u16, folder: &TempDir) -> Child {
        Command::new(from_xtask("LAUREL_TEST_VALKEY"))
            .arg(format!("{DEPLOY}/valkey.conf"))
            .args(["--port", &port.to_string(), "--requirepass", "sesame"])
            .current_dir(folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    }
}

impl Drop for Valkey {
    fn drop(&mut self) {
        self.kill();
    }
}

pub(super) struct Nginx {
    child: Child,
    pub(super) url: String,
    _folder: TempDir,
}

impl Nginx {
    pub(super) async fn before(replicas: [&Server; 2]) -> Self {
        let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
        let [first, second] = replicas.map(|it| it.url["http://".len()..].trim_end_matches('/'));
        let shipped = fs::read_to_string(format!("{DEPLOY}/nginx.conf")).unwrap();
        let site = shipped
            .replace("127.0.0.1:8081", first)
            .replace("127.0.0.1:8082", second)
            .replace("127.0.0.1:8080", &format!("127.0.0.1:{port}"));
        let spools = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let spools = spools.map(|name| format!("{name}_temp_path {name};")).concat();
        // As one process, it stays the user who owns the folder. Only root heeds `user`.
        let main =
            "daemon off; master_process off; user root; pid pid; error_log stderr crit; events {}";
        let file = folder.path().join("nginx.conf");
        fs::write(&file, format!("{main} http {{ access_log off; {spools}\n{site} }}")).unwrap();
        let mut command = Command::new(from_xtask("LAUREL_TEST_NGINX"));
        command.args(["-e", "stderr", "-p"]).arg(folder.path()).arg("-c").arg(file);
        let url = format!("http://127.0.0.1:{port}/");
        let mut nginx = Self { child: command.spawn().unwrap(), url, _folder: folder };
        listening(&mut nginx.child, port).await;
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            signal(&self.child, "TERM");
        }
        let _ = self.child.wait();
    }
}
