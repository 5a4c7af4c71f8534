"""formualizer, the calculation engine. Some computers have none, so it is loaded here alone."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import count
from typing import Any

from sidesxl.fill.kinds import ERROR_TEXTS, DoubtError, KindGrid

NO_ENGINE = (
    "needs the calculation engine formualizer, which is not installed (there is none for "
    "Windows on Arm)"
)


def has_engine() -> bool:
    """Whether formualizer is installed. Asking does not load it."""
    return find_spec("formualizer") is not None


def new_engine(content: bytes | None = None) -> Any:
    """It is empty, or holds the workbook whose file is given."""
    import formualizer

    settings = formualizer.EvaluationConfig()
    settings.enable_parallel = False  # Its threads would queue for Python, at three times the cost.
    config = formualizer.WorkbookConfig(enable_changelog=False, eval_config=settings)
    if content is None:
        engine = formualizer.Workbook(config=config)
    else:
        engine = formualizer.Workbook.from_bytes(content, config=config)
    engine.set_temporal_egress("serial")
    return engine


def parsed(formula: str) -> dict[str, Any]:
    """The formula as a tree."""
    if not has_engine():
        raise DoubtError(NO_ENGINE)
    import formualizer

    try:
        return formualizer.parse(f"={formula}").to_dict()
    except (formualizer.ParserError, formualizer.TokenizerError) as error:
        raise DoubtError("has a formula that only Excel can read") from error


def ask_engine(function: str, *arguments: Any) -> Any:
    """What one of the engine's functions gives for these values. Answers are remembered."""
    grids = [argument for argument in arguments if type(argument) is KindGrid]
    numbers = count()
    written = [
        f"SIDESXL.GIVEN({next(numbers)})" if type(argument) is KindGrid else _written(argument)
        for argument in arguments
    ]
    call = f"{function}({','.join(written)})"
    if not grids:
        return _remembered(call)
    if (key := (call, *grids[1:])) not in grids[0].memory:
        grids[0].memory[key] = _scratch().answer(call, grids)
    return grids[0].memory[key]


class _Scratch:
    """An engine for one call at a time. Ranges come through Python, as its formulas are short."""

    def __init__(self) -> None:
        self._engine = new_engine()
        self._grids: Sequence[KindGrid] = ()
        self._answers: list[Any] = []
        self._engine.add_sheet("Scratch")
        self._engine.register_function("SIDESXL.GIVEN", self._given)
        self._engine.register_function("SIDESXL.KEEP", self._answers.append)

    def answer(self, call: str, grids: Sequence[KindGrid] = ()) -> Any:
        if not all(grid.numbers for grid in grids):
            raise DoubtError("gives a function a range that holds no numbers")
        self._grids = grids
        self._engine.set_formula("Scratch", 1, 1, f"=SIDESXL.KEEP({call})")
        error = self._engine.evaluate_cell("Scratch", 1, 1)
        answer = self._answers.pop() if self._answers else error
        if type(answer) is dict and answer["kind"] not in ERROR_TEXTS.keys() - {"Name"}:
            raise DoubtError("needs something that only Excel has")
        return answer

    def _given(self, number: float) -> list[list[float]]:
        return [[each] for each in self._grids[int(number)].numbers]


_scratch = cache(_Scratch)


@lru_cache(maxsize=20_000)
def _remembered(call: str) -> Any:
    return _scratch().answer(call)


def _written(value: Any) -> str:
    if type(value) is str:
        return '"' + value.replace('"', '""') + '"'
    return repr(value).upper()
