"""formualizer, the calculation engine. Some computers have none, so it is loaded here alone."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import count
from typing import Any

from sidesxl.fill.kinds import ERROR_TEXTS, DoubtError, ValueGrid

NO_ENGINE = (
    "needs the calculation engine formualizer, which is not installed (there is none for "
    "Windows on Arm)"
)
_NO_NUMBERS = [[None], [None]]


def has_engine() -> bool:
    """Whether formualizer is installed. Asking does not load it."""
    return find_spec("formualizer") is not None


def new_engine(content: bytes | None = None) -> Any:
    """An engine that is empty, or holds the workbook whose file is given."""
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
    grids = [argument for argument in arguments if type(argument) is ValueGrid]
    numbers = count()
    written = [
        f"SIDESXL.GIVEN({next(numbers)})" if type(argument) is ValueGrid else _written(argument)
        for argument in arguments
    ]
    call = f"{function}({','.join(written)})"
    if not grids:
        return _remembered(call)
    if (key := (call, *grids[1:])) not in grids[0].memory:
        grids[0].memory[key] = _answer(call, grids)
    return grids[0].memory[key]


@cache
def _scratch_engine() -> tuple[Any, list[list[float]], list[Any]]:
    """An engine for one call at a time, with the lists that hold its ranges and its answer."""
    engine, ranges, answers = new_engine(), list[list[float]](), list[Any]()
    engine.add_sheet("Scratch")
    engine.register_function(
        "SIDESXL.GIVEN", lambda n: [[x] for x in ranges[int(n)]] or _NO_NUMBERS
    )
    engine.register_function("SIDESXL.KEEP", answers.append)
    return engine, ranges, answers


def _answer(call: str, grids: Sequence[ValueGrid] = ()) -> Any:
    engine, ranges, answers = _scratch_engine()
    ranges[:] = [grid.numbers for grid in grids]
    engine.set_formula("Scratch", 1, 1, f"=SIDESXL.KEEP({call})")
    error = engine.evaluate_cell("Scratch", 1, 1)
    answer = answers.pop() if answers else error
    if type(answer) is dict and answer["kind"] not in ERROR_TEXTS.keys() - {"Name"}:
        raise DoubtError("needs something that only Excel has")
    return answer


_remembered = lru_cache(maxsize=20_000)(_answer)


def _written(value: Any) -> str:
    if type(value) is str:
        return '"' + value.replace('"', '""') + '"'
    return repr(value).upper()
