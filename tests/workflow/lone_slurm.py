"""`unshare --net python lone_slurm.py COMMAND…` runs a command beside a SLURM of one node.

It needs root. The daemons listen only in that network namespace, and end with the command.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path


def settings(home):
    return {
        "ClusterName": "tests",
        "SlurmctldHost": "localhost",
        "SlurmUser": "root",
        "AuthInfo": f"socket={home}/munge",
        "StateSaveLocation": home,
        "SlurmdSpoolDir": home,
        "SlurmctldPidFile": home / "controller.pid",
        "SlurmdPidFile": home / "node.pid",
        "ProctrackType": "proctrack/linuxproc",  # needs no cgroups
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "MailProg": "/bin/true",
        "NodeName": f"localhost CPUs={len(os.sched_getaffinity(0))} RealMemory=64000",
        "PartitionName": "all Nodes=localhost Default=YES",
    }


def wait_until(ready, what):
    deadline = time.monotonic() + 30
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.1)


def answer(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def main(command):
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    # With no address but 127.0.0.1, SLURM resolves no name at all.
    for change in ("link set lo up", "address add 127.0.0.2/8 dev lo"):
        subprocess.run(["ip", *change.split()], check=True)
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((home / "daemons.log").open("w"))

        def start(*daemon):
            stack.callback(stack.enter_context(subprocess.Popen(daemon, stderr=log)).terminate)

        conf = home / "slurm.conf"
        conf.write_text("".join(f"{key}={value}\n" for key, value in settings(home).items()))
        # Snakemake calls srun without SLURM_CONF.
        real = shlex.quote(shutil.which("srun"))
        (home / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={conf} exec {real} "$@"\n')
        (home / "srun").chmod(0o700)
        os.environ.update(SLURM_CONF=str(conf), PATH=f"{home}:{os.environ['PATH']}")

        (home / "key").write_bytes(os.urandom(64))
        (home / "key").chmod(0o600)
        files = {"key-file": "key", "socket": "munge", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", "-f", *(f"--{key}={home / name}" for key, name in files.items()))
        wait_until((home / "munge").exists, "munged")
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        wait_until(lambda: answer("sinfo", "-ho", "%T") == "idle", "the node")
        stack.callback(wait_until, lambda: not answer("squeue", "-h"), "the queue to empty")
        stack.callback(answer, "scancel", "--partition", "all")
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
