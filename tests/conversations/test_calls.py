import pytest

from oar_ls.core.conversations.calls import diffs
from oar_ls.providers.requests import FileEdit

BEFORE, AFTER = "KEPT=one\nTOKEN=two\n", "KEPT=one\nTOKEN=new\n"


def test_a_diff_shows_the_lines_around_a_change(tmp_path):
    (diff,) = diffs([FileEdit("notes.txt", BEFORE, AFTER)], str(tmp_path))
    assert diff.patch == "@@ -1,2 +1,2 @@\n KEPT=one\n-TOKEN=two\n+TOKEN=new"


@pytest.mark.parametrize(
    "edit",
    [
        FileEdit(".env", BEFORE, AFTER),
        FileEdit("link", BEFORE, AFTER),
        FileEdit(".env", patch="@@ -1,2 +1,2 @@ KEPT=one\n KEPT=one\n-TOKEN=two\n+TOKEN=new"),
    ],
)
def test_a_secret_files_old_text_is_kept_out_of_its_diff(tmp_path, edit):
    (tmp_path / "link").symlink_to(".env")
    assert diffs([edit], str(tmp_path))[0].patch == "-(hidden)\n+TOKEN=new"
