"""What to cite for the built-in datasets. A manifest's `# citation:` line names some of these."""

from fusionmetrics.citations import Citation

CITATIONS = {
    "tno": Citation(
        "Toet, A.",
        2014,
        "TNO Image Fusion Dataset",
        "figshare",
        "10.6084/m9.figshare.1008029",
        url="https://doi.org/10.6084/m9.figshare.1008029",
    ),
    "tno21-selection": Citation(
        "Li, H. and Wu, X.-J. and Kittler, J.",
        2018,
        "Infrared and visible image fusion using a deep learning framework",
        "Proc. International Conference on Pattern Recognition",
    ),
    "roadscene": Citation(
        "Xu, H. and Ma, J. and Le, Z. and Jiang, J. and Guo, X.",
        2020,
        "FusionDN: A unified densely connected network for image fusion",
        "Proc. AAAI Conference on Artificial Intelligence",
    ),
    "vifb": Citation(
        "Zhang, X. and Ye, P. and Xiao, G.",
        2020,
        "VIFB: A visible and infrared image fusion benchmark",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition Workshops",
    ),
    "whole-brain-atlas": Citation(
        "Johnson, K. A. and Becker, J. A.",
        1999,
        "The Whole Brain Atlas",
        "Harvard Medical School",
        url="https://www.med.harvard.edu/aanlib/",
    ),
}
