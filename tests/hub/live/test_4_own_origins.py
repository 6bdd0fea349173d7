"""With --domain, a page on a student's server can't act as an instructor who opens it."""

import json
import subprocess
from urllib.parse import urlsplit

import pytest
from browser_tools import PATIENCE, card, job, lesson_page, open_browser
from browsers import offline_page, picture
from hub_tools import SECOND
from playwright.sync_api import expect

pytestmark = pytest.mark.hub
DOMAIN = "hub.localhost"
READ = "() => { try { return other.document.body.innerText } catch (error) { return error.name } }"


def read_in_new_window(page, address):
    """Return what a script on `page` can read of another page that it opens."""
    with page.expect_popup() as opened:
        page.evaluate("address => { window.other = open(address) }", address)
    opened.value.wait_for_url(lambda url: url.startswith("http"))
    said = page.evaluate(READ)
    opened.value.close()
    return said


def logged_in(browser, hub, url, login):
    page = offline_page(browser, ignore_https_errors=True)
    page.context.set_default_timeout(PATIENCE)
    page.goto(url)
    page.get_by_label("Username").fill(login)
    page.get_by_label("Password").fill(hub.passwords()[login])
    page.get_by_role("button", name="Sign in").click()
    return page


def add_certificate(hub):
    key, certificate = hub.layout.private / "key.pem", hub.layout.private / "chain.pem"
    options = f"req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={DOMAIN}".split()
    subprocess.run(["openssl", *options, "-keyout", key, "-out", certificate], check=True)
    hub.layout.site_config.write_text(
        f"c.JupyterHub.ssl_key = {str(key)!r}\nc.JupyterHub.ssl_cert = {str(certificate)!r}\n"
    )


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_desk_and_each_server_have_an_origin_of_their_own(hub, scheme, monkeypatch):
    hub.stop()
    if scheme == "http":
        hub.layout.site_config.write_text("")
        hub.start("--domain", DOMAIN)
    else:
        add_certificate(hub)
        hub.start()  # the domain is remembered
    url = f"{scheme}://{DOMAIN}:{hub.port}"
    with open_browser() as browser:
        teacher = logged_in(browser, hub, url, hub.teacher)
        expect(teacher.get_by_role("heading", name="Lessons")).to_be_visible()
        monkeypatch.setattr(hub, "desk", teacher.url)
        lesson_page(teacher, hub, SECOND)
        job(teacher, teacher.locator("#release button").text_content())
        picture(teacher, f"desk-on-{scheme}")

        student = logged_in(browser, hub, url, hub.student)
        expect(card(student, SECOND)).to_be_visible()
        hosts = [urlsplit(address).hostname for address in (hub.desk, student.url, url)]
        assert len(set(hosts)) == 3 and all(host.endswith(DOMAIN) for host in hosts)

        # The student controls their own origin, so let it serve a page of theirs.
        theirs = f"{scheme}://{urlsplit(student.url).netloc}/user/{hub.student}/look"
        teacher.goto(hub.desk)
        assert "Lessons" in read_in_new_window(teacher, hub.desk)
        teacher.route(theirs, lambda route: route.fulfill(body="<p>Look", content_type="text/html"))
        teacher.goto(theirs)
        for address in (hub.desk, f"{url}/hub/home", "/services/textcat/desk"):
            assert read_in_new_window(teacher, address) == "SecurityError"

        # Formgrader's link to a master, which leaves out the service's own address.
        master = f"/notebooks/source/{SECOND}/{SECOND}.ipynb"
        teacher.goto(f"{scheme}://{urlsplit(hub.desk).netloc}{master}")
        expect(teacher.locator(".jp-Notebook .jp-Cell").first).to_be_visible()
        runtime = hub.home(hub.layout.account) / ".local/share/jupyter/runtime"
        hub.wait_until(lambda: teacher.wait_for_timeout(1) or list(runtime.glob("kernel-*.json")))
        for file in runtime.glob("kernel-*.json"):
            assert "curve_publickey" in json.loads(file.read_bytes())
