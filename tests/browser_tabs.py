"""One tab of a real browser, with the same few methods in Chromium and in Firefox.

Playwright cannot drive the Firefox that people install, so this speaks Marionette to it, which is
the protocol behind Firefox's WebDriver.
"""

import json
import socket
import time
from contextlib import contextmanager
from itertools import count

import psutil

PATIENCE_SECONDS = 90
_WEBDRIVER_KEYS = {
    "Enter": "\ue006",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
_FIREFOX_SETTINGS = {
    "marionette.port": 0,
    "network.dns.disabled": True,  # which keeps it off the network
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
_CENTRE = """([selector, text, at]) => {
  const all = [...document.querySelectorAll(selector)];
  const found = all.filter((it) => it.textContent.includes(text) && it.checkVisibility());
  const chosen = found[at % found.length];
  chosen?.scrollIntoView({ block: "nearest" });
  const box = chosen?.getBoundingClientRect();
  return box ? [box.x + box.width / 2, box.y + box.height / 2].map(Math.round) : null;
}"""


def wait_for(find, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return found


class Tab:
    def type(self, text):
        self.press(*("Enter" if letter == "\n" else letter for letter in text))

    def click(self, selector, text="", at=0):
        """Clicks a visible element with the mouse. Returns False if there is none."""
        if centre := self.evaluate(_CENTRE, [selector, text, at]):
            self.click_at(*centre)
        return bool(centre)

    def sees(self, text):
        wait_for(lambda: text in self.evaluate("() => document.body.innerText"), repr(text))


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.evaluate, self.click_at = page, page.evaluate, page.mouse.click
        self.go, self.reload = page.goto, page.reload
        page.on("dialog", lambda dialog: dialog.accept())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, firefox):
        self._firefox = firefox
        self._handle = firefox.send("NewWindow", type="tab")["handle"]

    def _send(self, command, **values):
        if self._firefox.front is not self:
            self._firefox.send("SwitchToWindow", handle=self._handle)
            self._firefox.front = self
        return self._firefox.send(command, **values)

    def go(self, address):
        self._send("Navigate", url=address)

    def reload(self):
        self._send("Refresh")

    def evaluate(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self._send("ExecuteScript", script=script, args=[argument])["value"]

    def press(self, *keys):
        actions = []
        for key in keys:
            held = [_WEBDRIVER_KEYS.get(each, each) for each in key.split("+")]
            actions += [{"type": "keyDown", "value": each} for each in held]
            actions += [{"type": "keyUp", "value": each} for each in reversed(held)]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def click_at(self, x, y):
        actions = [{"type": "pointerMove", "x": x, "y": y}]
        actions += [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send("PerformActions", actions=[mouse])


class Firefox:
    def __init__(self, stream):
        self._stream, self._numbers, self.front = stream, count(), None
        self._read()  # its greeting
        self.send("NewSession")

    def send(self, command, **values):
        message = json.dumps([0, next(self._numbers), f"WebDriver:{command}", values]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result

    def _read(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextmanager
def running_firefox(program, folder):
    """Starts Firefox with a new profile in `folder`, where its downloads go too."""
    profile = folder / "profile"
    profile.mkdir()
    settings = _FIREFOX_SETTINGS | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(it)});" for name, it in settings.items())
    (profile / "user.js").write_text("\n".join(lines))
    options = ["--headless", "--marionette", "--no-remote", "--profile", profile]
    with (folder / "firefox.log").open("w") as log:
        process = psutil.Popen([program, *options], stdout=log, stderr=log)
    try:
        noted = profile / "MarionetteActivePort"
        port = int(wait_for(lambda: noted.exists() and noted.read_text(), "Firefox to start"))
        with (
            socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as connection,
            connection.makefile("rwb") as stream,
        ):
            yield Firefox(stream)
    finally:
        process.kill()  # its other processes end with it
        process.wait()
