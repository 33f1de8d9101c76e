"""Git repositories on loopback, served by git's own HTTP backend."""

import json
import os
import subprocess
from urllib.parse import urlsplit

import images
import pytest
from indexes import admits, encoded, source_tree, with_login
from program import require, tool
from registries import Exchange

# None of the user's settings, and the same commit ids in every run.
AUTHOR = {"NAME": "Tests", "EMAIL": "tests@example.test", "DATE": "2026-01-01T00:00:00Z"}
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in AUTHOR.items()},
}


def python_project(name, version, requires=(), extras=None):
    """The files of a project with static metadata. `extras` maps each name to its requirements."""
    extras = extras or {}
    optional = [_only_with(extra, each) for extra, requirements in extras.items() for each in requirements]
    files = source_tree(name, version, requires=[*requires, *optional])
    lines = ["", "[project]", f'name = "{name}"', f'version = "{version}"', f"dependencies = {json.dumps([*requires])}"]
    lines += ["", "[project.optional-dependencies]"]
    lines += [f'"{extra}" = {json.dumps([*requirements])}' for extra, requirements in extras.items()]
    files["pyproject.toml"] += "".join(f"{line}\n" for line in lines).encode()
    return files


def _only_with(extra, requirement):
    wanted, _, marker = requirement.partition(";")
    return f"{wanted.strip()} ; " + (f"({marker.strip()}) and " if marker else "") + f'extra == "{extra}"'


class Repository:
    def __init__(self, folder, url, branch, login):
        self.folder, self.url, self.login = folder, url, login
        self.url_with_login = with_login(url, login)
        folder.mkdir(parents=True)
        self.git("init", f"--initial-branch={branch}")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        """Runs git in the repository that is served."""
        return tool("git", *arguments, cwd=self.folder, env=ENVIRONMENT).strip()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def commit(self, files):
        """Lays the files over the last commit's, and returns the new id. None removes a file."""
        for path, content in encoded(files).items():
            (self.folder / path).unlink(missing_ok=True)
            if content is not None:
                images.write_tree(self.folder, {path: content})
            if isinstance(content, bytes) and content.startswith(b"#!"):
                (self.folder / path).chmod(0o755)
        self.git("add", "--force", "--", *files)
        self.git("commit", "--allow-empty", "--message=Change")
        return self.head

    def tag(self, name, annotated=True):
        """Tags the head, moving the tag if it exists. Returns the commit's id, not the tag's."""
        self.git("tag", "--force", *([f"--message={name}"] if annotated else []), name)
        return self.head

    def add_submodule(self, path, other):
        """Commits the other's head at that path, and returns the new id."""
        for key, value in {"path": path, "url": other.url}.items():
            self.git("config", "--file=.gitmodules", f"submodule.{path}.{key}", value)
        (self.folder / path).mkdir(parents=True, exist_ok=True)
        self.git("update-index", "--add", "--cacheinfo", f"160000,{other.head},{path}")
        self.git("add", ".gitmodules")
        return self.commit({})


class GitExchange(Exchange):
    """Keeps the body as bytes: git compresses a long one."""

    disable_nagle_algorithm = True

    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, dict(self.headers)))
        self.server.answer(self)

    do_GET = do_POST = handle_any


class GitServer:
    def __init__(self, folder, serve):
        self.folder = folder
        self.repositories = {}
        self.server = serve(self._answer)
        self.server.RequestHandlerClass = GitExchange
        self.origin = self.server.url

    @property
    def requests(self):
        return [path for path, _ in self.server.seen]

    def repository(self, name, files, branch="main", login=None):
        """A repository with one commit, at ORIGIN/NAME.git and at ORIGIN/NAME. The name may have slashes."""
        made = Repository(self.folder / name, f"{self.origin}/{name}.git", branch, login)
        made.commit(files)
        self.repositories[name] = made
        return made

    def _answer(self, exchange):
        url = urlsplit(exchange.path)
        service = "/info/refs" if url.path.endswith("/info/refs") else "/git-upload-pack"
        repository = self.repositories.get(url.path.removesuffix(service).strip("/").removesuffix(".git"))
        if not repository or not url.path.endswith(service):
            return exchange.reply(404)
        if not admits(exchange, repository.login):
            return None
        request = {
            "GIT_PROJECT_ROOT": str(repository.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": f"/.git{service}",
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": exchange.command,
            "CONTENT_TYPE": exchange.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": exchange.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": exchange.headers.get("Git-Protocol", ""),
        }
        # It fails for a commit that it lacks, and the output tells the client so.
        result = subprocess.run(
            ["git", "http-backend"], env=ENVIRONMENT | request, input=exchange.body, capture_output=True, check=False
        )
        head, _, body = result.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return exchange.reply(int(headers.pop("Status", "200")[:3]), body, headers)


@pytest.fixture
def git_server(serve, tmp_path_factory):
    require("git")
    return GitServer(tmp_path_factory.mktemp("git"), serve)
