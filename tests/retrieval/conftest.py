import json

import pytest

from tests.harness.site import Reply

FILLER = "".join(
    f"<h2 id='f{n}'>Topic {n}</h2><p>{f'Filler {n} goes on. ' * 40}</p>" for n in range(30)
)
SETTINGS = f"""<title>Settings</title><main><h1>Settings</h1><p>The server has these.</p>{FILLER}
<section id='wal'><span id='log'></span><h2>Write-ahead log</h2><dl>
<dt id='max'><code>max_wal_size</code></dt><dd>How far the log may grow between checkpoints.</dd>
<dt id='min'><code>min_wal_size</code></dt><dd>Old files below this size are recycled.</dd>
</dl></section><h2 id='end'>Shutdown</h2><p>Stop the server with a signal.</p></main>"""


def doc(title, text, *links):
    anchors = "".join(f"<a href='{link}'>Page {link}</a> " for link in links)
    return f"<title>{title}</title><main><h1>{title}</h1><p>{text}</p></main><nav>{anchors}</nav>"


@pytest.fixture
def manual(site):
    site["/"] = doc("Home", "Welcome to the manual of the server.", "/settings", "/pets", "/copy")
    site["/settings"] = SETTINGS
    site["/pets"] = site["/copy"] = doc("Pets", "A hound needs a walk on every day of the week.")
    return site


@pytest.fixture
def endpoint(make_site):
    """A model to which a dog is a hound, and a reranker that likes signals."""

    def embed(hit):
        texts = json.loads(hit.body)["input"]
        server.texts += texts
        vectors = [[float("dog" in text or "hound" in text), 0.1] for text in texts]
        return Reply(json.dumps({"data": [{"embedding": one} for one in vectors]}))

    def rerank(hit):
        texts = enumerate(json.loads(hit.body)["documents"])
        rows = [{"index": at, "relevance_score": int("signal" in text)} for at, text in texts]
        return Reply(json.dumps({"results": rows[::-1]}))

    server = make_site()
    server.texts = []
    server["/v1/embeddings"], server["/v1/rerank"] = embed, rerank
    return server
