from hypothesis import given
from hypothesis import strategies as st

from oar_ls.core.changes.text import Difference, merge

texts = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"\xff\r", b"c\n" * 8, b"d"]), max_size=20).map(
    b"".join
)


@given(texts, texts)
def test_all_hunks_lead_from_one_text_to_the_other(before, after):
    difference = Difference(before, after)
    assert difference.without(()) == after
    assert difference.without(range(len(difference.hunks))) == before


@given(
    st.dictionaries(st.integers(0, 14), st.tuples(st.booleans(), st.sampled_from(["", "{}\n", "{}\n{}\n"])))
)
def test_changes_in_different_places_merge(changes):
    def text(*sides):
        lines = [f"{number}\n" for number in range(30)]
        for place, (side, new) in changes.items():
            if side in sides:
                lines[2 * place] = new.replace("{}", f"new {place}")
        return "".join(lines).encode()

    assert merge(text(), text(True), text(False)) == text(True, False)


def test_changes_that_touch_do_not_merge():
    assert merge(b"a\nb\n", b"A\nb\n", b"a\nB\n") is None
    assert merge(b"a\n", b"a\nx\n", b"a\ny\n") is None
    assert merge(b"\0\n\n\n", b"\0a\n\n\n", b"\0\n\nb\n") is None


def test_a_patch_marks_a_missing_last_newline():
    assert Difference(b"", b"a").patch(0) == "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n"
