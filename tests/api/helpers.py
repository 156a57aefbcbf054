from django.test import Client

from openrank.api.tokens import STAFF_SCOPES, make_author_token, make_staff_token


class Api:
    """Calls the API with one token. A path without a leading slash is within the conference."""

    def __init__(self, secret, conference=None):
        self.secret, self.conference = secret, conference
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"}
        )

    def url(self, path):
        within = "" if path.startswith("/") else f"/conferences/{self.conference.slug}/"
        return f"/api/v1{within}{path}"

    def get(self, path="", **query):
        return self.client.get(self.url(path), query)

    def send(self, method, path, body):
        return getattr(self.client, method)(self.url(path), body, "application/json")

    def post(self, path, **body):
        return self.send("post", path, body)

    def put(self, path, **body):
        return self.send("put", path, body)

    def patch(self, path="", **body):
        return self.send("patch", path, body)

    def delete(self, path):
        return self.client.delete(self.url(path))


def staff_api(access, **options):
    options = {"name": "Test", "scopes": STAFF_SCOPES, "days": 1} | options
    return Api(make_staff_token(access.user, **options), access.conference)


def author_api(conference, address, **options):
    secret = make_author_token(address, name="Test", conference=conference, days=1, **options)
    return Api(secret, conference)


def ok(reply, status=200):
    assert reply.status_code == status, reply.content
    return reply.json() if reply.content else None


def refusal(reply):
    """Check the shape of an error, and return its status and code."""
    assert reply["Content-Type"] == "application/json"
    assert list(reply.json()) == ["error"], reply.content
    error = reply.json()["error"]
    assert error.keys() - {"fields"} == {"code", "message"}
    assert error["message"]
    return reply.status_code, error["code"]
