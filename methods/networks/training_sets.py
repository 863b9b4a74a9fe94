"""The built-in datasets that draw on each public collection, for a method's `trained_on`.

Authors seldom record which pairs of a collection they trained on, so all of them count.
"""

TNO = ("tno21", "cddfuse-tno")
ROADSCENE = ("roadscene", "cddfuse-roadscene")
# 43 of the 50 pairs of cddfuse-roadscene are in our training split of RoadScene.
ROADSCENE_TRAIN = ("roadscene:train", "cddfuse-roadscene")
WHOLE_BRAIN_ATLAS = (
    "harvard-ct-mri",
    "harvard-pet-mri",
    "harvard-spect-mri",
    "cddfuse-ct-mri",
    "cddfuse-pet-mri",
    "cddfuse-spect-mri",
)
