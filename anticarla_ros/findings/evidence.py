"""Keeps the drives of `regress` and `replay` as a campaign's folder, with their logs and bags."""

from dataclasses import replace
from pathlib import Path

from anticarla_ros.campaign import Plan, Store
from anticarla_ros.campaign.database import FILE_NAME
from anticarla_ros.model import InputError, Outcome, Place, SamplerSettings, Scene, Setup, Trial


def open_evidence(out: Path, plan: Plan, setup: Setup, *, origin: str, tests: int, label: str = "") -> Store:
    """A new folder for so many drives of `plan`'s scenarios under `setup`. `origin` is the command that drives them."""
    if (out / FILE_NAME).exists():
        raise InputError(Place("--out"), f"{out} already holds a campaign; remove it, or name another folder")
    own = replace(
        plan,
        sampler=SamplerSettings("manual", tests, plan.sampler.seed),
        setup=setup,
        unresolved_rules=plan.unresolved_rules if setup.rules == plan.setup.rules else None,
        label=" ".join(label.encode(errors="replace").decode().split()),
        left_out={},
        origin=origin.encode(errors="replace").decode(),
    )
    return Store.create(out, own)


def keep(store: Store, trial: Trial, scene: Scene, outcome: Outcome) -> None:
    """A later drive of a test takes the place of the earlier one, and of its files."""
    store.drop_files(trial.number)
    store.add(trial, scene, outcome)
    store.adopt(outcome.files)
