"""Run by test_installs.py inside a network namespace: uses the app, and lists every attempt to reach outside."""

import json
import sys

from tests.support.harness import chromium, running_app
from tests.support.helpers import CAT

WATCHED_APP = """
import runpy, sys

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"):
        target = arguments[1] if event == "socket.connect" else arguments[0]
        if not any(local in str(target) for local in ("127.0.0.1", "localhost")):
            print("OUTSIDE", target, flush=True)

sys.addaudithook(watch)
runpy.run_path("app.py", run_name="__main__")
"""

with running_app(command=[sys.executable, "-c", WATCHED_APP]) as server, chromium() as browser:
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.url)
    page.locator("input[type=file]").first.set_input_files(CAT)
    page.locator(".sat-under", has_text=CAT.name).wait_for(timeout=180_000)
    outside = [url for url in requests if not url.startswith((server.url, "data:", "blob:"))]
    outside += [line for line in server.log.splitlines() if "OUTSIDE" in line]
    print(json.dumps({"caption": page.locator("button[data-step]").all_inner_texts(), "outside": outside}))
