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


def _walk(root: Path, hidden: bool) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git" and (hidden or name[0] != ".")]
        prefix = Path(parent).relative_to(root).as_posix()
        yield from (f"{prefix}/{name}".removeprefix("./") for name in names)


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
            name = choice.rpartition("/")[2].casefold()
            is_broad = not name.strip("*.") or re.fullmatch(r"\*\.\w+", name)
            if not is_broad and fnmatch.filter((secret.replace("*", "x") for secret in _SECRETS), name):
                return f"{pattern} matches files that may hold secrets"
        return None

    def expand(self, pattern: str) -> list[str] | None:
        """What a shell makes of a pattern, or None when that is too much to check."""
        found = list(itertools.islice(glob.iglob(pattern, root_dir=self.cwd), _MAX_MATCHES + 1))  # noqa: PTH207
        return None if len(found) > _MAX_MATCHES else sorted(found) or [pattern]

    def secrets_under(self, path: str, *, ignored: bool, hidden: bool) -> list[str] | None:
        """The secret files that a search of a directory reaches, or None when there are too many files to tell.

        `ignored` and `hidden` say whether it also reads what git ignores, and dotfiles.
        """
        top = self.resolve(path)
        names: Iterable[str] = _walk(top, hidden)
        if not ignored and repository_root(top):
            with suppress(GitError):
                names = unignored_files(top) or names  # Nothing: the directory itself is ignored.
        names = list(itertools.islice(names, MAX_SEARCHED + 1))
        if len(names) > MAX_SEARCHED:
            return None
        reached = (name for name in names if hidden or "/." not in f"/{name}")
        found = [top / name for name in reached if is_secret(name)]
        found += [ours for ours in self.own if ours.is_relative_to(top)]
        return sorted(map(self.show, found))


def may_match(pattern: str, path: str) -> bool:
    """Whether a search that is narrowed to a file pattern could take in this file. It errs toward yes."""
    name = path.rpartition("/")[2].casefold()
    choices = itertools.islice(_alternatives(pattern.casefold()), 64)
    return "!" in pattern or any(
        fnmatch.fnmatchcase(name, each.rpartition("/")[2] or "*") for each in choices
    )
