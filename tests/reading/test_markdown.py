"""Markup in, Markdown out, with no choice of main content in between."""

import pytest

from lacewing import read

URL = "https://site.example/docs/page"


def markdown(html, **options):
    return read(f"<body>{html}", URL, only_main_content=False, **options).markdown


def cases(table):
    return pytest.mark.parametrize(("html", "expected"), table.values(), ids=table)


INLINE = {
    "space inside a marker": ("a<b> b </b>c", "a **b** c"),
    "adjacent styles": ("<b>a</b><strong>b</strong>", "**ab**"),
    "style within itself": ("<i>a <em>b</em></i>", "*a b*"),
    "marker that cannot close": ("<b>Note:</b>text", "Note:text"),
    "style over blocks": ("<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"),
    "struck out": ("<del>$9</del> $7", "~~$9~~ $7"),
    "power": ("10<sup>3</sup> H<sub>2</sub>O", "10<sup>3</sup> H<sub>2</sub>O"),
    "backtick in code": ("<code>a`b</code>", "`` a`b ``"),
    "code is not escaped": ("<code>*a* &lt;b&gt;</code>", "`*a* <b>`"),
    "link in code": ("<code><a href=f>f()</a></code>", "[`f()`](https://site.example/docs/f)"),
    "line break": ("a<br>b", "a  \nb"),
    "two breaks": ("a<br> <br>b", "a\n\nb"),
    "break inside a marker": ("<b>a<br></b>b", "**a**  \nb"),
    "newlines that are shown": (
        "<div style='white-space: pre-wrap'>a\n<i>b\nc</i>\n\nd</div><p>e\nf",
        "a  \n*b  \nc*\n\nd\n\ne f",
    ),
    "newlines shown by class": ("<p><span class=whitespace-pre-line>a\nb</span>\nc", "a  \nb c"),
    "newlines no longer shown": (
        "<p style='WHITE-SPACE:pre'>a\n<span style='white-space:normal'>b\nc</span>\nd",
        "a  \nb c  \nd",
    ),
    "shown newlines in a formula": (
        "<p class=pre-wrap>a\n\\(x^2\n\n+ \\pi\\)\nb",
        "a  \n$x^2 + \\pi$  \nb",
    ),
    "spans apart that show newlines": (
        "<div><span class=a>id</span><span class=pre-wrap>string</span></div>",
        "id string",
    ),
    "definition over two lines": ("[a<br>b]: /url", "\\[a  \nb]: /url"),
    "soft hyphen": ("foot&shy;path", "footpath"),
    "ruby": ("<ruby>茶<rp>(</rp><rt>ちゃ</rt><rp>)</rp></ruby>", "茶(ちゃ)"),
    "spans apart": ("<div><span class=a>id</span><span class=b>string</span></div>", "id string"),
    "word cut by spans": ("<p><span class=a>foot</span><span class=b>path</span>", "footpath"),
    "code apart": ("<div><code>U+41</code><code>0x41</code></div>", "`U+41` `0x41`"),
    "label before a sentence": ("<em class=title>Fast</em>It is", "*Fast* It is"),
    "question before its answer": (
        "<b>Why?</b>To see <b>Java</b>Script",
        "**Why?** To see **Java**Script",
    ),
    "drop cap": ("<div><span class=a>T</span><span class=b>he end</span></div>", "The end"),
    "links apart": (
        "<a href=/a>a</a><a href=/b>b</a>",
        "[a](https://site.example/a) [b](https://site.example/b)",
    ),
    "script link": ("<a href=' JaVa\tscript:alert(1)'>a</a>", "a"),
    "paired parentheses": ("<a href='/A_(b)'>a</a>", "[a](https://site.example/A_(b))"),
    "icon name": ("<i class=material-icons>home</i> Home", "Home"),
    "quotation": ("<q>go</q> or <q>«stay»</q>", "“go” or «stay»"),
    "AMP image": ("b <amp-img src=/a.png alt=a></amp-img>", "b ![a](https://site.example/a.png)"),
    "emoji image": ("ok <img class=emoji alt=🙂 src=s.png>", "ok 🙂"),
}
ESCAPING = {
    "harmless signs": (
        "a_b 2 * 3 [1] a &lt; b AT&amp;T ~5 C:\\dir #1",
        "a_b 2 * 3 [1] a < b AT&T ~5 C:\\dir #1",
    ),
    "emphasis": ("*a* __b__", r"\*a\* \_\_b\_\_"),
    "tag": ("&lt;img src=x&gt;", r"\<img src=x>"),
    "tag over elements": ("&lt;<span>img</span> <b>x</b>&gt;", r"\<img **x**>"),
    "link": ("[a](b)", r"[a\](b)"),
    "image from a link": ("Hi!<a href=/a>a</a>", r"Hi\![a](https://site.example/a)"),
    "backslash at a link's end": ("<a href=/a>a\\ </a>b", r"[a\\](https://site.example/a) b"),
    "entity": ("&amp;copy;", r"\&copy;"),
    "line starts": (
        "# a<br>1. b<br>- c<br>&gt; d<br>===",
        "\\# a  \n1\\. b  \n\\- c  \n\\> d  \n\\===",
    ),
    "definition": ("[a]: /b", r"\[a]: /b"),
    "closing hashes": ("<h2>C #</h2>", r"## C \#"),
}
STRUCTURE = {
    "anchor sign": ("<h2>A<a href=#a>¶</a></h2>", "## A"),
    "anchor by words": ("<h2>A<a href=#a>Link to this section</a></h2>", "## A"),
    "heading about links": ("<h2><a href=#a>Link to a page</a></h2>", "## Link to a page"),
    "heading by role": ("<div role=heading aria-level=3>A</div>", "### A"),
    "countdown": ("<ol reversed><li>b<li>a</ol>", "2. b\n1. a"),
    "tasks": (
        "<ul><li><input type=checkbox checked disabled> a<li><input type=checkbox disabled>b</ul>",
        "- [x] a\n- [ ] b",
    ),
    "footnote by address": ("<p>a<a href=#fn1>1</a><ol><li id=fn1>b</ol>", "a[^1]\n\n[^1]: b"),
    "anchor by class": ("<h2>A<a class=headerlink href=#a>Permalink</a></h2>", "## A"),
    "anchor by path": ("<h2>A<a href=/docs/page#a>#</a></h2>", "## A"),
    "heading linked to itself": ("<h2><a href=#a><b>A</b></a></h2>", "## A"),
    "nested lists": ("<ol start=9><li>a<li>b<ul><li>c</ul></ol>", "9. a\n10. b\n    - c"),
    "item value": ("<ol><li value=4>a<li>b</ol>", "4. a\n5. b"),
    "long item": (
        "<ul><li><p>a<pre>b\n\nc</pre><li>d</ul>",
        "- a\n\n  ```\n  b\n\n  c\n  ```\n\n- d",
    ),
    "quotations": (
        "<blockquote><p>a<blockquote>b</blockquote><p>c</blockquote>",
        "> a\n>\n> > b\n>\n> c",
    ),
    "definitions": ("<dl><dt>A<dd>b</dl>", "**A**\n\nb"),
    "signature": (
        "<dl><dt class=sig-object><b>f</b>(<em>*a</em>)<a>¶</a><dd>b</dl>",
        "`f(*a)`\n\nb",
    ),
    "footnote": (
        "<p>a<sup><a class=footnote-ref href=#fn1>1</a></sup></p>"
        "<ol><li id=fn1>b <a href=#r>↩</a></ol>",
        "a[^1]\n\n[^1]: b",
    ),
    "footnote in a table": (
        "<p>a <a role=doc-noteref href=#n>[1]</a></p>"
        "<table id=n><tr><td class=label>[1]<td>b</table>",
        "a [^1]\n\n[^1]: b",
    ),
    "footnote with a label": (
        "<p>a <a role=doc-noteref href=#n>[1]</a></p><aside id=n role=note>"
        "<span class=label>[1]</span><p>b</aside>",
        "a [^1]\n\n[^1]: b",
    ),
}
HIDING = {
    "hidden": ("<p>a<span hidden>b</span><div style='DISPLAY: none'>c</div>", "a"),
    "for screen readers": ("<p>a<span class=sr-only>b</span>", "a"),
    "one copy per screen": ("<p class='hidden md:block'>a<p class=md:hidden>a", "a"),
    "as a browser measured": (
        "<p data-lacewing=hidden>a<p class=hidden data-lacewing=shown>b<span data-lacewing=box>c",
        "b\n\nc",
    ),
    "accordion": ("<p>a<div class=accordion-body style=display:none>b</div>", "a\n\nb"),
    "whole page": ("<div style=visibility:hidden><p>a<p hidden>b</div>", "a"),
    "page in noscript": (f"<noscript><p>{'word ' * 50}</noscript>", ("word " * 50).strip()),
    "hidden with the headline": (
        f"<p>{'menu ' * 50}<div hidden><h1>A</h1>{'word ' * 50}</div>",
        f"{'menu ' * 49}menu\n\n# A\n\n{'word ' * 49}word",
    ),
    "notice in noscript": ("<p>a</p><noscript><p>Enable scripts</p></noscript>", "a"),
    "shadow root": (
        "<x-a><template shadowrootmode=open><p>a</template></x-a><template>b</template>",
        "a",
    ),
}
CODE = {
    "language in lang": (
        "<pre lang=go>a</pre><pre lang=en>b</pre>",
        "```go\na\n```\n\n```\nb\n```",
    ),
    "language as a bare class": ("<pre><code class='hljs ruby'>a</code></pre>", "```ruby\na\n```"),
    "numbers in spans": (
        "<pre><span class=linenos>1</span>a\n<span class=lineno>2</span> b</pre>",
        "```\na\n b\n```",
    ),
    "numbers in a table": (
        "<table><tr><td><pre>7\n8</pre><td><pre>a\nb</pre></table>",
        "```\na\nb\n```",
    ),
    "numbers that are code": ("<pre>1\n2</pre><pre>a\nb</pre>", "```\n1\n2\n```\n\n```\na\nb\n```"),
    "row per line": (
        "<table class=js-file-line-container>\n<tr> <td class=blob-num>1<td>a</tr>\n"
        "<tr><td class=blob-num>2<td>  b</table>",
        "```\na\n  b\n```",
    ),
    "lines with newlines": (
        "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span></pre>",
        "```\na\n\nb\n```",
    ),
    "blank lines": (
        "<pre><div>a</div><div></div><div><br></div><div>b</div></pre>",
        "```\na\n\n\nb\n```",
    ),
    "copy button": ("<pre><button>Copy</button><code class=lang-c>a</code></pre>", "```c\na\n```"),
    "language on a wrapper": (
        "<div class=highlight-sql><div class=highlight><pre>a</pre>",
        "```sql\na\n```",
    ),
    "language as an attack": ("<pre data-lang='x`\n# y'>a</pre>", "```\na\n```"),
    "language badge": ("<div>CSS</div><pre class='brush: css'>a</pre>", "```css\na\n```"),
    "no pre": ("<code>a<br>&nbsp;b</code>", "```\na\n b\n```"),
}
MATH = {
    "picture of a formula": ("<p>a <img class=latex alt='x^2' src=/x.png>", "a $x^2$"),
    "delimited": (
        r"<span class=math>\(a_1\)</span><div class=math>\[b\]</div>",
        "$a_1$\n\n$$\nb\n$$",
    ),
    "rendered beside its source": (
        "a <span class=MathJax><math><mi>x</mi></math></span><script type=math/tex>x</script>",
        "a $x$",
    ),
    "MathJax 3": (
        "a <mjx-container class=MathJax><mjx-math>x</mjx-math><math><mi>x</mi></math>",
        "a $x$",
    ),
    "with a fallback image": (
        r"a <span class=mwe-math-element><math alttext='{\displaystyle x}'>"
        "</math><img src=x.svg></span>",
        "a $x$",
    ),
    "bare MathML": (
        "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
        r"$\frac{1}{x^{2}}$",
    ),
    "a class that is no formula": (
        "<div class=math><p>Algebra<p>Calculus</div>",
        "Algebra\n\nCalculus",
    ),
    "a section with a formula": (
        "<div class=math><p>If <math><mi>x</mi></math> grows</div>",
        "If $x$ grows",
    ),
    "dollars": (
        r"<p>$5 or $6 buys <b>$\alpha_{i}$ and $x_{j}$</b>",
        r"$5 or $6 buys **$\alpha_{i}$ and $x_{j}$**",
    ),
    "left for a script": (r"<p>If \(a_1 * b_1 * c\) then", "If $a_1 * b_1 * c$ then"),
}
TABLES = {
    "by roles": (
        "<div role=table><div role=row><span role=columnheader>a</span>"
        "<span role=columnheader>b</span></div><div role=rowgroup><div role=row>"
        "<span role=cell>c</span><span role=cell>d</span></div></div></div>",
        "| a | b |\n| --- | --- |\n| c | d |",
    ),
    "footer first": (
        "<table><thead><tr><th>a<th>b<tfoot><tr><td>e<td>f<tbody><tr><td>c<td>d</table>",
        "| a | b |\n| --- | --- |\n| c | d |\n| e | f |",
    ),
    "icon as a value": (
        "<table><tr><th>a<th>b<tr><td><svg aria-label=icon></svg> c"
        "<td><svg><title>Yes</title></svg></table>",
        "| a | b |\n| --- | --- |\n| c | Yes |",
    ),
    "spans": (
        "<table><tr><th colspan=2>A<tr><td rowspan=2>b<td>c<tr><td>d</table>",
        "| A |  |\n| --- | --- |\n| b | c |\n|  | d |",
    ),
    "bold header": (
        "<table><tr><td><b>A</b><td><b>B</b><tr><td>c<td>d</table>",
        "| **A** | **B** |\n| --- | --- |\n| c | d |",
    ),
    "caption and pipes": (
        "<table><caption>T</caption><tr><th>A<tr><td><code>a|b</code></table>",
        "T\n\n| A |\n| --- |\n| `a\\|b` |",
    ),
    "list in a cell": (
        "<table><tr><th>A<tr><td><ul><li>b<li>c</ul></table>",
        "| A |\n| --- |\n| - b<br>- c |",
    ),
    "table in a caption": (
        "<table><caption><table><tr><td>a</table></caption><tr><th>B<tr><td>c</table>",
        "a\n\n| B |\n| --- |\n| c |",
    ),
    "one row with a label": (
        "<table><tr><th>A<td><p>b<p>c</table>",
        "| | |\n| --- | --- |\n| A | b<br>c |",
    ),
    "one column": ("<table><tr><td>a<tr><td>b</table>", "a\n\nb"),
    "table in a layout": (
        "<table><tr><td>a<td><table><tr><th>B<tr><td>c</table></table>",
        "a\n\n| B |\n| --- |\n| c |",
    ),
    "huge span": (
        "<table><tr><th colspan=1000000>A<tr><td>b<td rowspan=1000000>c</table>",
        "| A |  |\n| --- | --- |\n| b | c |",
    ),
}
IMAGES = {
    "largest of a set": (
        "a <img alt=b srcset='/w,1.png 1x,/w,2.png 2x'>",
        "a ![b](https://site.example/w,2.png)",
    ),
    "placeholder": (
        "a <img src=/blank.gif><noscript><img src=/b.png></noscript>",
        "a ![](https://site.example/b.png)",
    ),
    "pixel": ("a <img src=/t.gif width=1 height=1>", "a"),
    "repeated": ("a <img src=/b.png><img src=/b.png>", "a ![](https://site.example/b.png)"),
    "alt as an attack": (
        "a <img src=/b alt='](x) <i>'>",
        r"a ![\](x) \<i>](https://site.example/b)",
    ),
}


@cases(INLINE | ESCAPING | STRUCTURE | HIDING | CODE | MATH | TABLES | IMAGES)
def test_markup_becomes_markdown(html, expected):
    assert markdown(html) == expected


def test_embedded_images_stay_only_on_request():
    html = "a <img src='data:image/png;base64,AAAA'>"
    assert markdown(html) == "a"
    assert markdown(html, remove_base64_images=False) == "a ![](data:image/png;base64,AAAA)"
