"""The tables of how far variants and JPEG move a score are measured again."""

from statistics import fmean

from pages import check_tables, markdown
from shared_files import needs

import fusionmetrics as fm
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.images import through_jpeg
from fusionmetrics.methods import fuse
from fusionmetrics.profiles import profiles

TRAPS = [
    ("FMI pixel uses edge maps, or the pixels.", "fmi_pixel", "fmi_pixel:raw"),
    ("MS-SSIM is the index for fusion, or the classic one.", "ms_ssim", "ms_ssim:wang"),
    ("SSIM is averaged over the sources, or added.", "ssim", "ssim:sum ssim:cddfuse"),
    (
        "PSNR is computed for each source, or on other scales.",
        "psnr",
        "psnr:mean psnr:unit psnr:vifb",
    ),
    ("Nabf has three definitions.", "nabf", "nabf:petrovic nabf:unit"),
    ("Qabf has two definitions.", "qabf", "qabf:petrovic"),
    ("AG uses other differences.", "ag", "ag:central ag:kumar"),
    ("SF is on 0..255, or on 0..1.", "sf", "sf:unit"),
    ("MI is in bits or nats, or is twice the entropy.", "mi", "mi:nats mi:nestfuse"),
    ("SD overflows 8 bits, or is not divided by the size.", "sd", "sd:uint8 sd:nestfuse"),
    ("MI and normalised MI share names.", "mi", "qmi"),
    ("VIF and VIFF share names.", "vif", "viff"),
    ("Qabf and QG share names.", "qabf", "qg"),
]


def mean(rows, key):
    return f"{fmean(row[key] for row in rows):.4f}"


@needs("data/tno21")
def test_the_traps_are_as_measured():
    ten = profiles()["standard"].metrics
    keys = [*ten, *(key for _, first, others in TRAPS for key in (first, *others.split()))]
    lossless, jpeg = [], []
    for pair in open_dataset("tno21").pairs:
        a, b = pair.a.read().pixels, pair.b.read().pixels
        fused = fuse("adf", a, b)
        lossless.append(fm.score(a, b, fused=fused, metrics=keys))
        jpeg.append(fm.score(a, b, fused=through_jpeg(fused)))

    traps = [
        [trap, *(", ".join(f"`{k}` {mean(lossless, k)}" for k in part.split()) for part in parts)]
        for trap, *parts in TRAPS
    ]
    saved = [
        [name, *(mean(rows, key) for key in ten)]
        for name, rows in [("Lossless", lossless), ("JPEG 75", jpeg)]
    ]
    tables = {
        "traps": markdown(["What differs", "Our default", "Also published under that name"], traps),
        "jpeg": markdown(["Saved as", *(f"`{key}`" for key in ten)], saved),
    }
    check_tables("docs/how-to/match-a-published-number.md", tables)
