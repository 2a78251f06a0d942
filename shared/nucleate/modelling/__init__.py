"""What the sampling and training services both compute from: a study and its current model."""
