"""Which releases of CARLA the client and a server are."""

from importlib.metadata import version

from anticarla_ros.model import CarlaServer, EnvironmentFailure

from .connection import address_of


def client_version() -> str:
    return version("carla")


def server_version(server: CarlaServer) -> str:
    """Asks the server, and changes nothing there."""
    import carla

    try:
        client = carla.Client(server.host, server.port, 1)
        client.set_timeout(server.timeout)
        return client.get_server_version()
    except RuntimeError:
        raise EnvironmentFailure(
            f"no CARLA server answers at {address_of(server)}; start it, or check the address"
        ) from None


def version_mismatch(served: str) -> str | None:
    """The trouble with a server of that version, and the fix. A build from source gives a commit, which passes."""
    release, ours = served.partition("-")[0], client_version()
    if release == ours or "." not in release:
        return None
    return f"the CARLA server is {served} and the client is {ours}, which cannot read each other; use a {ours} server"
