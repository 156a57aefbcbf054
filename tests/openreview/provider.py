"""A local OpenID Connect provider, with OpenReview's documented endpoints and checks."""

import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from functools import cache
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.openreview.service import Answer, LocalServer

CLIENT_ID = "invented-client"


@cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Provider(LocalServer):
    def __init__(self, redirect_uri):
        super().__init__()
        self.redirect_uri = redirect_uri
        self.user = {
            "sub": "~Ada_Quillfeather1",
            "email": "Ada@example.org",
            "email_verified": True,
        }
        self.id_token_changes = {}
        self.consents = True
        self._grants = {}

    def answer(self, request):
        return {
            "/.well-known/openid-configuration": self._discovery,
            "/oidc/authorize": self._authorize,
            "/oidc/token": self._token,
            "/oidc/userinfo": self._userinfo,
            "/oidc/jwks": self._keys,
        }.get(request.path, lambda _: Answer({}, 404))(request)

    def _discovery(self, _):
        return Answer(
            {
                "issuer": self.url,
                "authorization_endpoint": f"{self.url}/oidc/authorize",
                "token_endpoint": f"{self.url}/oidc/token",
                "userinfo_endpoint": f"{self.url}/oidc/userinfo",
                "jwks_uri": f"{self.url}/oidc/jwks",
            }
        )

    def _authorize(self, request):
        query = request.query
        expected = {
            "client_id": CLIENT_ID,
            "redirect_uri": self.redirect_uri,
            "response_type": "code",
            "code_challenge_method": "S256",
        }
        if not expected.items() <= query.items() or "openid" not in query["scope"].split():
            return Answer({"error": "invalid_request"}, 400)
        self._grants[code := secrets.token_urlsafe()] = query
        result = {"code": code} if self.consents else {"error": "access_denied"}
        back = f"{self.redirect_uri}?{urlencode(result | {'state': query['state']})}"
        return Answer(b"", 302, {"Location": back})

    def _token(self, request):
        grant = self._grants.pop(request.body["code"], {})
        digest = hashlib.sha256(request.body.get("code_verifier", "").encode()).digest()
        proof = {
            "code_challenge": urlsafe_b64encode(digest).decode().rstrip("="),
            "client_id": request.body.get("client_id"),
            "redirect_uri": request.body.get("redirect_uri"),
        }
        if not proof.items() <= grant.items():
            return Answer({"error": "invalid_grant"}, 400)
        claims = {"iss": self.url, "aud": CLIENT_ID, "exp": int(time.time()) + 3600}
        claims |= self.user | {"nonce": grant.get("nonce")} | self.id_token_changes
        id_token = jwt.encode(claims, _key(), "RS256", headers={"kid": "1"})
        return Answer({"access_token": "invented.access", "id_token": id_token, "expires_in": 3600})

    def _userinfo(self, request):
        return Answer(self.user) if request.token == "invented.access" else Answer({}, 401)

    def _keys(self, _):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(_key().public_key(), as_dict=True)
        return Answer({"keys": [key | {"kid": "1", "alg": "RS256"}]})
