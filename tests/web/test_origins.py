import pytest
from fastapi.testclient import TestClient

from mmdialog import UserError
from mmdialog.web import admission
from mmdialog.web.messages import LIMITS, SentDialog
from mmdialog.web.origins import origins_of
from mmdialog.web.server import local_app

SHOP = "https://shop.example"
PREFLIGHT = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}


def client_allowing(*sites):
    app = local_app("127.0.0.1", {"/icon.svg": "icon.svg"}, "/openapi.json", sites)
    app.add_middleware(admission.Admission)

    @app.post("/reply")
    def reply(dialog: SentDialog):
        return 1 / len(dialog.turns)

    return TestClient(app, "http://127.0.0.1", raise_server_exceptions=False, follow_redirects=False)


def post(client, body=None, **headers):
    return client.post("/reply", json={"turns": [{"speaker": "user"}]} if body is None else body, headers=headers)


@pytest.mark.parametrize(
    ("pasted", "origins"),
    [
        ("https://shop.example/", {SHOP}),
        (" HTTPS://Shop.Example:443/Sale/coats?page=2#top ", {SHOP}),
        ("https://ann:secret@shop.example", {SHOP}),
        ("http://shop.example:80", {"http://shop.example"}),
        ("http://shop.example:443", {"http://shop.example:443"}),
        ("shop.example/sale", {SHOP, "http://shop.example"}),
        ("localhost:3000", {"http://localhost:3000", "https://localhost:3000"}),
        ("http://[::1]:3000/", {"http://[::1]:3000"}),
        ("https://Bücher.example", {"https://xn--bcher-kva.example"}),
        ("*", {"*"}),
    ],
)
def test_a_pasted_address_becomes_the_origin_that_a_browser_sends(pasted, origins):
    assert origins_of([pasted]) == origins


@pytest.mark.parametrize(
    "pasted",
    ["", "*.shop.example", "file:///shop.html", "a.example,b.example", f"{SHOP}/,{SHOP}", f"{SHOP}:x", "https:/a.b"],
)
def test_what_is_not_one_site_is_refused(pasted):
    with pytest.raises(UserError, match="not one site's address"):
        origins_of([pasted])


def test_an_allowed_site_can_read_every_reply_and_refusal(monkeypatch):
    client = client_allowing(f"{SHOP}/", "https://other.example")
    replies = [
        client.options("/reply", headers={"Origin": SHOP, **PREFLIGHT}),
        client.get("/icon.svg", headers={"Origin": SHOP}),
        post(client, Origin=SHOP),
        post(client, {}, Origin=SHOP),
        post(client, {"turns": []}, Origin=SHOP),
    ]
    monkeypatch.setattr(admission, "MOST_REQUESTS", 0)
    replies.append(busy := post(client, Origin=SHOP))
    monkeypatch.setattr(LIMITS, "body_bytes", 1)
    replies.append(post(client, Origin=SHOP))
    assert [each.status_code for each in replies] == [200, 200, 200, 422, 500, 503, 413]
    assert {each.headers["access-control-allow-origin"] for each in replies} == {SHOP}
    assert (busy.headers["access-control-expose-headers"], busy.headers["retry-after"]) == ("Retry-After", "1")


def test_other_sites_are_refused_unless_all_are_allowed():
    client = client_allowing(SHOP)
    for origin in ["http://shop.example", f"{SHOP}:8443", f"{SHOP}.other.example", "https://www.shop.example", "null"]:
        headers = {"Origin": origin, "Sec-Fetch-Site": "same-site"}
        for refused in (post(client, **headers), client.options("/reply", headers=headers | PREFLIGHT)):
            assert (refused.status_code, "access-control-allow-origin" in refused.headers) == (403, False)
    assert post(client_allowing("*"), Origin=SHOP).headers["access-control-allow-origin"] == "*"


def test_scripts_and_photos_can_be_embedded_only_once_a_site_is_allowed():
    for sites, policy in [((), "same-origin"), ((SHOP,), "cross-origin")]:
        assert client_allowing(*sites).get("/icon.svg").headers["cross-origin-resource-policy"] == policy


def test_a_proxy_may_rewrite_the_host_or_pass_on_an_allowed_one():
    client, own_page = client_allowing(SHOP), {"Origin": "https://chat.example", "Sec-Fetch-Site": "same-origin"}
    assert post(client, **own_page).status_code == post(client, Host="shop.example", Origin=SHOP).status_code == 200
    assert post(client, Origin="http://chat.example:81", **{"X-Forwarded-Host": "chat.example:81"}).status_code == 200
    assert post(client, Host="chat.example", **own_page).status_code == 403
    assert client.get("/openapi.json").json()["servers"] == [{"url": "."}]
    assert client.post("/reply/").status_code == 404
