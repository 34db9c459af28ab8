"""Test points on a model: aligning them with its mesh, and their sensors as sums of its DOFs."""
