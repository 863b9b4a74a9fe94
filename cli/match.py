"""`fusionmetrics match`."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from fusionmetrics._support.names import pair_list
from fusionmetrics.cli import options
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.matching import Finding


def match(
    a: options.SourceA,
    b: options.SourceB,
    fused: options.Fused,
    values: Annotated[
        list[str],
        typer.Argument(
            metavar="METRIC=VALUE...",
            help="Published values, such as psnr=63.6 ssim=1.03. For folders, their means.",
        ),
    ],
    split: options.Split = None,
    common_pairs: Annotated[
        bool, typer.Option("--common-pairs", help="Leave out the pairs that have no result.")
    ] = False,
    trust_results: options.TrustResults = False,
    data_range: options.DataRangeText = None,
    window: options.WindowText = None,
    fit: options.Fit = None,
    max_pixels: options.MaxPixels = None,
) -> None:
    """Find the variant, colour rule and JPEG step that give a published value."""
    from fusionmetrics.benchmark.folder_scoring import open_results
    from fusionmetrics.benchmark.remarks import warn_of
    from fusionmetrics.matching import explaining_profiles, match_images

    published = _parsed(values)
    reading = options.read_options(data_range, window, fit, max_pixels)
    dataset, results = open_results([a, b], fused, reading, split, trust_results)
    if results.missing and not common_pairs:
        raise InputError(
            f"{fused} has no result for {pair_list(results.missing)}, so its mean is not the "
            "published one. Add them, or give --common-pairs for the mean over the other pairs."
        )
    warn_of([*dataset.notes, *results.notes])
    pairs = [pair for pair in dataset.pairs if pair.id in results.images]
    triples = ((pair.a.read(), pair.b.read(), results.images[pair.id].read()) for pair in pairs)
    findings = match_images(triples, published)
    if len(pairs) > 1:
        print(f"Means over {len(pairs)} pairs.")
    for finding in findings:
        print(*_lines(finding), sep="\n")
    for profile, jpeg in explaining_profiles(findings):
        after = f", after JPEG {jpeg}" if jpeg else ""
        print(f"The profile {profile} gives every value{after}.")


def _parsed(values: list[str]) -> list[tuple[str, str]]:
    """Values may come as copied from a table: `FMI pixel = 0.88, EN=6.2`."""
    *parts, rest = re.split(r"\s*=\s*(\S+?)[,;]?(?:\s+|$)", " ".join(values))
    if rest:
        raise InputError(f"Cannot read {rest!r}. Write each value as METRIC=VALUE, like qabf=0.56.")
    return list(zip(parts[::2], parts[1::2], strict=True))


def _lines(finding: "Finding") -> list[str]:
    from fusionmetrics.catalogue import convention

    head, decimals = f"{finding.metric}={finding.published}", max(finding.decimals, 0) + 2
    if not finding.matches:
        nearest = finding.nearest
        return [
            f"{head}: no convention gives this ({len(finding.tried)} tried).",
            f"  nearest: {nearest} = {finding.tried[nearest]:.{decimals}f}",
        ]
    # A JPEG step is only worth naming where the lossless image does not give the value.
    plainest = [
        procedure for procedure in finding.matches if procedure.jpeg is None
    ] or finding.matches
    lines = [f"{head} is given by:"]
    for key in dict.fromkeys(procedure.metric for procedure in plainest):
        own = [procedure for procedure in plainest if procedure.metric == key]
        lines += [f"  {procedure} = {finding.tried[procedure]:.{decimals}f}" for procedure in own]
        lines.append(f"    {convention(key).description}")
    return lines
