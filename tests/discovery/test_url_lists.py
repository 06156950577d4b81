import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing.problems import Problem
from lacewing.url_lists import read_url_list

A, B = "https://a.test/é", "https://b.test/x?y=1"


def read(text):
    return read_url_list(text.encode() if isinstance(text, str) else text)


@pytest.mark.parametrize(
    "saved",
    [
        f"{A}\n{B}",
        f"\ufeff\r\n  {A} \r\n\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"{A}\n{B}".encode("utf-16"),
        f"# to read\n{A}  # first\n# https://old.test/\n{B}",
        f"My pages\n\n- {A}\n- <{B}>",
        f'"URL"\n"{A}"\n"{B}"',
        f'"{A}",\n"{B}",\n',
        f'"{A}\n{B}\n',
        f"{A}, {B}",
        f"{A} {B}",
        f"url\n{A}\nurl\n{B}",
        f"url,title\n{A},One\n,\n{B},Two",
        f"Export of https://a.test/\nSite:,a.test\n\nTitle,Address\nOne,{A}\nNode.js,{B}",
        f'sep=;\ntitle;url\n"One, and\n# a half";{A}\nTwo;{B}',
        f"#,Image URL,Page URL\n1,https://c.test/1,{A}\n2,https://c.test/2,{B}",
        f"# url,title\n{A},One\n{B},Two",
        f"Adresse;Titel\n{A};Eins\n{B};Zwei",
        f"1\t{A}\tlink\n2\t{B}\tlink",
        f"{A},The first\n{B},Second",
        f"{A};1,5 kg\n{B};2,5 kg",
        f"| Name | URL |\n|---|---|\n| One | {A} |\n| Two | {B} |",
        f"```csv\nurl\n{A}\n{B}\n```",
    ],
)
def test_lists_as_people_save_them(saved):
    assert read(saved) == [A, B]


def test_a_bad_url_keeps_its_place():
    entries = ["htp://a.test", A, "not a url", "ftp://a.test/", "a.test/bare", A]
    assert read("\n".join(entries)) == entries
    assert read(f"url,title\noops,One\n,Two\n{A},Three") == ["oops", "", A]


def test_separators_inside_urls_stay():
    urls = ["https://a.test/@1.5,2.5", "https://a.test/a;b", "https://a.test/a b", B]
    assert read("\n".join(urls)) == urls
    assert read(f"url\n{urls[0]}") == urls[:1]
    assert read(f"{urls[0]}\n{B}") == [urls[0], B]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (f"{A},One\n{B},Two", "second column"),
        (f"from,to\n{A},{B}\n{B},{A}", "Columns 1 and 2"),
        ("name,age\nAda,36", "no URLs"),
        ("", "no URLs"),
        (A.encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04\x14\x00\x06", "workbook"),
    ],
)
def test_an_unclear_file_gets_a_message(saved, cause):
    with pytest.raises(Problem, match=cause):
        read(saved)


@given(
    st.lists(st.tuples(st.text('ab ,;"\n'), st.text("ab,;|=")), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_table_with_a_header_is_read(rows, delimiter, quoting):
    rows = [(title, f"https://a.test/{path}") for title, path in rows]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([("title", "url"), *rows])
    assert read(saved.getvalue()) == [url for _, url in rows]


@given(st.lists(st.sampled_from([A, "url", "a.test", "x", *'\n,;\t"# |'])).map("".join))
def test_any_text_gives_a_list_or_a_message(text):
    try:
        assert read(text)
    except Problem as problem:
        assert problem.hint
