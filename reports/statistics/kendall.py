"""How far the metrics agree on the order of the methods."""

import numpy as np
import pandas as pd

from fusionmetrics.benchmark.ranking import Ranking


def agreement(ranking: Ranking) -> pd.DataFrame:
    """Kendall's τ-b between every two metrics; NaN where all methods tie on one."""
    # Not DataFrame.corr, which calls SciPy once for every two metrics and puts 1 where all tie.
    ranks = ranking.ranks
    orders = np.sign(ranks.to_numpy()[:, None] - ranks.to_numpy())
    orders = orders.reshape(len(ranks) ** 2, ranks.shape[1])
    concordance = orders.T @ orders
    untied = np.sqrt(np.where(concordance.diagonal() > 0, concordance.diagonal(), np.nan))
    return pd.DataFrame(concordance / np.outer(untied, untied), ranks.columns, ranks.columns)
