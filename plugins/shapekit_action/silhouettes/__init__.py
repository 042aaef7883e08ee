"""From masks, depth and video to one contour a frame."""
