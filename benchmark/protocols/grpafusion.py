"""Tables 1 to 3 and Figure 9 of Wang et al., Entropy 25(1):169, 2023."""

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.benchmark.protocols.declaration import (
    OurRow,
    PaperTable,
    Protocol,
    PublishedImages,
    row,
)

DLF_IMAGES = PublishedImages(
    file="dlf-results/results.zip",
    url=GITHUB + "hli1221/imagefusion_deeplearning/c2da222a680d2e0d11d60678e9962b5d0f3852aa/"
    "fused_infrared/results.zip",
    sha256="5bf339872714ce364fa2fbd5266add8b86a671428dd4c31070ebdc0ea6b66c0b",
    member="results/fused{}_VGG_multiLayers.png",
    terms="Li, Wu and Kittler's fused images; no licence is stated.",
)

RECONSTRUCTION = (
    "A reconstruction with our own weights, trained on RoadScene. The paper trained on LLVIP and "
    "released neither code nor weights."
)
STRETCHED = (
    "The paper does not give its step to 8 bits. Its EN suggests a stretch to the full range, "
    "which its DenseFuse and U2Fusion rows did not get."
)
EQUAL_BUDGET = "Our models were trained for the same number of steps, with one seed."


def reconstruction(label: str, variant: str) -> tuple[OurRow, OurRow]:
    spec = f"grpafusion[variant={variant},output="
    return (
        OurRow(label, f"{spec}plain]", (RECONSTRUCTION,)),
        OurRow(f"{label} (stretch)", f"{spec}stretch]", (RECONSTRUCTION, STRETCHED)),
    )


ADF = OurRow("ADF", "adf")
MSVD = OurRow(
    "MSVD",
    "msvd[signs=matlab,odd=enlarge,output=stretch]",
    (
        "As in the VIFB benchmark: MATLAB's signs of the singular vectors, odd sides enlarged and "
        "cropped again, and the result stretched.",
    ),
)
DLF = OurRow("DLF", DLF_IMAGES, (DLF_IMAGES.terms,))
DENSEFUSE = OurRow(
    "DenseFuse",
    "densefuse",
    ("The authors' PyTorch checkpoint. The paper's images were smoother, for a reason not found.",),
)
FUSIONGAN = OurRow("FusionGAN", "fusiongan", ("Trained on TNO scenes; its output is stretched.",))
U2FUSION = OurRow("U2Fusion", "u2fusion")
SUPERFUSION = OurRow(
    "SuperFusion", "superfusion", ("The MSRS checkpoint; the paper does not say which it used.",)
)
SWINFUSION = OurRow("SwinFusion", "swinfusion")

# EN, SF, AG, Qabf, FMI pixel, FMI DCT, FMI w, MS-SSIM
PROPOSED = "6.8160 0.0464 4.6735 0.4818 0.9080 0.2204 0.2658 0.8880"
FULL_MODEL = reconstruction("GRPAFusion", "full")

TABLE_1 = PaperTable(
    1,
    "Weights of the content loss",
    (
        row(
            "Global Average Pool",
            "6.6457 0.0470 4.6667 0.4778 0.9061 0.2208 0.2597 0.9289",
            *reconstruction("Global average", "global-average"),
        ),
        row("Global Level Map", PROPOSED, *FULL_MODEL),
    ),
    notes=(EQUAL_BUDGET,),
)
TABLE_2 = PaperTable(
    2,
    "Parts of the network",
    (
        row(
            "No-GradRes",
            "6.8677 0.0453 4.3747 0.4669 0.9048 0.2171 0.2744 0.8649",
            *reconstruction("No-GradRes", "no-gradient-residual"),
        ),
        row(
            "No-PSA",
            "6.8430 0.0460 4.5856 0.4756 0.9060 0.2153 0.2622 0.8730",
            *reconstruction("No-PSA", "no-psa"),
        ),
        row("GRPAFusion", PROPOSED, *FULL_MODEL),
    ),
    notes=(EQUAL_BUDGET,),
)
# fmt: off
TABLE_3 = PaperTable(3, "Comparison of methods", (
    row("ADF",         "6.2691 0.0345 3.5217 0.4127 0.8829 0.2275 0.2595 0.8760", ADF),
    row("MSVD",        "6.6088 0.0370 3.2704 0.3061 0.8960 0.1750 0.2191 0.8933", MSVD),
    row("DLF",         "6.1855 0.0244 2.3587 0.2965 0.9033 0.1975 0.2251 0.8655", DLF),
    row("DenseFuse",   "6.1700 0.0219 2.2100 0.2627 0.8965 0.1767 0.2155 0.8603", DENSEFUSE),
    row("FusionGAN",   "6.3600 0.0215 2.1173 0.1905 0.8889 0.1727 0.1957 0.7245", FUSIONGAN),
    row("U2Fusion",    "6.2493 0.0313 3.3398 0.3655 0.8896 0.2054 0.2373 0.8931", U2FUSION),
    row("SuperFusion", "6.6180 0.0316 3.0343 0.4138 0.8961 0.2701 0.3031 0.8566", SUPERFUSION),
    row("SwinFusion",  "6.7007 0.0408 3.9628 0.4987 0.9102 0.2945 0.3267 0.8844", SWINFUSION),
    row("GRPAFusion", PROPOSED, *FULL_MODEL),
))
# fmt: on

PROTOCOL = Protocol(
    name="grpafusion",
    title="GRPAFusion (Wang et al., Entropy 25(1):169, 2023)",
    introduction=(
        "The paper does not say so, but it scored fused images that had been saved as JPEG at "
        "quality 75: that step gives its ADF row. Its three tables are rebuilt in that way, on the "
        "same TNO pairs, and Table 3 is then shown without JPEG.",
    ),
    dataset="tno21",
    profile="grpafusion",
    jpeg=75,
    tables=(TABLE_1, TABLE_2, TABLE_3),
    main=TABLE_3,
    figures="per-pair",
)
