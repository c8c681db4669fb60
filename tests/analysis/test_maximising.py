import numpy as np
from pytest import approx

from sspp_mesa.analysis.maximising import maximise


def test_a_normal_mean_is_pulled_towards_its_prior_by_the_ratio_of_their_precisions():
    data = np.random.default_rng(0).normal(3, 1, 400)
    best = maximise(
        lambda v: (-((data - v) ** 2) / 2, (data - v)[None]), np.zeros(1), np.ones(1), np.eye(1) * 100, 1e-8
    )
    assert best.values[0] == approx((data.sum() + 100) / 500, abs=1e-4)
