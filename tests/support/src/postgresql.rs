//! A real PostgreSQL server on loopback.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::process::Running;
use crate::server::reserve_port;
use crate::{Output, tools};

/// An empty server whose superuser is `admin`, with the password `admin`. Stops when dropped.
pub struct Postgresql {
    port: u16,
    _server: Running,
    home: TempDir,
}

impl Postgresql {
    pub fn start() -> Self {
        Self::start_on(reserve_port())
    }

    /// Also offers TLS, and a Unix socket in [`Postgresql::home`]. `server.crt` there is its own CA,
    /// is for 127.0.0.1, and with `server.key` signs the role `holder` in.
    pub fn start_with_tls() -> Self {
        let prepare = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=holder \
             -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt &&
             sed -i '1i hostssl all holder 127.0.0.1/32 cert' data/pg_hba.conf";
        let options = "-k \"$PWD\" -l -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key \
             -c ssl_ca_file=../server.crt";
        Self::launch(reserve_port(), prepare, options)
    }

    /// For a server that comes late, or comes back, at an address that the test gave out before.
    pub fn start_on(port: u16) -> Self {
        Self::launch(port, "true", "-k ''")
    }

    fn launch(port: u16, prepare: &str, options: &str) -> Self {
        let home = TempDir::new().unwrap();
        fs::write(home.path().join("password"), "admin").unwrap();
        let script = format!(
            "initdb --pgdata data --username admin --pwfile password --auth scram-sha-256 --no-sync &&
             {prepare} &&
             exec postgres -D data -p {port} -h 127.0.0.1 {options} -F -c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap"
        );
        // PostgreSQL refuses to run as root. In a user namespace, root can pass for someone else.
        let shell = "if [ $(id -u) = 0 ]; then exec unshare --map-user=1000 sh -c \"$0\"; else exec sh -c \"$0\"; fi";
        let mut command = Command::new("sh");
        command.args(["-c", shell, &script]).env_clear().env("PATH", path()).current_dir(&home);
        let mut server = Running::start(command, home.path().join("unused.log"));
        server.until("PostgreSQL is ready", |server| {
            server.printed().contains("ready to accept connections")
        });
        Self { port, _server: server, home }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Runs statements as `admin` in the database `postgres`, and gives the rows that they print.
    #[track_caller]
    pub fn sql(&self, statements: &str) -> String {
        self.sql_in("postgres", statements)
    }

    #[track_caller]
    pub fn sql_in(&self, database: &str, statements: &str) -> String {
        self.psql("admin", "admin", database, statements).succeeded().stdout.trim_end().to_owned()
    }

    /// Signs in as `user` and runs statements, whether that succeeds or not.
    pub fn psql(&self, user: &str, password: &str, database: &str, statements: &str) -> Output {
        let mut psql = Command::new("psql");
        psql.env_clear().env("PATH", path()).env("PGPASSWORD", password);
        psql.args(["-h", "127.0.0.1", "-p", &self.port.to_string(), "-U", user, "-d", database]);
        psql.args(["-XAtqc", statements]).output().unwrap().into()
    }
}

/// A `PATH` with PostgreSQL's programs on it.
pub fn path() -> String {
    format!("{}:/usr/bin:/bin", tools::tool("postgresql").display())
}
