"""Runs `admitctl ui`, and talks to it as the page does, or through a real browser."""

import contextlib
import http.client
import json
import os
import shutil
import struct
import subprocess
import tempfile
from urllib.parse import parse_qs, urlsplit

from harness import ADMITCTL, PATIENCE


class Server:
    def __init__(self, runtime_dir, *options, wrapper=()):
        self.errors = tempfile.TemporaryFile("w+")
        # From another folder than the source's: the page must be in the program.
        self.process = subprocess.Popen(
            [*map(str, wrapper), str(ADMITCTL), "--runtime-dir", str(runtime_dir), "ui", *options],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=self.errors, text=True,
            cwd="/")
        self.url = self.process.stdout.readline().strip()
        self.address = urlsplit(self.url)
        self.token = parse_qs(self.address.query).get("token", [""])[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        self.process.stdout.close()
        with self.errors:
            self.errors.seek(0)
            log = self.errors.read()
        assert status == 0 and "Sanitizer" not in log and "runtime error" not in log, log

    def request(self, method, path, body=None, headers=()):
        """Returns the response, with its `body`. A header whose value is None is left out."""
        headers = {"Host": self.address.netloc, "Authorization": f"Bearer {self.token}",
                   "Content-Length": None if body is None else len(body), **dict(headers)}
        with contextlib.closing(http.client.HTTPConnection(
                self.address.hostname, self.address.port, timeout=PATIENCE)) as connection:
            connection.putrequest(method, path, skip_host=True)
            for name, value in headers.items():
                if value is not None:
                    connection.putheader(name, value)
            connection.endheaders(body)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def post(self, route, headers=(), **arguments):
        return self.request("POST", f"/api/{route}", json.dumps(arguments).encode(), headers)

    def ask(self, route, **arguments):
        response = self.post(route, **arguments)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def samples(self, route, signals, **arguments):
        """The head, and rows of the tick and the signals; None while there is no stream."""
        response = self.post(route, signals=signals, **arguments)
        if response.status == 503:
            return None
        assert response.status == 200, response.body
        end = 8 + int(struct.unpack_from("d", response.body)[0])
        return (json.loads(response.body[8:end]),
                list(struct.iter_unpack(f"{1 + len(signals)}d", response.body[end:])))


def missing_for_browser():
    """The Debian package that a browser test lacks, or None."""
    try:
        import selenium  # noqa: F401
    except ImportError:
        return "python3-selenium"
    return ("chromium" if not shutil.which("chromium")
            else "chromium-driver" if not shutil.which("chromedriver") else None)


@contextlib.contextmanager
def chromium():
    """A headless browser that reaches for nothing by itself."""
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-sync", "--disable-background-networking", "--disable-component-update",
                 "--disable-dev-shm-usage", "--no-proxy-server", "--window-size=1440,1000",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    try:
        yield browser
    finally:
        browser.quit()
