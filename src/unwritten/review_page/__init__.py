"""The review page: a local server, and in `static/` the modules that the browser runs."""
