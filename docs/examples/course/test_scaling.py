import pytest


def test_the_training_range_is_used(implementation):
    scaled = implementation.scale([0, 10], [5, 20])
    assert scaled == pytest.approx([0.5, 2.0])
