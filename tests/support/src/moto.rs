//! moto, an emulator of AWS, on loopback.

use std::net::TcpStream;
use std::process::Command;

use tempfile::TempDir;

use crate::process::Running;
use crate::server::reserve_port;
use crate::tools;

/// `moto_server`, sending each answer in one piece. On a busy machine, Go's AWS client can drop a
/// body that comes after its headers. It then repeats the request, and so finds its own lock.
const SERVER: &str = "import moto.server, werkzeug.serving
werkzeug.serving.WSGIRequestHandler.wbufsize = -1
moto.server.main()";

/// Stops when dropped.
pub struct Moto {
    port: u16,
    _server: Running,
    home: TempDir,
}

impl Moto {
    pub fn start() -> Self {
        let (port, home) = (reserve_port(), TempDir::new().unwrap());
        let mut command = python(SERVER, port, &home);
        command.args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        let mut server = Running::start(command, home.path().join("unused.log"));
        server.until("moto listens", |_| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { port, _server: server, home }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Evaluates a Python expression in which `aws("sqs")` is a boto3 client of this server.
    #[track_caller]
    pub fn ask(&self, expression: &str) -> serde_json::Value {
        let program = format!(
            "import json\nfrom boto3 import client as aws\nprint(json.dumps(({expression}), default=str))"
        );
        let output = crate::Output::from(python(&program, self.port, &self.home).output().unwrap());
        output.succeeded().stdout.parse().unwrap()
    }
}

/// Runs `program` in moto's installation, with dummy keys and every endpoint on loopback.
fn python(program: &str, port: u16, home: &TempDir) -> Command {
    let mut command =
        Command::new(tools::tool("moto").canonicalize().unwrap().with_file_name("python"));
    command.args(["-c", program]);
    let url = format!("http://127.0.0.1:{port}");
    command.env_clear().env("HOME", home.path()).current_dir(home.path()).envs([
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test"),
        ("AWS_DEFAULT_REGION", "us-east-1"),
        ("AWS_ENDPOINT_URL", &url),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &url),
    ]);
    command
}
