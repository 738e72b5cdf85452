from graph_fixtures import eventually, ros_domain, rows, start, starter  # noqa: F401
