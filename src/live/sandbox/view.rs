//! Which of the machine's files a sandbox sees: the system's programs, runtimes and one project.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::private_files::{self, Disclosure, is_program};
use crate::base::error::{Error, Result};

const SYSTEM: [&str; 9] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
    "/etc/alternatives",
];
/// The rest of `/etc` may hold passwords.
const SETTINGS: [&str; 9] = [
    "ld.so",
    "ld-musl",
    "os-release",
    "mime.types",
    "protocols",
    "services",
    "fonts",
    "java",
    "python3",
];
/// Where version managers and launchers keep programs and packages. Their settings lie elsewhere.
const IN_HOME: &str = "\
    .nvm .volta .bun .asdf .pyenv .rustup .cargo/registry .cargo/git go/pkg/mod .npm/_npx .npm/_cacache .yarn/berry/cache \
    .local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/pnpm \
    .local/share/fnm .local/share/mise .local/share/pypoetry .local/share/virtualenvs \
    .cache/uv .cache/node/corepack .cache/pypoetry/virtualenvs .cache/go-build .cache/ms-playwright";
/// Each names such a folder.
pub const RUNTIME_VARIABLES: [&str; 14] = [
    "VIRTUAL_ENV",
    "UV_PROJECT_ENVIRONMENT",
    "PYENV_ROOT",
    "UV_CACHE_DIR",
    "UV_PYTHON_INSTALL_DIR",
    "npm_config_cache",
    "COREPACK_HOME",
    "PNPM_HOME",
    "GOROOT",
    "GOCACHE",
    "GOMODCACHE",
    "JAVA_HOME",
    "RUSTUP_HOME",
    "LD_LIBRARY_PATH",
];
/// A command may start any of these in turn.
const RUNTIMES: [&str; 9] = [
    "node", "npm", "npx", "pnpm", "yarn", "bun", "python", "python3", "go",
];
const MAX_LINKS: usize = 40;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct View {
    /// Its path is as outside, and it is empty but for runtimes.
    pub home: PathBuf,
    /// Each file or folder in the sandbox, with the one outside that it shows. No path has a link in it.
    pub shown: BTreeMap<PathBuf, PathBuf>,
    /// The links on the way to them, with their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// Python's environments, whose `certifi` must trust the stand-in too.
    pub environments: BTreeSet<PathBuf>,
    project: PathBuf,
}

impl View {
    /// With what `command` needs to start in `folder`. `project` is to appear at `place`, so that an
    /// editable install or a `PATH` leads to the side that is being tried.
    pub fn new(project: &Path, place: &Path, command: &[String], folder: &Path) -> Result<Self> {
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        let home = home
            .filter(|home| home.parent().is_some())
            .unwrap_or("/home/user".into());
        if home.starts_with(place) {
            return Err(Error::io(
                place,
                "holds your home folder, which a sandbox must not see. Give the server a repository of its own.",
            ));
        }
        let mut view = Self {
            home,
            project: place.to_owned(),
            ..Self::default()
        };
        view.show_system();
        view.show_runtimes();
        let in_project = |path: PathBuf| {
            path.strip_prefix(place)
                .map_or(path.clone(), |rest| project.join(rest))
        };
        for word in command.iter().filter(|word| word.contains('/')) {
            view.show_installation_of(&in_project(folder.join(word)));
        }
        for program in RUNTIMES
            .into_iter()
            .chain(command.first().map(String::as_str))
        {
            let mut candidates = search_path().map(|each| in_project(each.join(program)));
            if let Some(found) = candidates.find(|path| path.is_file()) {
                view.show_installation_of(&found);
            }
        }
        for above in folder
            .ancestors()
            .take_while(|above| above.starts_with(place))
        {
            view.show_installation_of(&in_project(above.join(".venv/bin/python")));
        }
        let runtimes = view
            .shown
            .keys()
            .filter(|path| !SYSTEM.iter().any(|system| path.starts_with(system)));
        view.hidden = runtimes
            .flat_map(|folder| private_files::beside_programs(folder))
            .collect();
        Ok(view)
    }

    /// A checkout at `place`, without its private files.
    pub fn show_checkout(&mut self, checkout: &Path, place: &Path, disclosure: Disclosure<'_>) {
        let private = private_files::in_checkout(checkout, disclosure);
        // What was built there names its own path.
        for folder in [checkout, place] {
            self.shown.retain(|path, _| !path.starts_with(folder));
            self.shown.insert(folder.to_owned(), checkout.to_owned());
            self.hidden
                .extend(private.iter().map(|path| folder.join(path)));
        }
    }

    fn show_system(&mut self) {
        for path in SYSTEM {
            self.show(Path::new(path));
        }
        for entry in std::fs::read_dir("/etc").into_iter().flatten().flatten() {
            if SETTINGS
                .iter()
                .any(|start| entry.file_name().to_string_lossy().starts_with(start))
            {
                self.show(&entry.path());
            }
        }
    }

    fn show_runtimes(&mut self) {
        for path in IN_HOME.split(' ') {
            self.show(&self.home.join(path));
        }
        for value in RUNTIME_VARIABLES.into_iter().filter_map(env::var_os) {
            for folder in env::split_paths(&value) {
                self.show(&folder);
            }
        }
        for folder in search_path() {
            self.show(&folder);
        }
    }

    /// The packages or the prefix that a program or a script belongs to, along each link to it.
    fn show_installation_of(&mut self, file: &Path) {
        let mut path = file.to_owned();
        for _ in 0..MAX_LINKS {
            let packages = path
                .ancestors()
                .filter(|above| above.ends_with("node_modules"))
                .last();
            let folder = path.parent().unwrap_or(&path);
            let prefix = folder
                .parent()
                .filter(|prefix| folder.ends_with("bin") && is_installation(prefix));
            if let Some(packages) = packages {
                self.show(packages);
            } else if let Some(prefix) = prefix {
                self.show(prefix);
                self.environments.insert(prefix.to_owned());
            } else if is_program(&path) {
                self.show(&path);
            }
            match path.read_link() {
                // A relative target starts from where the folder really is.
                Ok(target) => path = folder.canonicalize().unwrap_or(folder.into()).join(target),
                Err(_) => return,
            }
        }
    }

    fn show(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else {
            return;
        };
        let is_too_wide = self.home.starts_with(&real)
            || ["/tmp", "/var", "/run", "/etc"]
                .iter()
                .any(|wide| real == Path::new(wide));
        if path.is_absolute() && !is_too_wide && !real.starts_with(&self.project) {
            self.add_links_on(path, MAX_LINKS);
            self.shown.insert(real.clone(), real);
        }
    }

    fn add_links_on(&mut self, path: &Path, budget: usize) {
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if let (Ok(target), Some(budget)) = (real.read_link(), budget.checked_sub(1)) {
                self.add_links_on(&real.with_file_name(&target), budget);
                self.links.insert(real.clone(), target);
                real = real.canonicalize().unwrap_or(real);
            }
        }
    }
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default())).into_iter()
}

/// `~/.local` has a `bin` and a `lib` too, and much else.
fn is_installation(prefix: &Path) -> bool {
    prefix.join("lib").is_dir() && !prefix.ends_with(".local")
}
