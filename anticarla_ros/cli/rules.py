"""The `anticarla rules` commands."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from anticarla_ros import rules
from anticarla_ros.model import InputError, Place, RuleFile

app = typer.Typer(help="Find, explain and resolve conflicts between driving rules.", no_args_is_help=True)

Permanent = Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="Files of permanent rules.")]
Repairs = Annotated[list[Path] | None, typer.Option(help="A file of temporary repair rules. Repeatable.")]
Vocabulary = Annotated[list[Path] | None, typer.Option(help="A file that extends the vocabulary. Repeatable.")]


@app.command()
def check(
    files: Permanent = None,
    repairs: Repairs = None,
    vocabulary: Vocabulary = None,
    baseline: Annotated[Path | None, typer.Option(help="Saved --json output. Its findings do not fail.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(help="A folder for the eight report files.")] = None,
) -> None:
    """Report conflicts, and rules that never fire or contradict themselves. Exits with 1 if there is a new one."""
    known = rules.read_baseline(baseline) if baseline else frozenset()
    verdict = rules.verify(_load(files, repairs, vocabulary))
    if out:
        rules.write_artefacts(verdict, out)
    typer.echo(json.dumps(rules.as_json(verdict, known), indent=2) if as_json else rules.as_text(verdict, known))
    if rules.new_findings(verdict, known):
        raise typer.Exit(1)


@app.command()
def resolve(
    files: Permanent = None,
    repairs: Repairs = None,
    vocabulary: Vocabulary = None,
    policy: Annotated[rules.Policy, typer.Option(case_sensitive=False, help="Who wins.")] = rules.Policy.PERMANENT,
    out: Annotated[Path | None, typer.Option(help="A folder for the new files, instead of standard output.")] = None,
) -> None:
    """Narrow the losing rules, and verify the new text. Exits with 1 if a finding is left."""
    rule_set = _load(files, repairs, vocabulary)
    resolution = rules.resolve(rule_set, policy)
    if out:
        _write(rule_set.sources.files, resolution.sources.files, out)
    else:
        typer.echo("\n\n".join(file.text.strip() for file in resolution.sources.files))
    typer.echo("\n".join([*resolution.notes, "In the new text:", rules.as_text(resolution.verdict)]), err=True)
    if not resolution.verdict.clean:
        raise typer.Exit(1)


def _load(files: list[Path] | None, repairs: list[Path] | None, vocabulary: list[Path] | None) -> rules.RuleSet:
    if not files and not repairs:
        raise InputError(Place("FILE"), "no rules were given; name a rule file")
    return rules.load_rules(rules.read_rules(files or (), repairs or (), vocabulary or ()))


def _write(given: Sequence[RuleFile], resolved: Sequence[RuleFile], folder: Path) -> None:
    """Keeps each file's name, with its position in front where two share one."""
    names = [Path(file.name).name for file in given]
    if len(set(names)) < len(names):
        names = [f"{position}-{name}" for position, name in enumerate(names, 1)]
    if {(folder / name).resolve() for name in names} & {Path(file.name).resolve() for file in given}:
        raise InputError(Place("--out"), "the new text would overwrite the rules that were given; give another folder")
    texts = {(file.name, file.repair): file.text for file in resolved}
    contents = {name: texts.get((file.name, file.repair), "") for name, file in zip(names, given, strict=True)}
    rules.write_files(folder, ((name, [text]) for name, text in contents.items() if text))
    # A copy from an earlier run would bring back rules that have vanished.
    for name in (name for name, text in contents.items() if not text):
        (folder / name).unlink(missing_ok=True)
