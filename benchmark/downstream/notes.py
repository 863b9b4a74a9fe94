"""What was left out or changed on the way to a score."""

from fusionmetrics.benchmark.remarks import warn_of


class Notes:
    def __init__(self) -> None:
        #: What a reader of the scores must know, and what else bears on them.
        self.caveats: list[str] = []
        self.background: list[str] = []

    def add(self, caveat: str, advice: str = "") -> None:
        """Warn at once. The table gets the caveat without the advice."""
        self.caveats.append(caveat)
        warn_of([f"{caveat} {advice}".strip()])
