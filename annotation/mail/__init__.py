"""E-mail, if a server is configured: what is queued, how it is worded, and how the worker sends it."""
