"""A real cluster, and Chromium looking at it. Screenshots go to build/screenshots."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cluster import Cluster, compile_paced_job
from processes import DEADLINE_SECONDS

expect.set_options(timeout=DEADLINE_SECONDS * 1000 / 2)


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    return compile_paced_job(tmp_path_factory.mktemp("plugin"))


@pytest.fixture
def cluster(tmp_path, plugin):
    cluster = Cluster(tmp_path, plugin)
    yield cluster
    cluster.stop()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, cluster):
    """Fails the test on a script's error, a breach of the page's policy, or an outside request."""
    errors, console, requests = [], [], []
    with browser.new_context(viewport={"width": 1280, "height": 900}, locale="en-GB") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: console.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert errors == []
    assert [line for line in console if "Security Policy" in line] == []
    assert [url for url in requests if not url.startswith(cluster.url)] == []
