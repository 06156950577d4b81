import pytest
from hypothesis import given
from hypothesis import strategies as st

from api.resources.ui import LONGEST_PREVIEW
from api.ui.markdown import lay_out

MARKS = ["*", "`", "[", "](", ")", "![", "<", ">", "<sup>", "<b ", "\n", "\n\n", "- ", "|", "a"]


def test_a_screen_allows_no_inline_or_foreign_script(stack):
    page = stack.client.get("/jobs/%22%3E%3Cscript%3E")
    assert "script-src 'self';" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert page.text.count("<script") == page.text.count('<script type="module" src="/ui/') == 2


def test_a_preview_needs_a_key_where_the_api_does(whole_stack):
    assert whole_stack.client.post("/ui/preview", json={"markdown": "a"}).status_code == 401


def test_a_preview_past_the_limit_is_refused(stack):
    answer = stack.client.post("/ui/preview", json={"markdown": "a" * (LONGEST_PREVIEW + 1)})
    assert answer.status_code == 400


@pytest.mark.parametrize("markdown", ["[^1]: Note", "<div>Note</div>", "```\nNote", "- - Note"])
def test_no_text_vanishes_from_a_preview(markdown):
    assert any("Note" in step for step in lay_out(markdown).steps if isinstance(step, str))


@given(st.lists(st.sampled_from(MARKS), max_size=30).map("".join))
def test_html_in_markdown_gives_no_tag_of_its_own(markdown):
    tags = {step[0] for step in lay_out(markdown).steps if not isinstance(step, str)}
    assert "b" not in tags and all(tags)


@pytest.mark.parametrize(
    ("part", "carried"),
    [
        ("word " * 9 + "\n\n## Next\n\n```\na\n", "## Next\n\n```\na\n"),
        ("~~~~py\n" + "a\n\n" * 9, "~~~~py\n"),
        ("```\n" + "a\n" * 9 + "```\n", ""),
        ("> ```\n" + "> a\n" * 9, "> ```\n"),
        ("|a|\n|-|\n" + "|b|\n" * 9, "|a|\n|-|\n"),
        ("1. word word word\n2. b\n   - c\n", "2. b\n   - c\n"),
        ("word " * 9, ""),
        ("\n", ""),
    ],
)
def test_a_block_that_is_cut_goes_on_in_the_next_part(part, carried):
    assert lay_out(part, is_cut=True).carried == carried


def test_what_there_is_no_time_to_parse_stays_text():
    assert lay_out("a *b* ![c](d)", cpu_seconds=0).steps == [("p", {}), "a *b* ![c](d)", ("/", "p")]
