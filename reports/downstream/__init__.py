"""The tables and figures of detection and segmentation."""
