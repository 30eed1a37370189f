//! A scratch folder to run `validate` in, and ways to read what it said.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Project(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A folder that holds these files, each a path and its content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    /// A folder of this checkout, away from the CRDs and targets around it.
    pub fn copy_of(folder: &str) -> Self {
        let (project, folder) = (Self::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        let found = ignore::WalkBuilder::new(&folder).standard_filters(false).build().map(|it| it.unwrap().into_path());
        for file in found.filter(|path| path.is_file()) {
            project.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs git here, with the arguments in `line` and none of the user's settings.
    #[track_caller]
    pub fn git(&self, line: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(line.split_whitespace());
        git.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", self.path().join("no-settings"));
        Ran::of(&mut git, b"").expect(0, "");
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --message=change");
    }

    /// `validate` in this folder, with a cache of its own and no way to reach the user's cluster.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_validate"));
        command.args(arguments).current_dir(self.path());
        command.env("XDG_CACHE_HOME", self.path().join(".cache")).env("KUBECONFIG", self.path().join("no-kubeconfig"));
        command.env("XDG_CONFIG_HOME", self.path().join(".config"));
        for proxy in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        // Nothing listens there, so a pull that falls back on the public catalogues stays on loopback.
        command.env("HTTPS_PROXY", "http://127.0.0.1:1");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs with the arguments in `line`, which are separated by spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(&line.split_whitespace().collect::<Vec<_>>()), input.as_ref())
    }

    /// Every finding of a run, as `file:line rule path`.
    pub fn findings(&self, line: &str) -> Vec<String> {
        self.run(&format!("{line} -o json")).findings()
    }
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A run that fails on a flag never reads its input.
            scope.spawn(move || _ = stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// Every finding of a JSON report, as `file:line rule path`.
    pub fn findings(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut all = Vec::new();
        for resource in self.json()["resources"].as_array().unwrap() {
            for finding in resource["findings"].as_array().unwrap() {
                let (file, rule, path) = (text(&resource["file"]), text(&finding["rule"]), text(&finding["path"]));
                all.push(
                    format!("{}:{} {rule} {path}", file.replace('\\', "/"), finding["line"]).trim_end().to_owned(),
                );
            }
        }
        all
    }

    /// Asserts the exit code, and that the output or the errors hold `text`.
    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(self.code == code && said.contains(text), "wanted {code} and {text:?}, got {}:\n{said}", self.code);
        self
    }
}
