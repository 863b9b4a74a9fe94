from statistics import fmean

from pages import check_tables, markdown
from shared_files import SHARED, needs_shared
from triples import CONVENTIONS

import fusionmetrics as fm
from fusionmetrics.images import load_image, through_jpeg
from fusionmetrics.profiles import profiles

TRAPS = [
    ("FMI pixel is an edge map", "fmi_pixel", "fmi_pixel:raw"),
    ("MS-SSIM is MEF-SSIM", "ms_ssim", "ms_ssim:wang"),
    ("SSIM is summed", "ssim", "ssim:sum ssim:cddfuse"),
    ("PSNR is 48 dB high", "psnr", "psnr:unit psnr:vifb"),
    ("There are three Nabfs", "nabf", "nabf:petrovic nabf:unit"),
    ("There are two Qabfs", "qabf", "qabf:petrovic"),
    ("AG has other differences", "ag", "ag:central ag:kumar"),
    ("SF is on 0..1", "sf", "sf:unit"),
    ("MI is in nats", "mi", "mi:nats"),
]


def span(convention):
    return "{:g} to {:g}".format(*convention.range).replace("inf", "∞").replace("-", "−")


def source(citation):
    return f"[{citation}](https://doi.org/{citation.doi})" if citation.doi else str(citation)


def test_the_metrics_page_follows_the_declarations():
    metrics = [
        [f"`{c.key}`", c.metric.title, c.arrow, span(c), str(c.min_size), source(c.metric.citation)]
        for c in CONVENTIONS
        if not c.variant
    ]
    variants = [[f"`{c.key}`", c.description] for c in CONVENTIONS if c.variant]
    named = [
        [f"`{p.name}`", p.description, f"`{' '.join(p.metrics)}`", f"`{p.colour}`"]
        for p in profiles().values()
    ]
    tables = {
        "metrics": markdown(["Id", "Metric", "Better", "Range", "Side", "Source"], metrics),
        "variants": markdown(["Variant", "What differs, and who uses it"], variants),
        "profiles": markdown(["Profile", "Follows", "Metrics", "Colour"], named),
    }
    check_tables("docs/metrics.md", tables)


@needs_shared
def test_the_traps_are_as_measured():
    ten = profiles()["standard"].metrics
    keys = [*ten, *(key for _, first, others in TRAPS for key in (first, *others.split()))]
    lossless, jpeg = [], []
    for number in range(1, 22):
        a, b = (SHARED / f"data/tno21/IV_images/{name}{number}.png" for name in ("IR", "VIS"))
        fused = load_image(SHARED / f"reference/fused/tno21/ADF/{number:02}.png").pixels
        lossless.append(fm.score(a, b, fused=fused, metrics=keys))
        jpeg.append(fm.score(a, b, fused=through_jpeg(fused)))

    def mean(rows, key):
        return f"{fmean(row[key] for row in rows):.4f}"

    traps = [
        [trap, *(", ".join(f"`{k}` {mean(lossless, k)}" for k in part.split()) for part in parts)]
        for trap, *parts in TRAPS
    ]
    saved = [
        [name, *(mean(rows, key) for key in ten)]
        for name, rows in [("Lossless", lossless), ("JPEG 75", jpeg)]
    ]
    tables = {
        "traps": markdown(["Trap", "Default", "Also published under that name"], traps),
        "jpeg": markdown(["Saved as", *(f"`{key}`" for key in ten)], saved),
    }
    check_tables("docs/why-different.md", tables)
