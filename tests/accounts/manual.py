"""The manual's tables that come from the catalog. `python -m tests.accounts.manual` rewrites them."""

import re
from pathlib import Path

from oar_ls.core.accounts.settings import own_settings
from oar_ls.core.accounts.values import shown
from oar_ls.providers import catalog
from oar_ls.providers.base import Config

DOCS = Path(__file__).parents[2] / "docs"
ABILITIES = {
    "modes": "Modes",
    "local": "Changes, undo and our agent tools",
    "steer": "Steer a running turn",
    "questions": "Question cards",
    "tasks": "Background task panel",
    "subagents": "Subagent viewer",
    "stop_subagent": "Stop one subagent",
    "context": "Context gauge",
    "compaction": "Automatic compaction",
    "images": "Images",
    "files": "Other attachments",
}
WORDS = {
    True: "yes",
    False: "no",
    "none": "no",
    "instruction": "instruction only",
    "total": "one figure",
    "settable": "window can be set",
    "hidden": "not shown",
    "inline": "up to 5 MB",
    "always": "any size",
    "path": "as paths",
}


def table(header, *rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def variants(row):
    """Its capabilities by default, and under each choice or model that changes them."""
    defaults = {setting.id: setting.default for setting in row.settings if setting.default is not None}

    def under(values, model=row.default_model):
        return row.capabilities(Config(provider=row.id, values=defaults | values, data=Path()), model)

    others = {choice.label: under({each.id: choice.id}) for each in row.settings for choice in each.choices}
    return under({}), others | {model.name: under({}, model.id) for model in row.models}


def capabilities():
    columns = {}
    for row in (*catalog.ROWS, catalog.agent_row("agent", "Any ACP agent", ["agent"], {})):
        usual, others = variants(row)
        cells = []
        for ability in ABILITIES:
            said = {label: getattr(each, ability) for label, each in {"": usual, **others}.items()}
            words = {label: WORDS.get(value, value) for label, value in said.items()}
            exceptions = [f"{label}: {word}" for label, word in words.items() if word != words[""]]
            cells.append("; ".join([words[""], *exceptions]))
        columns.setdefault(tuple(cells), []).append(row.name)
    return table(["", *map(", ".join, columns.values())], *zip(ABILITIES.values(), *columns, strict=True))


def settings():
    rows = []
    for row in catalog.ROWS:
        for setting in own_settings(row):
            if setting.id not in ("enabled", "model", "program"):
                choices = ", ".join(f"`{choice.id}`" for choice in setting.choices)
                notes = [
                    setting.description,
                    choices and f"One of {choices}.",
                    setting.minimum and f"At least {setting.minimum:,}.",
                    setting.variable and f"Usual variable: `{setting.variable}`.",
                ]
                key = "not in the file" if setting.kind == "secret" else f"`{setting.id}`"
                default = "" if setting.default is None else f"`{shown(setting.default)}`"
                rows.append([f"`{row.id}`", setting.label, key, default, " ".join(filter(None, notes))])
    return table(["Provider", "Field", "Key", "Default", "Notes"], *rows)


def generated():
    """Each page, and its text with the table brought up to date."""
    for name, make in (("providers.md", capabilities), ("settings.md", settings)):
        before, _, after = re.split(
            r"(?s)(?<=<!-- generated -->\n)(.*)(?=<!-- end -->)", (DOCS / name).read_text("utf-8")
        )
        yield DOCS / name, f"{before}\n{make()}\n{after}"


if __name__ == "__main__":
    for path, text in generated():
        path.write_text(text, "utf-8")
