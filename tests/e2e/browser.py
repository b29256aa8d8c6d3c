"""Headless Chromium, driven over its DevTools pipe: no port, no driver and no network."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-back-forward-cache --hide-scrollbars
--remote-debugging-pipe""".split()
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}

# Resolves once the page has been laid out and drawn.
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    def __init__(self, profile: Path) -> None:
        assert CHROMIUM
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.calls = 0
        self.pointer = (0.0, 0.0)
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def await_page(self) -> None:
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate(PAINTED)

    def open(self, page: Path, width: int = 1200, height: int = 800, dark: bool = False) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.go(page.resolve().as_uri())

    def go(self, url: str) -> None:
        """Loads an address afresh, even if it differs from this page's only after the #."""
        for step in "about:blank", url:
            self.events.clear()
            self.call("Page.navigate", url=step)
            self.await_page()

    def back(self) -> None:
        self.events.clear()
        self.evaluate("setTimeout(() => history.back())")
        while not self.seen("Page.frameNavigated"):
            self.receive()
        self.await_page()

    def press(self, *keys: str) -> None:
        for key in keys:
            text = key if len(key) == 1 else "\r" if key == "Enter" else ""
            code = KEY_CODES.get(key, 0)
            self.call(
                "Input.dispatchKeyEvent",
                type="keyDown",
                key=key,
                text=text,
                windowsVirtualKeyCode=code,
            )

    def follow(self) -> None:
        """Presses Enter, and waits for the page that it leads to."""
        self.events.clear()
        self.press("Enter")
        self.await_page()

    def mouse(self, event: str, held: bool) -> None:
        x, y = self.pointer
        button = "left" if held or event == "mouseReleased" else "none"
        self.call(
            "Input.dispatchMouseEvent", type=event, x=x, y=y, button=button, buttons=int(held),
            clickCount=int(event != "mouseMoved"),
        )

    def move(self, x: float, y: float, held: bool = False) -> None:
        """Moves the pointer along a line, as a hand would, over whatever lies between."""
        start_x, start_y = self.pointer
        for step in range(1, 5):
            self.pointer = start_x + (x - start_x) * step / 4, start_y + (y - start_y) * step / 4
            self.mouse("mouseMoved", held)

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.move(*start)
        self.mouse("mousePressed", True)
        if end != start:
            self.move(*end, held=True)
        self.mouse("mouseReleased", False)

    def click(self, place: tuple[float, float]) -> None:
        self.drag(place, place)

    def find(self, selector: str, text: str = "") -> tuple[float, float]:
        """The middle of the first match that holds the text, once it is scrolled into view."""
        box = self.evaluate(
            f"(e => (e.scrollIntoView({{block: 'nearest'}}), e.getClientRects()[0].toJSON()))("
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".find(e => e.textContent.includes({json.dumps(text)})))"
        )
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_link(self, selector: str, text: str = "") -> None:
        self.events.clear()
        self.click(self.find(selector, text))
        self.await_page()

    def each(self, selector: str, member: str = "textContent") -> Any:
        """A member of each element that matches and is not hidden."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".filter(e => !e.closest('[hidden]')).map(e => e.{member})"
        )

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
