"""Single sign-on by OpenID Connect: who the provider says someone is, and which account that opens."""
