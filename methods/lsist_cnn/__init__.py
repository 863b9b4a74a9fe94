"""The CT/MRI method: morphology, grey-PCA, shearlets and a Siamese network."""
