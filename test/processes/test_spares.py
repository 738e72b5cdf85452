import subprocess
import sys

PROGRAM = """
import os, sys, psutil
from anticarla_ros.processes.spares import NodeCommand, fork_spares
from anticarla_ros.processes.supervisor import Supervisor
from pathlib import Path

if command := fork_spares(2):
    print(command, psutil.Process().cmdline()[:2], os.environ["WORD"], os.getsid(0) == os.getpid())
    sys.exit(7)
supervisor = Supervisor()
child = supervisor.start("it", NodeCommand(["/no/python", "job"]), environment={"WORD": "hi"}, log=Path(sys.argv[1]))
child.process.wait()
print(child.ending())
supervisor.close()
"""


def test_a_spare_becomes_the_job_and_an_unused_one_ends_with_its_parent(tmp_path):
    # The unused one holds the pipe, so this returns only once that has ended too.
    said = subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path / "log"], text=True, timeout=120)
    assert said == "it exited with status 7: ['/no/python', 'job'] ['python', 'job'] hi True\n"
