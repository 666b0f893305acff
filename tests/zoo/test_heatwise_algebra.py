"""The default model's shortcuts, each against the slow and obvious calculation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import truncnorm

from sccdb.zoo.heatwise.design import Design
from sccdb.zoo.heatwise.evidence import Evidence, beyond
from sccdb.zoo.heatwise.forest import Forest
from sccdb.zoo.heatwise.kernel import Kernel, prior
from sccdb.zoo.heatwise.process import Process

RNG = np.random.default_rng(0)
DESIGN = Design(*RNG.normal(size=(3, 30, 2)), np.arange(30) // 5, np.arange(30) % 3)
KERNEL = Kernel(RNG.normal(*prior(DESIGN)), laboratories=True)
EVIDENCE = Evidence.of(RNG.normal(size=30), np.zeros(30))


def test_the_gradient_agrees_with_finite_differences():
    noise = np.random.default_rng(1).normal(size=(30, 30))
    weights, share = noise + noise.T, np.linspace(1, 2, 30)

    def loss(parameters):
        kernel = Kernel(parameters, laboratories=True)
        return np.vdot(weights, kernel(DESIGN, DESIGN) + np.diag(kernel.variances["test"] * share))

    _, backward = KERNEL.with_gradient(DESIGN, np.float64)
    expected = approx_fprime(KERNEL.parameters, loss, 1e-6)
    np.testing.assert_allclose(backward(weights, share), expected, atol=1e-4)


def test_the_diagonal_is_that_of_the_matrix():
    np.testing.assert_allclose(KERNEL.diagonal(DESIGN), np.diag(KERNEL(DESIGN, DESIGN)))


@pytest.mark.parametrize("laboratories", [True, False])
def test_the_product_without_the_matrix_is_that_with_it(laboratories):
    kernel = Kernel(KERNEL.parameters, laboratories)
    some = DESIGN[np.tile(np.arange(30), 100)]
    asked = replace(some, heat=np.arange(3000) % 11, laboratory=np.arange(3000) % 7 - 1)
    expected = kernel(asked, DESIGN) @ EVIDENCE.value
    np.testing.assert_allclose(kernel.times(asked, DESIGN, EVIDENCE.value), expected, atol=1e-10)


def test_the_variance_from_one_triangle_is_that_of_the_textbook(monkeypatch):
    monkeypatch.setattr("sccdb.zoo.heatwise.process._BATCH", 7)
    process, asked = Process(KERNEL, DESIGN[:20], EVIDENCE[:20]), DESIGN[12:]
    cross = KERNEL(asked, process.design)
    expected = np.diag(KERNEL(asked, asked) - cross @ process.precision @ cross.T)
    np.testing.assert_allclose(process.variance(asked), expected + process.test_variance)


@pytest.mark.parametrize("kept", [np.arange(30), np.arange(0, 30, 2), np.arange(10)])
def test_leaving_a_heat_out_in_closed_form_equals_refitting_without_it(kept):
    process = Process(KERNEL, DESIGN[kept], EVIDENCE[kept])
    mean, variance = process.held_out(DESIGN, DESIGN.heat, kept)
    out = DESIGN.heat == 2
    others = kept[~out[kept]]
    without = Process(KERNEL, DESIGN[others], EVIDENCE[others])
    np.testing.assert_allclose(mean[out], without.mean(DESIGN[out]))
    np.testing.assert_allclose(variance[out], without.variance(DESIGN[out]))


@pytest.mark.parametrize("limit", [-4.0, 0.5, 30.0])
def test_the_moments_beyond_a_bound_are_those_of_a_truncated_normal(limit):
    above = truncnorm((limit - 1) / 2, np.inf, loc=1, scale=2)
    assert beyond(limit, 1, 1.0, 4.0) == pytest.approx(above.stats(), rel=1e-5)
    assert beyond(-limit, -1, -1.0, 4.0) == pytest.approx((-above.mean(), above.var()), rel=1e-5)


def test_the_trees_never_see_the_heat_that_they_are_scored_on():
    is_heat_2 = (DESIGN.heat == 2).astype(float)
    inputs = np.column_stack([DESIGN.inputs, is_heat_2])
    rng = np.random.default_rng(0)
    forest, held_out = Forest.grow(inputs, is_heat_2, np.ones(30), DESIGN.heat, 4, rng)
    assert not held_out[DESIGN.heat == 2].any()
    # Four trees in five did see it, and a full-grown tree gives its own rows back.
    assert forest.predict(inputs)[DESIGN.heat == 2].mean() == pytest.approx(0.8)
