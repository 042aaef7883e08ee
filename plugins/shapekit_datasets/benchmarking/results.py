"""One entrant's scores on every pair, and the curves that they make."""

from dataclasses import dataclass
from typing import Any

import numpy as np

COLUMNS = "source", "target", "error", "failed", "unmatched", "coverage", "smoothness", "seconds"
THRESHOLDS = np.linspace(0, 25, 101)  # of the error curve
CANDIDATES = np.geomspace(1e-4, 1, 81)  # of the CMC curve, as shares of the target's vertices


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`pairs` has a dictionary for each, with `COLUMNS` and each scored point's `errors`."""

    name: str
    pairs: list[dict[str, Any]]

    def __repr__(self) -> str:
        return f"<Result {self.name}: error {self.error:.2f} on {len(self.pairs)} pairs>"

    @property
    def error(self) -> float:
        """The mean over pairs of the mean geodesic error, in hundredths."""
        return float(self._column("error").mean())

    @property
    def is_descriptor(self) -> bool:
        return "ranks" in self.pairs[0]

    @property
    def summary(self) -> dict[str, Any]:
        """`seconds` is a median, since the first pair also loads the code. Others are means."""
        facts = {"name": self.name, "pairs": len(self.pairs), "error": self.error}
        facts["median"] = float(np.median(self._column("error")))
        facts["failed"] = int(self._column("failed").sum())
        facts |= {k: float(self._column(k).mean()) for k in ("unmatched", "coverage", "smoothness")}
        facts["seconds"] = float(np.median(self._column("seconds")))
        if self.is_descriptor:
            false, true = self.roc_curve()
            facts["hit_rate"] = float(self._cumulative("ranks", np.array([0.01]))[0])
            facts["roc_auc"] = float(np.trapezoid(true, false))
        return facts

    def error_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Errors, and the share of points within each (Kim et al. 2011)."""
        return THRESHOLDS, self._cumulative("errors", THRESHOLDS)

    def cmc_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Shares of the target, and how often the true match is among that many best ones."""
        return CANDIDATES, self._cumulative("ranks", CANDIDATES)

    def roc_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The false and true positive rates of a threshold on the descriptor's distance."""
        pooled = np.concatenate([p[k] for p in self.pairs for k in ("positives", "negatives")])
        thresholds = np.r_[-1, np.quantile(pooled, np.linspace(0, 1, 401))]
        return self._cumulative("negatives", thresholds), self._cumulative("positives", thresholds)

    def _column(self, name: str) -> np.ndarray:
        return np.array([pair[name] for pair in self.pairs], float)

    def _cumulative(self, name: str, limits: np.ndarray) -> np.ndarray:
        lists = [np.sort(pair[name]) for pair in self.pairs if len(pair[name])]
        return np.mean([np.searchsorted(v, limits, "right") / len(v) for v in lists], axis=0)
