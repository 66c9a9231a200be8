"""What a path is to the policy: inside the folder or not, secret, or configuration."""

import fnmatch
import glob
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from oar_ls.core.git import GitError, repository_root, unignored_files
from oar_ls.providers.configuration import AGENT_FILES, AGENT_LOGINS

MAX_SEARCHED = 200_000
"""A search through more files than this is not looked over, and asks."""
_MAX_MATCHES = 5_000

_SECRETS = (
    *(".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", "*.tfvars", "*.tfstate"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".vault-token"),
    *("credentials", "credentials.json", ".credentials.json", "credentials.toml", "kubeconfig"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml"),
    *("client_secret*.json", "service-account*.json"),
)
_SECRET_PLACES = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".secrets", ".docker/config.json", "gh/hosts.yml"),
    *AGENT_LOGINS,
)
_CONFIGURATION = (
    *(".git", ".gitconfig", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml"),
    *("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".vscode", ".nvim.lua", ".nvimrc", ".exrc"),
    *AGENT_FILES,
)


def _anywhere(places: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"(?:^|/)(?:{'|'.join(map(re.escape, places))})(?:/|$)")


_SECRET_NAME = re.compile("|".join(map(fnmatch.translate, _SECRETS)))
_SECRET_PLACE = _anywhere(_SECRET_PLACES)
_CONFIGURATION_PLACE = _anywhere(_CONFIGURATION)
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def _folded(path: str | Path) -> str:
    """Spelled so that names which some file system takes for one are equal."""
    text = str(path).replace("\\", "/")
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return re.sub(r"(?<=[^./])[. ]+(?=/|$)|::\$data$", "", text.casefold())


def is_secret(path: str | Path) -> bool:
    """Goes by the name alone. Check a link's target too."""
    text = _folded(path)
    name = text.rpartition("/")[2].removesuffix("~").removesuffix(".bak").removesuffix(".backup")
    return bool(_SECRET_PLACE.search(text) or (_SECRET_NAME.match(name) and not name.endswith(_TEMPLATES)))


def is_pattern(path: str) -> bool:
    return any(mark in path for mark in "*?[{")


def _alternatives(pattern: str) -> Iterator[str]:
    """Spells out `{a,b}`."""
    if group := re.search(r"\{([^{}]*)\}", pattern):
        for choice in group[1].split(","):
            yield from _alternatives(pattern[: group.start()] + choice + pattern[group.end() :])
    else:
        yield pattern


def _walk(root: Path, search: "Search") -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if search.enters(name)]
        prefix = Path(parent).relative_to(root).as_posix()
        yield from (f"{prefix}/{name}".removeprefix("./") for name in names)


@frozen(kw_only=True)
class Search:
    """Reading every file under a directory."""

    ignored: bool
    """It enters the directories that git ignores."""
    hidden: bool
    only: Sequence[str] = ()
    """File patterns that narrow it."""
    skipped: Sequence[str] = ()
    """The names of directories that it stays out of."""

    @classmethod
    def by_ripgrep(cls, globs: Sequence[str], *, hidden: bool, ignored: bool = False) -> "Search":
        """What a glob matches is searched even when hidden or ignored. One with no extension matches directories."""
        only = [glob for glob in globs if not glob.startswith("!")]
        enters = any(not re.search(r"\.[\w{},]+$", glob) for glob in only)
        return cls(ignored=ignored or enters, hidden=hidden or bool(only), only=only)

    def enters(self, name: str) -> bool:
        is_skipped = name == ".git" or (name in self.skipped and not is_pattern(name))
        return not is_skipped and (self.hidden or name[0] != ".")

    def takes_in(self, path: str) -> bool:
        """It errs toward yes."""
        if not self.hidden and "/." in f"/{path}":
            return False
        name = path.rpartition("/")[2].casefold()
        patterns = [
            each for glob in self.only for each in itertools.islice(_alternatives(glob.casefold()), 65)
        ]
        if not patterns or len(patterns) > 64 or any("\\" in each or "[" in each for each in patterns):
            return True
        return any(fnmatch.fnmatchcase(name, each.rpartition("/")[2] or "*") for each in patterns)


@frozen
class Folder:
    """The conversation's folder, as seen from the directory that a call works in. Both are real paths."""

    root: Path
    cwd: Path
    readable: Sequence[Path] = ()
    own: Sequence[Path] = ()
    """Our settings and data, which count as outside the folder wherever they are."""

    def resolve(self, path: str) -> Path:
        return Path(os.path.realpath(self.cwd / os.path.expanduser(path)))  # noqa: PTH111 - it never raises

    def show(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def reading(self, path: str) -> str | None:
        """Why reading this is more than a read in the folder, if it is."""
        real = self.resolve(path)
        if any(real.is_relative_to(ours) for ours in self.readable):
            return None
        if is_secret(self.show(real)) or is_secret(self.show(self.cwd / path)):
            return f"{path} may hold secrets"
        return None if self._holds(real) else f"{path} is outside the folder"

    def _holds(self, real: Path) -> bool:
        return real.is_relative_to(self.root) and not any(map(real.is_relative_to, self.own))

    def editing(self, path: str) -> str | None:
        """Why writing this is more than an edit in the folder, if it is."""
        real = self.resolve(path)
        if not self._holds(real):
            return f"{path} is outside the folder"
        if any(_CONFIGURATION_PLACE.search(_folded(self.show(each))) for each in (real, self.cwd / path)):
            return f"{path} configures git, an agent, the editor or a hook"
        return self.reading(path)

    def matching(self, pattern: str) -> str | None:
        """The same as `reading`, for a pattern. It counts when it leaves the folder or aims at secrets."""
        choices = list(itertools.islice(_alternatives(pattern), 65))
        if len(choices) > 64:
            return f"{pattern} is too broad to check"
        for choice in choices:
            if concern := self.reading(choice):
                return concern
            if ".." in re.split(r"[*?\[]", choice, maxsplit=1)[-1].split("/") and is_pattern(choice):
                return f"{pattern} may lead outside the folder"
            if is_secret(re.sub(r"\*+$", "", choice.rpartition("/")[2])):
                return f"{pattern} matches files that may hold secrets"
        return None

    def expand(self, pattern: str) -> list[str] | None:
        """What a shell makes of a pattern, or None when that is too much to check."""
        found = list(itertools.islice(glob.iglob(pattern, root_dir=self.cwd), _MAX_MATCHES + 1))  # noqa: PTH207
        return None if len(found) > _MAX_MATCHES else sorted(found) or [pattern]

    def secrets_under(self, path: str, search: Search) -> list[str] | None:
        """The secret files that a search of a directory reaches, or None when there are too many files to tell."""
        top = self.resolve(path)
        names: Iterable[str] = _walk(top, search)
        if not search.ignored and repository_root(top):
            # With no files, the directory is itself ignored, and all of it is searched.
            with suppress(GitError):
                names = unignored_files(top, strays=bool(search.only)) or names
        names = list(itertools.islice(names, MAX_SEARCHED + 1))
        if len(names) > MAX_SEARCHED:
            return None
        found = [top / name for name in names if is_secret(name) and search.takes_in(name)]
        found += [ours for ours in self.own if ours.is_relative_to(top)]
        return sorted(map(self.show, found))
