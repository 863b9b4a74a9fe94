"""Find the convention that gives a published number."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from statistics import fmean

from fusionmetrics import catalogue
from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.errors import InputError
from fusionmetrics.evaluation import load_fusion
from fusionmetrics.images import DataRange, Image, ImageLike, through_jpeg
from fusionmetrics.profiles import Profile, profiles
from fusionmetrics.scoring import Scorer, check_counts, is_batch

# The defaults of MATLAB and Pillow, and of OpenCV.
JPEG_QUALITIES = (75, 95)
#: Papers print one metric of each group under the name of another.
CONFUSED = (("vif", "viff"), ("qabf", "qg"), ("mi", "qmi"), ("ssim", "ms_ssim"), ("q0", "qs"))


@dataclass(frozen=True)
class Procedure:
    """One way to get a number. `colour` is None where the images are grey."""

    metric: str
    colour: str | None
    jpeg: int | None

    def __str__(self) -> str:
        colour = f", colour rule {self.colour}" if self.colour else ""
        jpeg = f", after JPEG {self.jpeg}" if self.jpeg else ""
        return f"{self.metric}{colour}{jpeg}"


@dataclass(frozen=True)
class Finding:
    """A published value, and what each procedure gives, the plainest first."""

    metric: str
    published: Decimal
    tried: dict[Procedure, float]

    @property
    def decimals(self) -> int:
        return -int(self.published.as_tuple().exponent)

    @property
    def matches(self) -> list[Procedure]:
        """The procedures that give the value to the digits typed."""
        reach = 0.5 * 10.0**-self.decimals * (1 + 1e-9)
        return [procedure for procedure in self.tried if self._distance(procedure) <= reach]

    @property
    def nearest(self) -> Procedure:
        return min(self.tried, key=self._distance)

    def _distance(self, procedure: Procedure) -> float:
        distance = abs(self.tried[procedure] - float(self.published))
        return math.inf if math.isnan(distance) else distance


def match(
    a: ImageLike,
    b: ImageLike,
    *,
    fused: ImageLike,
    published: Mapping[str, str | float],
    data_range: DataRange = None,
    trust_results: bool = False,
) -> list[Finding]:
    """Try every variant, colour rule and JPEG round trip on each published value.

    It also tries the metrics that papers confuse with the one named, such as VIFF for VIF.
    Give values as text, such as {"psnr": "63.60"}, so that trailing zeros count as digits.
    With lists or batches of images, the values are taken to be means. A result file that is
    plainly not of its sources is refused, unless `trust_results` is set.
    """
    firsts, seconds, results = (x if is_batch(x) else [x] for x in (a, b, fused))
    check_counts(a=firsts, b=seconds, fused=results)
    triples = (
        load_fusion((x, y), result, data_range, trust_results)
        for x, y, result in zip(firsts, seconds, results, strict=True)
    )
    return match_images(triples, published.items())


def match_images(
    triples: Iterable[Sequence[Image]], published: Iterable[tuple[str, str | float]]
) -> list[Finding]:
    wanted = [(name, _candidates(name), _number(name, value)) for name, value in published]
    if not wanted:
        raise InputError("No published value was given. Give some, such as psnr=63.6 ssim=1.03.")
    conventions = tuple(dict.fromkeys(c for _, candidates, _ in wanted for c in candidates))
    values: dict[Procedure, list[float]] = defaultdict(list)
    any_colour = False
    for a, b, fused in triples:
        in_colour = any(image.pixels.ndim == 3 for image in (a, b, fused))
        any_colour |= in_colour
        for procedure, value in _try_all(a, b, fused, conventions, in_colour):
            values[procedure].append(value)
    if not values:
        raise InputError("No image was given.")
    means = {p if any_colour else replace(p, colour=None): fmean(v) for p, v in values.items()}
    return [
        Finding(name, number, {p: v for p, v in means.items() if p.metric in {c.key for c in own}})
        for name, own, number in wanted
    ]


def explaining_profiles(findings: Sequence[Finding]) -> list[tuple[str, int | None]]:
    """Each (profile, JPEG quality) that gives all of the values."""

    def gives(profile: Profile, jpeg: int | None, procedure: Procedure) -> bool:
        same_steps = procedure.jpeg == jpeg and procedure.colour in (None, profile.colour)
        known = (*profile.conventions, *profile.meanings.values())
        return same_steps and procedure.metric in {convention.key for convention in known}

    found: dict[str, int | None] = {}
    for jpeg in (None, *JPEG_QUALITIES):
        for name, profile in profiles().items():
            if all(any(gives(profile, jpeg, p) for p in finding.matches) for finding in findings):
                found.setdefault(name, jpeg)
    return list(found.items())


def _try_all(
    a: Image, b: Image, fused: Image, conventions: tuple[Convention, ...], in_colour: bool
) -> Iterator[tuple[Procedure, float]]:
    rules = list(COLOUR_RULES) if in_colour else ["luma"]
    scorers = {rule: Scorer(a, b, profile=Profile("custom", conventions, rule)) for rule in rules}
    for jpeg in (None, *JPEG_QUALITIES):
        result = replace(fused, pixels=through_jpeg(fused.pixels, jpeg)) if jpeg else fused
        scores = {rule: scorer.quietly(result) for rule, scorer in scorers.items()}
        for rule in COLOUR_RULES:
            for key, value in scores.get(rule, scores["luma"]).items():
                yield Procedure(key, rule, jpeg), value


def _candidates(name: str) -> list[Convention]:
    """What a paper may mean by this name."""
    meant = catalogue.family(name)
    if not meant:
        named = catalogue.convention(name)
        if named.compares_with == "truth":
            raise InputError(f"match takes no ground truth. Use score to compute {named.key}.")
        if named.variant:
            return [named]
        siblings = next((group for group in CONFUSED if named.metric.id in group), ())
        meant = list(map(catalogue.metric, siblings)) or [named.metric]
    return [c for found in meant for c in found.conventions.values() if c.compares_with != "truth"]


def _number(name: str, value: str | float) -> Decimal:
    try:
        number = Decimal(str(value).replace("−", "-"))  # the minus of a PDF
    except InvalidOperation:
        number = Decimal("nan")
    if not number.is_finite():
        raise InputError(f"{name} is given as {value!r}. Write a number with a point, like 0.56.")
    return number
