import aiohttp
import anyio
import pytest
from playwright.async_api import async_playwright, expect
from yarl import URL

from oar_ls.core.previews.site import Site
from tests.support import tools
from tests.support.repository import write

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def url(tmp_path):
    root = tmp_path / "site"
    write(
        root,
        {"index.html": "<h1>año</h1>", "assets/app.js": "run()", "docs/<b> a.html": "a", "about.html": "us"},
    )
    write(root, dict.fromkeys([".env", ".git/config", "docs/server.pem", "../outside.txt"], "hidden"))
    for name, target in {
        "docs/out": "../../outside.txt",
        "up": "..",
        "env.txt": ".env",
        "in": "assets",
    }.items():
        (root / name).symlink_to(target)
    async with Site(root).serving() as url:
        yield URL(url)


async def get(address, **headers):
    async with aiohttp.request("GET", URL(str(address), encoded=True), headers=headers) as response:
        return response.status, await response.text()


async def test_pages_assets_and_listings(url):
    assert url.host == "127.0.0.1"
    assert await get(url) == (200, '<h1>año</h1><script src=".oar/reload.js"></script>')
    assert await get(url / "in/app.js") == (200, "run()")
    assert (await get(url / "about"))[1].startswith("us")
    _, listing = await get(url / "docs")
    assert (
        '<ul><li><a href="./%3Cb%3E%20a.html">&lt;b&gt; a.html</a></li></ul><script src="../.oar' in listing
    )


async def test_private_files_and_ways_out_are_never_served(url, tmp_path):
    names = [
        ".env",
        "%2eenv",
        ".git/config",
        "docs/server.pem",
        "docs/SERVER.PEM",
        "env.txt",
        "docs/out",
        "up/",
    ]
    names += [
        "up/outside.txt",
        "../outside.txt",
        "..%2foutside.txt",
        f"{tmp_path}/outside.txt",
        "a%00b",
        "x" * 999,
    ]
    assert {name: (await get(f"{url}{name}"))[0] for name in names} == dict.fromkeys(names, 404)


async def test_a_compressed_sibling_that_links_out_is_not_served(url, tmp_path):
    (tmp_path / "site/assets/app.js.gz").symlink_to(tmp_path / "outside.txt")
    assert await get(url / "assets/app.js") == (200, "run()")


async def test_root_absolute_assets_need_the_address_as_referrer_or_cookie(url):
    asset = url.with_path("/assets/app.js")
    for address in (asset, url.with_path("/"), url.with_path("/wrong/index.html")):
        assert (await get(address, Referer=str(url.origin())))[0] == 404
    assert await get(asset, Referer=str(url)) == (200, "run()")
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
        await browser.get(url)
        assert (await browser.get(asset)).status == 200
        assert (await browser.get(asset, headers={"Sec-Fetch-Site": "same-site"})).status == 404


async def test_the_host_must_be_loopback_at_any_port(url):
    hosts = {"localhost:9": 200, "[::1]:9": 200, "site.test": 403, "localhost.site.test": 403}
    assert {host: (await get(url, Host=host))[0] for host in hosts} == hosts


async def test_open_pages_reload_when_a_file_changes(url, tmp_path):
    async with aiohttp.ClientSession() as browser, browser.ws_connect(url / ".oar/changes") as page:
        message = None
        with anyio.fail_after(60):
            while not message:  # The watcher may not have started yet.
                write(tmp_path, {"site/assets/app.js": "changed()"})
                with anyio.move_on_after(0.5):
                    message = await page.receive_str()
    assert message == "reload"
    assert await get(url / "assets/app.js") == (200, "changed()")


async def test_in_a_browser_frame_a_page_loads_its_root_absolute_modules_and_reloads(url, tmp_path):
    write(tmp_path / "site", {"index.html": '<body><script type="module" src="/assets/app.js"></script>'})
    write(
        tmp_path / "site", {"assets/app.js": 'import { text } from "/text.js"; document.body.append(text);'}
    )
    write(tmp_path / "site", {"text.js": 'export const text = "first";'})
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=tools.chromium(), args=["--no-proxy-server"]
        )
        page = await browser.new_page()
        await page.set_content(f'<iframe src="{url}"></iframe>')
        body = expect(page.frame_locator("iframe").locator("body"))
        await body.to_have_text("first", timeout=60_000)
        await page.wait_for_load_state("networkidle")
        write(tmp_path / "site", {"text.js": 'export const text = "second";'})
        await body.to_have_text("second", timeout=60_000)
        await browser.close()
