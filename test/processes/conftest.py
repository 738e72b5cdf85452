from graph_fixtures import eventually  # noqa: F401
