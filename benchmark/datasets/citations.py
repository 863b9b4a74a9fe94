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
    "cddfuse-selection": Citation(
        "Zhao, Z. and Bai, H. and Zhang, J. and Zhang, Y. and Xu, S. and Lin, Z. and Timofte, R. "
        "and Van Gool, L.",
        2023,
        "CDDFuse: Correlation-Driven Dual-Branch Feature Decomposition for Multi-Modality Image "
        "Fusion",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition",
        pages="5906-5916",
    ),
    "lytro": Citation(
        "Nejati, M. and Samavi, S. and Shirani, S.",
        2015,
        "Multi-focus image fusion using dictionary-based sparse representation",
        "Information Fusion",
        "10.1016/j.inffus.2014.10.004",
    ),
    "ifcnn-selection": Citation(
        "Zhang, Y. and Liu, Y. and Sun, P. and Yan, H. and Zhao, X. and Zhang, L.",
        2020,
        "IFCNN: A general image fusion framework based on convolutional neural network",
        "Information Fusion",
        volume=54,
        pages="99-118",
    ),
    "mffw": Citation(
        "Xu, S. and Wei, X. and Zhang, C. and Liu, J. and Zhang, J.",
        2020,
        "MFFW: A new dataset for multi-focus image fusion",
        "arXiv preprint",
    ),
    "mefb": Citation(
        "Zhang, X.",
        2021,
        "Benchmarking and comparing multi-exposure image fusion algorithms",
        "Information Fusion",
    ),
    "msrs": Citation(
        "Tang, L. and Yuan, J. and Zhang, H. and Jiang, X. and Ma, J.",
        2022,
        "PIAFusion: A progressive infrared and visible image fusion network based on "
        "illumination aware",
        "Information Fusion",
    ),
    "m3fd": Citation(
        "Liu, J. and Fan, X. and Huang, Z. and Wu, G. and Liu, R. and Zhong, W. and Luo, Z.",
        2022,
        "Target-aware dual adversarial learning and a multi-scenario multi-modality benchmark to "
        "fuse infrared and visible for object detection",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition",
        pages="5802-5811",
    ),
    "llvip": Citation(
        "Jia, X. and Zhu, C. and Li, M. and Tang, W. and Zhou, W.",
        2021,
        "LLVIP: A visible-infrared paired dataset for low-light vision",
        "Proc. IEEE/CVF International Conference on Computer Vision Workshops",
    ),
    "whole-brain-atlas": Citation(
        "Johnson, K. A. and Becker, J. A.",
        1999,
        "The Whole Brain Atlas",
        "Harvard Medical School",
        url="https://www.med.harvard.edu/aanlib/",
    ),
}
