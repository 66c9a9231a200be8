"""A web server for one folder, on loopback and behind an unguessable path, whose pages reload when files change."""

import logging
import os
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import anyio
from aiohttp import web
from anyio.to_thread import run_sync

from oar_ls.core.previews.files import find_file, is_private, listing
from oar_ls.store.signals import Bell
from oar_ls.store.watching import watch

log = logging.getLogger(__name__)

# A forwarder changes the port, and a page that rebinds its own name to loopback keeps that name.
_LOOPBACK = re.compile(r"(localhost|[\w-]+\.localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MAX_PAGE_BYTES = 20 * 2**20
_RELOAD = """{
  const address = new URL("changes", document.currentScript.src);
  address.protocol = address.protocol.replace("http", "ws");
  new WebSocket(address).onmessage = () => location.reload();
}
"""


class Site:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._token = secrets.token_urlsafe(24)
        self._cookie = f"oar-preview-{secrets.token_hex(4)}"
        self._pages: set[web.WebSocketResponse] = set()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives its address."""
        app = web.Application()
        app.router.add_get("/{path:.*}", self._answer)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            async with anyio.create_task_group() as group:
                changed = Bell()
                group.start_soon(self._watch, changed)
                group.start_soon(self._reload_pages, changed)
                yield f"http://127.0.0.1:{runner.addresses[0][1]}/{self._token}/"
                group.cancel_scope.cancel()
        finally:
            with anyio.move_on_after(2, shield=True):
                await runner.cleanup()

    async def _watch(self, changed: Bell) -> None:
        def is_served(_: object, path: str) -> bool:
            return not is_private(Path(os.path.relpath(path, self._root)))

        try:
            await watch(
                self._root, lambda _: changed.ring(), watch_filter=is_served, ignore_permission_denied=True
            )
        except* (OSError, RuntimeError):
            log.warning("%s cannot be watched, so its preview will not reload", self._root, exc_info=True)

    async def _reload_pages(self, changed: Bell) -> None:
        while True:
            await changed.wait()
            for page in list(self._pages):
                with suppress(ConnectionError):
                    await page.send_str("reload")

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        if not _LOOPBACK.fullmatch(request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="A preview answers only at localhost.")
        first, _, rest = request.path[1:].partition("/")
        if self._is_token(first):
            response = await self._serve(request, rest)
            if not response.prepared:
                response.set_cookie(self._cookie, self._token, httponly=True, samesite="Strict")
            return response
        # A root-absolute address. Browsers withhold cookies in an editor's frame, so the referrer counts too.
        is_ours = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if is_ours and self._is_token(request.cookies.get(self._cookie, "")):
            return await self._serve(request, request.path[1:])
        with suppress(ValueError):
            if any(map(self._is_token, urlsplit(request.headers.get("Referer", "")).path.split("/"))):
                raise web.HTTPTemporaryRedirect(f"/{self._token}{request.raw_path}", headers=_HEADERS)
        raise web.HTTPNotFound

    def _is_token(self, text: str) -> bool:
        return text.isascii() and secrets.compare_digest(text, self._token)

    async def _serve(self, request: web.Request, name: str) -> web.StreamResponse:
        if name == ".oar/reload.js":
            return web.Response(text=_RELOAD, content_type="text/javascript", headers=_HEADERS)
        if name == ".oar/changes":
            return await self._follow(request)
        if not (path := await run_sync(find_file, self._root, name)):
            raise web.HTTPNotFound
        if path.is_dir():
            if not request.path.endswith("/"):
                last, mark, query = request.raw_path.partition("?")
                raise web.HTTPFound(f"./{last.rpartition('/')[2]}/{mark}{query}", headers=_HEADERS)
            index = await run_sync(find_file, self._root, f"{name}index.html")
            page = await run_sync(index.read_bytes) if index else await run_sync(listing, self._root, name)
        elif path.suffix.lower() in (".html", ".htm") and path.stat().st_size < _MAX_PAGE_BYTES:
            page = await run_sync(path.read_bytes)
        else:
            return web.FileResponse(path, headers=_HEADERS)
        # Relative, so that it also works behind a forwarder that adds to the path.
        script = f'<script src="{"../" * name.count("/")}.oar/reload.js"></script>'.encode()
        body = page if b"\0" in page[:4] else page + script  # Appending would garble UTF-16.
        charset = None if b"charset" in page[:1024].lower() else "utf-8"
        return web.Response(body=body, content_type="text/html", charset=charset, headers=_HEADERS)

    async def _follow(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse()
        await page.prepare(request)
        self._pages.add(page)
        try:
            async for _ in page:
                pass
        finally:
            self._pages.discard(page)
        return page
