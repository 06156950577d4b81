"""Tabs, forms, buttons, decorated code and icons."""

import json

import pytest

from lacewing import read
from lacewing.page import Page
from tests.reading.test_markdown import URL, cases, markdown

PAIRED = "**Linux**\n\nAs root.\n\n**Windows**\n\nNo."
TABS = {
    "by aria-controls, in another order": (
        "<div role=tablist><button role=tab aria-controls=a>Linux</button>"
        "<button role=tab aria-controls=b>Windows</button></div>"
        "<div id=b>No.</div><div id=a hidden>As root.</div>",
        "**Windows**\n\nNo.\n\n**Linux**\n\nAs root.",
    ),
    "by fragment": (
        "<div><ul class='nav nav-tabs'><li><a href=#a>Linux</a><li><a href=#b>Windows</a></ul>"
        "</div><div><div id=a>As root.</div><div id=b style=display:none>No.</div></div>",
        PAIRED,
    ),
    "by position": (
        "<ul role=tablist><li role=tab>Linux<li role=tab>Windows</ul>"
        "<div><div role=tabpanel>As root.</div><div role=tabpanel hidden>No.</div></div>",
        PAIRED,
    ),
    "panels beside the row": (
        "<div class=tab-buttons><button>Linux</button><button>Windows</button></div>"
        "<div class=tab-pane>As root.</div><div class=tab-pane>No.</div>",
        PAIRED,
    ),
    "radio buttons": (
        "<div class=tabs><input type=radio checked><label>Linux</label><input type=radio>"
        "<label>Windows</label></div><div><div>As root.</div><div>No.</div></div>",
        PAIRED,
    ),
    "a panel that is not there": (
        "<div role=tablist><span role=tab id=a>Linux</span><span role=tab id=b>Windows</span></div>"
        "<div aria-labelledby=a>As root.</div>",
        "Linux Windows\n\n**Linux**\n\nAs root.",
    ),
    "links to other pages": (
        "<ul class=tabs><li><a href=/a>A</a><li><a href=/b>B</a></ul>"
        "<div class=panel>a</div><div class=panel>b</div>",
        "- [A](https://site.example/a)\n- [B](https://site.example/b)\n\na\n\nb",
    ),
}
SHADOWS = {
    "slots": (
        "<x-a><template shadowrootmode=open><h1><slot name=t>None</slot></h1><x-b>"
        "<template shadowrootmode=open><p>a</p><slot></slot></template><slot></slot></x-b>"
        "<slot name=u>c</slot></template><span slot=t>Title</span><p>b</p></x-a>",
        "# Title\n\na\n\nb\n\nc",
    ),
}
FIELDS = {
    "text": ("<label>Name:</label><input value='*Ann*'>", "Name: \\*Ann\\*"),
    "lines": ("<textarea>a\nb</textarea>", "a  \nb"),
    "chosen": ("<select><option>A<option selected>B</select>", "B"),
    "first by default": ("<select><option>A<option>B</select>", "A"),
    "prompt": ("Size<select><option value=''>Choose<option>B</select>", "Size"),
    "several": ("<select multiple><option selected>A<option>B<option selected>C</select>", "A, C"),
    "boxes": (
        "<form><p><input type=checkbox checked><label>A</label><p><label><input type=radio>B",
        "[x] A\n\n[ ] B",
    ),
    "switch of a menu": ("<input type=checkbox class=menu-toggle><label>Menu</label>", "Menu"),
    "secrets": (
        "a<input type=PASSWORD value=x><input type=hidden value=x><input hidden value=x>"
        "<input name=new_password value=x><input autocomplete=cc-number value=x>",
        "a",
    ),
}
CODE = {
    "file name": (
        "<table class=highlighttable><tr><th>a.yml<tr><td class=linenos>1<td><pre>b: 1</pre>",
        "**a.yml**\n\n```\nb: 1\n```",
    ),
    "file name in pre": (
        "<pre><span class=filename>a.c</span><code>int a;</code></pre>",
        "**a.c**\n\n```\nint a;\n```",
    ),
    "file name as a token": ("<pre>cat <span class=filename>a.c</span></pre>", "```\ncat a.c\n```"),
    "diff": (
        "<pre><div class=l>a</div><div class='l del'><div>b</div></div><div class='l ins'>c</div>",
        "```\n a\n-b\n+c\n```",
    ),
    "diff with its signs": (
        "<pre><span class='line del'>-b</span>\n<span class='line add'>+c</span></pre>",
        "```\n-b\n+c\n```",
    ),
    "lines in pre": (
        "<pre><code>a</code><code> b</code><code>c</code></pre>",
        "```\na\n b\nc\n```",
    ),
    "lines in a box": (
        "<div class=snippet><code>a</code> <code> b</code></div>",
        "```\na\n b\n```",
    ),
    "lines by style": (
        "<code style=display:block>a</code><code style=display:block>b</code>",
        "```\na\nb\n```",
    ),
}


@cases(TABS | SHADOWS | FIELDS | CODE)
def test_markdown(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("button", "is_kept"),
    [
        ("<button class=btn disabled>Sold out</button>", True),
        ("<button class=btn><span>GET</span> <span>/boats</span></button>", True),
        ("<button class=btn aria-expanded=false>Delivery</button>", True),
        ("<button class=btn>Share</button>", False),
        ("<button class=next disabled>Next</button>", False),
    ],
)
def test_a_button_is_content_if_it_informs(button, is_kept):
    text = read(f"<main><h1>Boats</h1><p>They are of larch on oak.</p>{button}</main>").text
    assert (text != "Boats\n\nThey are of larch on oak.") == is_kept


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<img src=/yes.svg alt=True>", "True"),
        ("<img src=/flag.png>", "https://site.example/flag.png"),
        ("<svg aria-label=Included></svg>", "Included"),
        ("<svg></svg><span class=sr-only>Not included</span>", "Not included"),
        ("<i class='fa-solid fa-check'></i>", "✓"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<svg><use href=#icon-lock></use></svg>", "lock"),
        ("<span class=spacer></span>", ""),
    ],
)
def test_a_cell_with_only_a_picture_has_a_value(cell, value):
    page = read(
        f"<table><tr><th>Plan<th>Has<tr><td>Free<td>{cell}</table>", URL, formats=["tables"]
    )
    assert page.tables[0].rows == [["Free", value]]


def test_a_table_lists_its_links():
    html = "<table><tr><th>A<th><a href=/b>B</a><tr><td>see <a href=/c>the <b>map</b></a><td>d"
    page = read(html, URL, formats=["tables"])
    assert page.to_dict()["tables"][0]["links"] == [
        {"row": None, "column": 1, "text": "B", "url": "https://site.example/b"},
        {"row": 0, "column": 0, "text": "the map", "url": "https://site.example/c"},
    ]
    assert Page.from_dict(json.loads(json.dumps(page.to_dict()))) == page
