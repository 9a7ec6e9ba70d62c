"""Under plain pytest the checks run on the reference: `pytest --pyargs m27_spec.checks`."""

from collections.abc import Callable
from typing import Any

import pytest

from lessonproof.kit import Cases, SearchedCases, Text

from .. import implementation as reference
from ..parameters import COURSE


@pytest.fixture(scope="session")
def implementation() -> Any:
    return reference


@pytest.fixture(scope="session")
def cases() -> Cases:
    return SearchedCases(COURSE.seed)


@pytest.fixture
def inform() -> Callable[[Text], None]:
    return lambda text: print(text.en)
