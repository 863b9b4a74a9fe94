"""Tables 2 and 3 and Figures 14 to 17 of the CT/MRI paper whose method is `lsist-cnn`."""

from fusionmetrics.benchmark.protocols.declaration import OurRow, PaperTable, Protocol, row

OUR_SETTINGS = ("The paper gives no settings for this method, so they are our defaults.",)
LIU = ("Liu's Siamese network and pyramid; the paper's contrast-pyramid variant has no program.",)
RECONSTRUCTION = ("A reconstruction with our own weights; the paper released no code or weights.",)

# Qabf, CRR, AG, Nabf; seconds
PRINTED = (
    (OurRow("DCT", "dct", OUR_SETTINGS), "0.6836 0.5234 3.8501 0.3397", "11.7"),
    (OurRow("DWT", "dwt", OUR_SETTINGS), "0.7443 0.5692 4.5213 0.2993", "10.2"),
    (OurRow("NSST-SF-PCNN", "nsst-sf-pcnn", OUR_SETTINGS), "0.7735 0.5902 5.3277 0.2823", "36.7"),
    (OurRow("CSR", "csr"), "0.8039 0.6134 6.6212 0.2462", "101"),
    (OurRow("CNN", "cnn", LIU), "0.8193 0.6225 6.7895 0.2337", "18.7"),
    (OurRow("LSIST-CNN", "lsist-cnn", RECONSTRUCTION), "0.8794 0.6710 8.7937 0.1209", "11.3"),
)

TABLE_2 = PaperTable(
    2,
    "Comparison of methods",
    tuple(row(our_row.label, scores, our_row) for our_row, scores, _ in PRINTED),
    notes=("The pairs differ from the paper's, so a difference here is not an error.",),
)
TABLE_3 = PaperTable(
    3,
    "Seconds for one pair",
    tuple(row(our_row.label, seconds, our_row) for our_row, _, seconds in PRINTED),
    holds="seconds",
    notes=(
        "The paper timed MATLAB 2016b on a 3.2 GHz Core i5. Ours are medians over the pairs, on "
        "the machine that made this report, with one thread.",
    ),
)

PROTOCOL = Protocol(
    name="lsist-cnn",
    title="CT and MRI Medical Image Fusion Using Noise-Removal and Contrast Enhancement Scheme "
    "with Convolutional Neural Network",
    introduction=(
        "The paper's eight CT/MRI pairs are unknown, so its numbers cannot be reproduced. We run "
        "its six methods on other slices and test its ranking. LSIST-CNN is the row that it calls "
        "Proposed.",
        "The metrics' conventions are inferred: its Qabf values fit Petrović's form, and its Qabf "
        "and Nabf add up to more than 1, which only the original Nabf allows.",
        "Its expert study (Table 1), in which twelve specialists ranked images, cannot be rerun.",
    ),
    dataset="harvard-ct-mri",
    profile="lsist-cnn",
    tables=(TABLE_2, TABLE_3),
    main=TABLE_2,
    figures="bars",
)
