"""Documents through a real server: uploaded, scraped and crawled."""

import httpx
import pytest
from firecrawl import Firecrawl

from lacewing import Client, Code, Problem
from tests.formats.making import FILES, saved
from tests.harness.site import Reply, article
from tests.harness.whole import KEY


@pytest.fixture
def library(site):
    site["/"] = article("Library", "/minutes.docx", "/fees", "/viewer")
    site["/minutes.docx"] = Reply(saved("minutes.docx"), content_type="application/octet-stream")
    site["/fees"] = Reply(saved("fees.xls"), content_type="application/vnd.ms-excel")
    site["/viewer"] = '<!doctype html><embed src="/minutes.pdf">'
    site["/minutes.pdf"] = Reply(saved("minutes.pdf"), content_type="application/pdf")
    return site


def test_a_file_may_be_a_path_bytes_or_open(client):
    path = FILES / "works.pptx"
    page = client.scrape_file(path, formats=["markdown", "blocks"])
    assert (page.strategy, page.blocks[-1].slide) == ("supplied", 4)
    with path.open("rb") as file:
        for given in (file, path.read_bytes(), str(path)):
            assert client.scrape_file(given).markdown == page.markdown
    with pytest.raises(Problem, match="No such file"):
        client.scrape_file(FILES / "absent.pdf")
    with pytest.raises(Problem, match="password") as raised:
        client.scrape_file(FILES / "locked.odt")
    assert raised.value.code is Code.UNSUPPORTED


def test_an_upload_takes_options_as_a_query_does(whole_stack):
    def post(**sent):
        return httpx.post(f"{whole_stack.url}/v1/scrape", headers={"X-API-Key": KEY}, **sent)

    file = {"file": ("fees.csv", b"Berth\nWharf")}
    page = post(files=file, data={"formats": "tables,blocks"}).json()
    assert page["content_type"] == "text/csv" and "page" not in page["blocks"][0]
    assert "named `file`" in post(files={"upload": file["file"]}).json()["detail"]
    assert "cannot be used with `file`" in post(files=file, data={"mode": "dynamic"}).text
    assert "base64" in post(json={"file": "report.pdf"}).json()["detail"]


def test_a_crawl_counts_the_documents_that_it_passes_over(whole_stack, library):
    with Client(whole_stack.url, KEY) as client:
        job = client.crawl(library.url())
        assert len(list(job.pages())) == 1
        assert [skip.reason for skip in job.skipped()] == ["document"] * 3
        assert any("3 documents" in w and "include_documents" in w for w in job.report.warnings)
        lines = list(client.crawl(library.url(), include_documents=True).pages())
        assert sum("| Feeder |" in line.markdown for line in lines) == 2 and len(lines) == 4


def test_firecrawls_sdk_parses_a_file_and_crawls_documents(whole_stack, library):
    sdk = Firecrawl(api_key=KEY, api_url=whole_stack.url)
    assert "| Wharf | 57 |" in sdk.parse(FILES / "fees.xlsx").markdown
    assert len(sdk.crawl(library.url(), poll_interval=0.1).data) == 4
