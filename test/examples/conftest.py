from graph_fixtures import rows, start  # noqa: F401
