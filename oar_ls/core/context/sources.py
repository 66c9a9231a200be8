"""The text of `@diff` and `@diagnostics`."""

from collections.abc import Iterable
from pathlib import Path

from oar_ls.core.context.limits import MAX_DIAGNOSTICS, MAX_DIFF
from oar_ls.core.git import GitError, fields, git, own_settings, repository_root
from oar_ls.core.policy import is_secret
from oar_ls.protocol.editor import Diagnostic
from oar_ls.protocol.errors import OarError

_SEVERITIES = ("error", "warning", "information", "hint")
_MAX_NAMED = 200


def uncommitted(folder: Path) -> str:
    """The folder's changes since the last commit, without secret files. It blocks."""
    if not repository_root(folder):
        raise OarError("attachmentMissing", "@diff needs a git repository, and this folder is in none.")
    try:
        # The repository's own filters are programs, and the folder may not be trusted.
        settings = {key: "" for key in own_settings(folder) if key.startswith("filter.")}
        if any("=" in key for key in settings):
            raise GitError("the repository has a filter that cannot be switched off")
        heads = git(folder, "rev-list", "--max-count=1", "--ignore-missing", "HEAD")
        base = (heads or git(folder, "hash-object", "-t", "tree", "--stdin")).decode().strip()
        diff = ("diff-index", "--relative", "--ignore-submodules=dirty", base)
        secrets = list(filter(is_secret, fields(git(folder, *diff, "--name-only", "-z", settings=settings))))
        left_out = (f":(exclude,literal){name}" for name in secrets)
        patch = git(folder, *diff, "--patch", "-M", "--", ".", *left_out, settings=settings)
        untracked = fields(git(folder, "ls-files", "-z", "--others", "--exclude-standard"))
    except GitError as error:
        raise OarError("attachmentMissing", f"@diff could not be read: {error}.") from error
    text = patch.decode(errors="replace")
    if len(text) > MAX_DIFF:
        text = f"{text[:MAX_DIFF]}\n[The diff is cut here, at {MAX_DIFF:,} of {len(text):,} characters.]\n"
    for heading, names in (("Left out, as they may hold secrets", secrets), ("New and untracked", untracked)):
        if names:
            more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
            text += f"\n{heading}: {', '.join(names[:_MAX_NAMED])}{more}\n"
    return text.encode(errors="replace").decode() or "There are none."


def listed(diagnostics: Iterable[Diagnostic], folder: Path, under: Path | None = None) -> str:
    """A line for each that is in the folder, worst first. Those of secret files may quote them, and are left out."""
    rows = []
    root, scope = folder.resolve(), (under or folder).resolve()
    real: dict[str, Path] = {}
    for each in diagnostics:
        if each.path not in real:
            real[each.path] = (folder / each.path).resolve()
        path = real[each.path]
        if path.is_relative_to(root) and path.is_relative_to(scope) and not is_secret(path):
            name = path.relative_to(root).as_posix()
            source = f" ({each.source})" if each.source else ""
            line = f"{name}:{each.line}: {each.severity}: {each.message[:1000]}{source}"
            rows.append((_SEVERITIES.index(each.severity), name, each.line, line))
    lines = [row[-1] for row in sorted(rows)[:MAX_DIAGNOSTICS]]
    if len(rows) > MAX_DIAGNOSTICS:
        lines.append(f"[{len(rows) - MAX_DIAGNOSTICS} more are not shown.]")
    return "\n".join(lines) or "The editor reports no problems."
