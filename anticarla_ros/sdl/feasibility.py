"""What the `require` lines leave possible."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from anticarla_ros import sampling
from anticarla_ros.model import (
    Constant,
    Expression,
    InputError,
    Operation,
    Operator,
    Place,
    Requirement,
    Space,
    Values,
    Variable,
)
from anticarla_ros.sdl.arithmetic import bind, names_in, substitute
from anticarla_ros.sdl.specification import Specification


@dataclass(frozen=True)
class Feasibility:
    """`constants` holds each property that has one value in every scene."""

    specification: Specification
    constants: Values

    @property
    def space(self) -> Space:
        return self._space_of(self.specification.requirements)

    def check(self) -> None:
        """Refuses `require` lines that name a property with no value of its own, or that no scene can meet."""
        specification = self.specification
        for requirement in specification.requirements:
            for name in names_in(requirement.expression):
                if name not in self.constants and name not in specification.stated:
                    message = f"{name} is left out, and has no single default here; state it in its entity"
                    raise InputError(self._place(requirement), message)
        if specification.requirements and (clash := sampling.clashing_requirements(self.space)):
            raise InputError(self._place(clash[0]), self._describe(clash))
        if specification.requirements and (lines := sampling.unmet_requirements(self.space)):
            problem = "no scene was found that meets this line and the `require` lines tied to it"
            message = f"{problem}, though the solver could not prove that there is none; loosen or simplify them"
            raise InputError(self._place(lines[0]), message)

    def can_have(self, values: Values, *conditions: Expression) -> bool:
        """Whether some scene has these values of stated properties, and meets these conditions."""
        if not conditions and not self.specification.requirements:
            return True
        return not sampling.clashing_requirements(self._narrowed(values, conditions))

    def surely_has(self, values: Values, *conditions: Expression) -> bool:
        """Like `can_have`, but False where that cannot be decided."""
        return self.can_have(values, *conditions) and not sampling.unmet_requirements(
            self._narrowed(values, conditions)
        )

    def _narrowed(self, values: Values, conditions: Iterable[Expression]) -> Space:
        pins = [Operation(Operator.EQUAL, (Variable(name), Constant(value))) for name, value in values.items()]
        return self._space_of((*self.specification.requirements, *map(Requirement, (*pins, *conditions))))

    def _bound(self, expression: Expression) -> Expression:
        """With parameters as its only variables."""
        return bind(substitute(expression, self.specification.computed), self.constants)

    def _space_of(self, requirements: Iterable[Requirement]) -> Space:
        return Space(
            tuple(statement.parameter for statement in self.specification.stated.values() if statement.sampled),
            tuple(replace(line, expression=self._bound(line.expression)) for line in requirements),
        )

    def _place(self, requirement: Requirement) -> Place:
        return Place(self.specification.place.file, requirement.line)

    def _describe(self, clash: tuple[Requirement, ...]) -> str:
        lines = {requirement.line for requirement in clash}
        originals = [requirement for requirement in self.specification.requirements if requirement.line in lines]
        names = dict.fromkeys(name for requirement in originals for name in names_in(requirement.expression))
        quoted = " and ".join(f"line {requirement.line} (`{requirement.text}`)" for requirement in clash)
        problem = f"no scene can meet {quoted}" + (" together" if len(clash) > 1 else "")
        widen = f", or change {_with_lines(names, self.specification)}" if names else ""
        return f"{problem}; loosen {'one of them' if len(clash) > 1 else 'it'}{widen}"


def _with_lines(names: Mapping[str, None], specification: Specification) -> str:
    stated = specification.stated
    return " or ".join(
        f"{name} (line {stated[name].place.line})" if name in stated else f"{name} (left at its default)"
        for name in names
    )
