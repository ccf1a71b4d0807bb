"""The tolerances for reading scenery. Blender's matrices and vertices are float32, good to about 1e-7."""

# A matrix has zero scale when its volume is below this share of the product of its axes' lengths.
FLATTENED = 1e-6
# A mesh has moved without deforming when a rigid motion puts each vertex right to this share of its size.
RIGID = 2e-6
