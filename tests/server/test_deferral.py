import dataclasses
import subprocess
import sys

from oar_ls.deferral import deferred


def test_a_class_is_built_once_on_first_use_and_others_at_once():
    built = []

    def build(cls):
        built.append(cls.__name__)
        dataclasses.dataclass(cls)

    with deferred(dataclasses, "dataclass", package=__name__, fields="__dataclass_fields__", build=build):

        @dataclasses.dataclass
        class Point:
            x: int
            tags: list[str] = dataclasses.field(default_factory=list)

        @dataclasses.dataclass
        class Size:
            width: int

        @dataclasses.dataclass(frozen=True)
        class Name:
            text: str

    assert built == []
    assert {Name("a"), Name("a")} == {Name("a")}
    assert Point(1) == Point(x=1, tags=[]) != Point(2)
    assert [field.name for field in dataclasses.fields(Size)] == ["width"]
    assert built == ["Point", "Size"]


def test_the_converter_builds_few_of_lsprotocols_classes():
    program = """
from oar_ls.server.lsp_types import converter, types
params = converter().structure({"textDocument": {"uri": "file:///a"}}, types.DidCloseTextDocumentParams)
assert params.text_document.uri == "file:///a"
classes = [each for each in vars(types).values() if isinstance(each, type)]
print(sum(isinstance(vars(each).get("__attrs_attrs__"), tuple) for each in classes))
"""
    assert 2 <= int(subprocess.check_output([sys.executable, "-c", program])) < 30
