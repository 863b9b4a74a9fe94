"""Sources that the metrics of several modules cite."""

from fusionmetrics.citations import Citation

SURVEY = Citation(
    "Ma, J. and Ma, Y. and Li, C.",
    2019,
    "Infrared and visible image fusion methods and applications: A survey",
    "Information Fusion",
    "10.1016/j.inffus.2018.02.004",
)
VIFB = Citation(
    "Zhang, X. and Ye, P. and Xiao, G.",
    2020,
    "VIFB: A visible and infrared image fusion benchmark",
    "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition Workshops",
    "10.1109/CVPRW50498.2020.00060",
)
MEFB = Citation(
    "Zhang, X.",
    2021,
    "Benchmarking and comparing multi-exposure image fusion algorithms",
    "Information Fusion",
    volume=74,
)
LIU = Citation(
    "Liu, Z. and Blasch, E. and Xue, Z. and Zhao, J. and Laganière, R. and Wu, W.",
    2012,
    "Objective assessment of multiresolution image fusion algorithms for context enhancement "
    "in night vision: A comparative study",
    "IEEE Transactions on Pattern Analysis and Machine Intelligence",
    "10.1109/TPAMI.2011.109",
)
PETROVIC = Citation(
    "Petrović, V. and Xydeas, C.",
    2005,
    "Objective image fusion performance characterisation",
    "Proc. IEEE International Conference on Computer Vision",
    "10.1109/ICCV.2005.175",
)
KUMAR = Citation(
    "Shreyamsha Kumar, B. K.",
    2013,
    "Multifocus and multispectral image fusion based on pixel significance using discrete cosine "
    "harmonic wavelet transform",
    "Signal, Image and Video Processing",
    "10.1007/s11760-012-0361-x",
)
