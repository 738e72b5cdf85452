"""The pip build: it runs the same CMake projects as colcon, and ships their install prefix as the wheel's data."""

import importlib.util
import os
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Command, Distribution, setup

SOURCE = Path(__file__).resolve().parent


class InstallInterfaces(Command):
    """Builds the ROS interfaces of anticarla and of compat/ into the wheel."""

    def initialize_options(self) -> None:
        self.install_dir = ""

    def finalize_options(self) -> None:
        self.install_dir = self.install_dir or self.get_finalized_command("install").install_data

    def get_outputs(self) -> list[str]:
        return [str(path) for path in Path(self.install_dir).rglob("*") if path.is_file()]

    def run(self) -> None:
        # Under build isolation the ROS wheels are in a temporary prefix, not in sys.prefix.
        ros = Path(importlib.util.find_spec("ament_index_python").origin).parents[4]
        # CMake caches that prefix, so each one has its own tree, in which later builds are incremental.
        build = SOURCE / "build" / f"interfaces-{zlib.crc32(bytes(ros)):08x}"
        stage = build / "prefix"
        shutil.rmtree(stage, ignore_errors=True)
        packages = [SOURCE, *(file.parent for file in sorted(SOURCE.glob("compat/*/CMakeLists.txt")))]
        # No package needs another, and much of each build keeps only one core busy.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda path: _build(path, build / path.relative_to(SOURCE) / "cmake", stage, ros), packages))
        for folder in ("lib", "share"):
            unneeded = shutil.ignore_patterns("__pycache__", "*.c", "*.egg-info", "cmake")
            shutil.copytree(stage / folder, Path(self.install_dir, folder), ignore=unneeded, dirs_exist_ok=True)


def _build(source: Path, build: Path, stage: Path, ros: Path) -> None:
    path = os.pathsep.join([str(ros / "bin"), os.environ["PATH"]])
    environment = {**os.environ, "AMENT_PREFIX_PATH": str(ros), "CMAKE_PREFIX_PATH": str(ros), "PATH": path}
    settings = {
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_MESSAGE": "NEVER",
        "CMAKE_INSTALL_PREFIX": stage,
        "FOR_WHEEL": "ON",
        "PYTHON_INSTALL_DIR": f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages",
        "Python3_EXECUTABLE": sys.executable,
    }
    if not (build / "build.ninja").exists():
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        subprocess.run(
            ["cmake", "-S", source, "-B", build, "-GNinja", "-Wno-dev", *definitions], env=environment, check=True
        )
    subprocess.run(["cmake", "--build", build, "--target", "install"], env=environment, check=True)


class CompiledDistribution(Distribution):
    """Marks the wheel as specific to one Python and platform, and as having data to install."""

    def has_ext_modules(self) -> bool:
        return True

    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # The name that an editable install asks for.


setup(distclass=CompiledDistribution, cmdclass={"install_data": InstallInterfaces})
