"""Drive headless Chromium over its debugging pipe, so that browser tests need no driver and open no port."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
import time

PROGRAM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
WHY_NOT = (
    "the debugging pipe needs POSIX"
    if os.name != "posix"
    else ""
    if PROGRAM
    else "no Chromium on PATH; install it, or name it in CHROMIUM"
)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --hide-scrollbars
--disable-component-update --disable-sync --no-proxy-server --remote-debugging-pipe""".split()
# Chromium wants its pipes as descriptors 3 and 4.
LAUNCH = "import os, sys; os.dup2(0, 3); os.dup2(1, 4); os.dup2(2, 1); os.execvp(sys.argv[1], sys.argv[1:])"
KEYS = {"Enter": (13, "\r"), "Tab": (9, ""), "Escape": (27, "")}
PATIENCE = 60


class Browser:
    def __init__(self, profile):
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = [*FLAGS, only_here, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([sys.executable, "-c", LAUNCH, PROGRAM, *flags], bufsize=0, **pipes)
        self._sent, self._buffer, self._session, self.events = 0, b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def send(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._sent:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, url, *, width=1280, height=900, theme="light", scripts=True, scale=1):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False
        )
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self.send("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.send("Page.navigate", url=url)
        self._wait_for_a_page()

    def value(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def wait_for(self, expression):
        give_up = time.monotonic() + PATIENCE
        while not self.value(expression):
            assert time.monotonic() < give_up, f"never came true: {expression}"
            time.sleep(0.05)

    def press(self, *keys):
        for key in keys:
            code, text = KEYS.get(key, (0, key))
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=code)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def leave_by(self, *keys):
        """The last of these keys loads another page."""
        self.events.clear()
        self.press(*keys)
        self._wait_for_a_page()

    def text(self, selector="main"):
        return self.value(f"document.querySelector({json.dumps(selector)})?.innerText")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent.trim())")

    def wait_to_read(self, words, selector="body"):
        self.wait_for(f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(words)})")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    @property
    def requested(self):
        return [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]

    @property
    def complaints(self):
        """Script errors, and what the Content-Security-Policy blocked."""
        logged = [event["entry"] for event in self._seen("Log.entryAdded") if event["entry"]["level"] == "error"]
        return logged + self._seen("Runtime.exceptionThrown")

    def close(self):
        self._process.stdin.close()  # it ends when its pipe does
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._process.stdout.close()

    def _wait_for_a_page(self):
        give_up = time.monotonic() + PATIENCE  # a page that polls is never silent
        while not self._seen("Page.loadEventFired"):
            assert time.monotonic() < give_up, "no page was loaded"
            self.events.append(self._receive())

    def _seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._buffer:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            data = self._process.stdout.read(1 << 20)
            assert data, "Chromium ended"
            self._buffer += data
        message, _, self._buffer = self._buffer.partition(b"\0")
        return json.loads(message)
