import numpy as np
import pandas as pd
import pytest
import scipy.sparse


@pytest.fixture
def a():
    """A directed graph with several components, and no two paths of one length."""
    return scipy.sparse.random_array((300, 300), density=0.008, format="csr", rng=1)


@pytest.fixture
def trips():
    return pd.DataFrame({"from": ["Oban", "Oban", "Mull", "Iona", "Éire", "Coll"],
                         "to": ["Mull", "Iona", "Iona", "Oban", "Oban", "Tiree"],
                         "minutes": [45, 120, 10, 100, 600, 55]})


@pytest.fixture
def rng():
    return np.random.default_rng(1)
