"""Score a run's fused images by what they are for: detection and segmentation."""
