"""Runs oidc-provider-mock. Its last release for Python 3.11 needs parts of Authlib that 1.10 has dropped."""

import time
from importlib.metadata import version

from authlib.oauth2 import OAuth2Request
from joserfc import jwt
from joserfc.jwk import RSAKey
from oidc_provider_mock import _app
from oidc_provider_mock.__main__ import run


def encode_id_token(self, token, request):
    config, now = self.get_jwt_config(None), int(time.time())
    claims = {
        **self.generate_user_info(request.user, token["scope"]),
        "iss": config["iss"],
        "aud": request.client.get_client_id(),
        "iat": now,
        "exp": now + config["exp"],
        "nonce": request.authorization_code.get_nonce(),
    }
    return jwt.encode(
        {"alg": config["alg"], "kid": config["key"]["kid"]}, claims, RSAKey.import_key(config["key"])
    )


if __name__ == "__main__":
    if version("oidc-provider-mock").startswith("0.3."):
        OAuth2Request.data = property(lambda request: request.payload.data)
        OAuth2Request.redirect_uri = property(lambda request: request.payload.redirect_uri)
        _app.OpenIDCode.encode_id_token = encode_id_token
    run()
