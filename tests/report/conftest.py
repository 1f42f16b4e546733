import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def tab(chromium, request):
    """A page that fails its test on a script error, a failed load or a network request."""
    page, faults = chromium.new_page(viewport={"width": request.param, "height": 720}), []
    page.set_default_timeout(20_000)
    local = ("file:", "data:", "blob:")
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
