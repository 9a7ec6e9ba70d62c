from hypothesis import given
from hypothesis import strategies as st

from lessonproof.kit import as_number, expect, quick


@quick()
@given(tosses=st.integers(0, 20))
def test_doubles(implementation, tosses):
    fewer = as_number(f"outcomes({tosses})", implementation.outcomes(tosses))
    expect(f"outcomes({tosses + 1})", implementation.outcomes(tosses + 1), 2 * fewer)
