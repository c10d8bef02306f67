"""Opens a page in Firefox, which Playwright cannot drive, and which has no WebGL without a display."""

import json
import os
import shutil
import signal
import subprocess
import threading

import numpy as np
import pytest
from export_support import ball, convoy, in_step, run

# `dump` writes to standard output. The rest keep Firefox to itself, and let it draw in software.
PREFERENCES = {
    "browser.dom.window.dump.enabled": True,
    "browser.newtabpage.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.manage-offline-status": False,
    "webgl.force-enabled": True,
}
PROBE = """<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
console.error = (error) => errors.push(String(error));
const text = (selector) => document.querySelector(selector).textContent;
// A canvas can be read only in the frame in which it is drawn.
const redPixels = () => new Promise((resolve) => requestAnimationFrame(() => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
  resolve(data.filter((red, i) => i % 4 === 0 && red > Math.max(data[i + 1], data[i + 2]) + 60).length);
}));
addEventListener("load", async () => {
  const found = {errors};
  try {
    document.getElementById("show-trace").click();
    document.querySelector("#findings .fault").click();
    Object.assign(found, {atFault: await redPixels(), status: text("#status"), contact: text("#contacts li")});
    found.curves = [...document.querySelectorAll(".velocity .curve")].filter((one) => one.getBBox().height > 10).length;
    await new Promise((resolve) => { addEventListener("hashchange", resolve); location.hash = "t=2"; });
    found.places = ["rear/cart", "front/cart"].map(clearway.position);
    document.getElementById("reset-view").click();
    clearway.seek(0);
    found.atStart = await redPixels();
  } catch (error) {
    errors.push(String(error));
  }
  dump(`\\nFOUND ${JSON.stringify(found)}\\n`);
});
</script>"""


def report_of(file, profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [
        "xvfb-run",
        "--auto-servernum",
        "firefox-esr",
        "--offline",
        "--no-remote",
        "--profile",
        profile,
        file.as_uri(),
    ]
    home = os.environ | {"HOME": str(profile), "TMPDIR": str(profile)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=home, start_new_session=True) as firefox:
        watchdog = threading.Timer(180, os.killpg, (firefox.pid, signal.SIGTERM))
        watchdog.start()
        try:
            return next((json.loads(line[6:]) for line in firefox.stdout if line.startswith("FOUND ")), None)
        finally:
            watchdog.cancel()
            os.killpg(firefox.pid, signal.SIGTERM)


@pytest.mark.skipif(not all(map(shutil.which, ["firefox-esr", "xvfb-run"])), reason="it needs firefox-esr and xvfb")
def test_firefox_draws_two_arms_and_their_fault(tmp_path):
    scene = convoy(tmp_path, obstacles=[ball("post", 1.1, 0, -0.05)])
    file = tmp_path / "page.html"
    file.write_text(
        run("view", scene, in_step(tmp_path)).stdout.decode().replace("<body>", "<body>" + PROBE, 1), "utf-8"
    )
    found = report_of(file, tmp_path / "profile")
    assert found, "Firefox never ran the page"
    assert found["errors"] == []
    assert (found["status"], found["contact"], found["curves"]) == ("collision", "front/cart touches post", 1)
    np.testing.assert_allclose(found["places"], [[0.5, 0, 0], [0.8, 0, 0]])
    assert found["atFault"] > 500
    assert found["atStart"] == 0
